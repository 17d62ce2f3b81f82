"""What can be made of a design, and what can't."""

from collections.abc import Mapping
from dataclasses import dataclass

from socketassist.case.case import Case
from socketassist.core.errors import OutputError
from socketassist.core.flags import Flag, ranked
from socketassist.fabrication.carving import mould_aop
from socketassist.fabrication.shell import Shell, make_shell
from socketassist.geometry.arrays import Value


@dataclass(frozen=True, eq=False)
class Manufacture(Value):
    shell: Shell | None
    aop: bytes | None
    left_out: Mapping[str, str]  # each file that can't be written, and why
    flags: tuple[Flag, ...]  # the design's and the shell's


def make(case: Case) -> Manufacture:
    design, left_out = case.design, {}
    try:
        shell = make_shell(design, case.fabrication)
        flags = shell.flags
    except OutputError as reason:
        shell, left_out["shell.stl"] = None, str(reason)
        source = "assumed: a shell that isn't a sound solid is never written"
        flags = (
            Flag(
                "no_shell",
                "alert",
                "shell",
                f"No printable shell was written: {reason}",
                "The mould is unaffected.",
                source,
            ),
        )
    try:
        aop = mould_aop(design, case.fabrication)
    except OutputError as reason:
        aop, left_out["socket.aop"] = None, str(reason)
    return Manufacture(shell, aop, left_out, ranked([*design.flags, *flags]))
