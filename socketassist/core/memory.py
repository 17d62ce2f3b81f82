"""Settings for the GNU allocator, so that a command is quick and a server that runs all day stays small.

It keeps small blocks that have been freed, hundreds of megabytes, and gives large ones back at once.
"""

import ctypes
import gc
import platform
import time

TRIM_EVERY_S = 2
IDLE_CPU_S = 0.05  # in that time
LARGEST_REUSED = 32 << 20  # in bytes, and the most that the allocator allows
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8  # from malloc.h
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def reuse_large_blocks() -> None:
    """Otherwise the system maps and clears new pages for each large array, however briefly it is used."""
    if _GLIBC:
        _GLIBC.mallopt(M_MMAP_THRESHOLD, LARGEST_REUSED)
        _GLIBC.mallopt(M_TRIM_THRESHOLD, 2 * LARGEST_REUSED)


def share_one_heap() -> None:
    """Otherwise each thread gets a heap of its own, whose free end can't be asked for. Call it first."""
    if _GLIBC:
        _GLIBC.mallopt(M_ARENA_MAX, 1)


def return_freed_memory_forever() -> None:
    """Whenever work pauses, it also frees what refers to itself, which holds a closed case's arrays."""
    worked = False
    while True:
        before = time.process_time()
        time.sleep(TRIM_EVERY_S)  # on Windows, Ctrl+C interrupts a sleep but not a wait for a thread
        is_idle = time.process_time() - before < IDLE_CPU_S
        if worked and is_idle:
            gc.collect()
        if worked and _GLIBC:
            _GLIBC.malloc_trim(0)
        worked = not is_idle
