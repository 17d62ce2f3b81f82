"""A shell as the bytes of a file for a printer."""

from socketassist.fabrication.shell import Shell
from socketassist.formats.meshes import stl_bytes
from socketassist.formats.threemf import threemf_bytes


def shell_stl(shell: Shell) -> bytes:
    """Binary STL, in millimetres and upright for printing."""
    return stl_bytes(shell.mesh)


def shell_3mf(shell: Shell) -> bytes:
    """The same as 3MF, which states its unit and keeps shared vertices."""
    return threemf_bytes(shell.mesh, "socket shell")
