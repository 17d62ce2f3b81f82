"""A shell, or one of its parts, as the bytes of a file for a printer."""

from socketassist.fabrication.parts import Part, Shell
from socketassist.formats.meshes import stl_bytes
from socketassist.formats.threemf import threemf_bytes


def shell_stl(shell: Shell | Part) -> bytes:
    """Binary STL, in millimetres and upright for printing."""
    return stl_bytes(shell.mesh)


def shell_3mf(shell: Shell | Part) -> bytes:
    """The same as 3MF, which states its unit and keeps shared vertices."""
    return threemf_bytes(shell.mesh, "socket shell")
