"""What can be made of a case, and what holds it back."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from socketassist.case.case import Case
from socketassist.core.errors import OutputError
from socketassist.core.flags import Flag, ranked
from socketassist.fabrication.carving import mould_aop
from socketassist.fabrication.shell import Shell, make_shell
from socketassist.geometry.arrays import Value
from socketassist.mechanics.load import Load

ACCEPTED_NOTE = "Accepted by its code, with no note."
_SOUND_ONLY = "assumed: a shell that isn't a sound solid is never written"
_CONVERGED_ONLY = "derived: only an estimate that has converged is reported"


@dataclass(frozen=True, eq=False)
class Manufacture(Value):
    """A case with all that takes too long to work out after each edit."""

    case: Case
    shell: Shell | None
    aop: bytes | None
    load: Load | None  # where the patient's weight is known
    failures: Mapping[str, str]  # each file that can't be made, and why
    flags: tuple[Flag, ...]  # the case's, and those that only the built shell or the load estimate shows

    @property
    def open_alerts(self) -> tuple[Flag, ...]:
        """While there is one, every file that is meant only for a machine is held back."""
        return self.case.open_alerts(self.flags)


def no_load_flag(reason: Exception) -> Flag:
    """A job that was given a weight says why it has no load estimate, and goes on."""
    message, advice = f"There is no load estimate: {reason}", "The other figures are unaffected."
    return Flag("no_load", "warning", "socket", message, advice, _CONVERGED_ONLY)


def manufacture(case: Case, accept: Collection[str] = ()) -> Manufacture:
    """Build the shell and the carver's file, and acknowledge the alerts whose codes are in `accept`."""
    design, failures, shell, aop, load = case.design, {}, None, None, None
    try:
        shell = make_shell(design, case.fabrication, version=case.number)
        flags = [*design.flags, *shell.flags]
    except OutputError as reason:
        failures["shell.stl"] = str(reason)
        message, advice = f"No printable shell could be made: {reason}", "The mould is unaffected."
        flags = [*case.flags, Flag("no_shell", "alert", "shell", message, advice, _SOUND_ONLY)]
    try:
        aop = mould_aop(design, case.fabrication)
    except OutputError as reason:
        failures["socket.aop"] = str(reason)
    if case.weight_kg:
        from socketassist.mechanics.estimate import LoadError, estimate_load  # its solvers are slow to import

        try:
            flags += (load := estimate_load(design)).flags
        except LoadError as reason:
            flags.append(no_load_flag(reason))
    codes = {accept} if isinstance(accept, str) else set(accept)
    for alert in case.open_alerts(flags):
        if alert.code in codes:
            case = case.acknowledge(alert, ACCEPTED_NOTE)
    return Manufacture(case, shell, aop, load, failures, ranked(flags))
