"""Measuring many pairs at once: in this process, on this machine's cores, or on a Dask cluster."""

import os
import sys
import threading
import time
import warnings
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress

from socketassist.clinic.record import Record
from socketassist.clinic.store.pairs import Pair, Skipped, measured
from socketassist.core.errors import InputError, OutputError, SocketAssistError

PAIRS_PER_PROCESS, MAX_PROCESSES = 4, 8  # starting a process takes as long as a few pairs
CONNECT_S, WATCH_S = 10, 0.5


def measure_all(
    pairs: Sequence[tuple[Pair, str]], *, trust: bool, jobs: int | None, scheduler: str | None
) -> Generator[Record | Skipped, None, None]:
    """In order, each as soon as it is ready. Workers only read; the caller alone writes the library."""
    if not pairs:
        return
    import joblib

    jobs = jobs or max(min(joblib.cpu_count(), MAX_PROCESSES, len(pairs) // PAIRS_PER_PROCESS), 1)
    local = {"backend": "loky", "n_jobs": jobs, "initializer": _follow_parent, "initargs": (os.getpid(),)}
    with _cluster(scheduler) if scheduler else joblib.parallel_config(**local):
        tasks = (joblib.delayed(_attempt)(pair.absolute(), source, trust) for pair, source in pairs)
        results = joblib.Parallel(return_as="generator", batch_size=1)(tasks)
        try:
            for result in results:  # noqa: UP028 (`yield from` would close it outside the filter below)
                yield result
        except BrokenExecutor:
            raise OutputError(
                "a worker was stopped, perhaps for lack of memory. Run it again in one process to resume.",
                code="worker_stopped",
                argument="jobs",
            ) from None
        finally:
            with warnings.catch_warnings(action="ignore"):  # joblib warns of the tasks that stopping wastes
                results.close()


def _attempt(pair: Pair, source: str, trust: bool) -> Record | Skipped:
    try:
        return measured(pair, source, trust)
    except SocketAssistError as error:
        return Skipped(pair.name, str(error), error.code, error.argument)
    except Exception as error:  # one odd mesh mustn't end an import of thousands
        return Skipped(pair.name, f"{pair.limb}: it couldn't be measured ({error!r:.200}). Export it again.")


def _follow_parent(parent: int) -> None:
    """A worker ends when the import is killed, and doesn't wait on with a patient's scan in memory."""

    def watch() -> None:
        _wait_for_end(parent)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _wait_for_end(parent: int) -> None:
    if sys.platform == "win32":  # there, an orphan keeps its parent's id
        import _winapi

        with suppress(OSError):  # it has ended already
            process = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent)
            _winapi.WaitForSingleObject(process, _winapi.INFINITE)
    else:
        while os.getppid() == parent:
            time.sleep(WATCH_S)


@contextmanager
def _cluster(address: str) -> Iterator[None]:
    import joblib

    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "a cluster needs Dask. Install it with: pip install 'socketassist[cluster]'", code="dask_missing"
        ) from None
    try:
        client = Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"{address}: no Dask scheduler answers there. Check the address.") from None
    with client:
        if not client.nthreads():
            raise InputError(f"{address}: the cluster has no workers. Start some, and run it again.")
        with joblib.parallel_config("dask", client=client, n_jobs=-1):
            yield
