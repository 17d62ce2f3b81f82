"""What can be made of a case, and what holds it back."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from socketassist.case.case import Case
from socketassist.case.parts import BuiltParts
from socketassist.case.stages import definitive_strength_flags
from socketassist.core.errors import OutputError
from socketassist.core.flags import Flag, ranked
from socketassist.fabrication.carving import mould_aop
from socketassist.fabrication.parts import Shell
from socketassist.geometry.arrays import Value
from socketassist.mechanics.load import Load
from socketassist.strength.result import Strength

ACCEPTED_NOTE = "Accepted by its code, with no note."
NOT_MADE = ("no_shell", "no_room", "no_pad", "no_windows", "no_vents")  # the codes of flags that say so
_CONVERGED_ONLY = "derived: only an estimate that has converged is reported"


@dataclass(frozen=True, eq=False)
class Manufacture(Value):
    """A case with all that takes too long to work out after each edit."""

    case: Case
    parts: BuiltParts
    aop: bytes | None
    load: Load | None  # where the patient's weight is known
    failures: Mapping[str, str]  # each file that can't be made, and why
    flags: tuple[Flag, ...]  # the case's, and those that only the built shell or the load estimate shows
    strength: Strength | None = None  # of a leg's shell, where the patient's weight is known

    @property
    def shell(self) -> Shell | None:
        """None if no sound one can be made."""
        return self.parts.shell

    @property
    def not_made(self) -> tuple[str, ...]:
        """A sentence for each part or feature that was asked for, and is left out of what is printed."""
        return tuple(flag.message for flag in self.flags if flag.code in NOT_MADE)

    def flags_of(self, case: Case) -> tuple[Flag, ...]:
        """For a later state of the same version, whose fittings and acceptances may raise other flags."""
        earlier = {flag.key for flag in self.case.flags}
        return ranked([*case.flags, *(flag for flag in self.flags if flag.key not in earlier)])

    @property
    def open_alerts(self) -> tuple[Flag, ...]:
        """While there is one, every file that is meant only for a machine is held back."""
        return self.case.open_alerts(self.flags)


def no_load_flag(reason: Exception) -> Flag:
    """A job that was given a weight says why it has no load estimate, and goes on."""
    message, advice = f"There is no load estimate: {reason}", "The other figures are unaffected."
    return Flag("no_load", "warning", "socket", message, advice, _CONVERGED_ONLY)


def _has_same_parts(first: Case, second: Case) -> bool:
    same_content = first.open_version.content is second.open_version.content
    return same_content and (first.number, first.code) == (second.number, second.code) and not second.frozen


def manufacture(case: Case, accept: Collection[str] = (), earlier: Manufacture | None = None) -> Manufacture:
    """Take the frozen parts or build new ones, carve the mould, and acknowledge the alerts whose codes are in
    `accept`. The parts of an `earlier` one are used again, if they are this very version's.
    """
    parts = earlier.parts if earlier and _has_same_parts(earlier.case, case) else case.parts()
    design, aop, load = case.design, None, None
    failures, flags = {"shell.stl": parts.failure} if parts.failure else {}, [*case.flags, *parts.flags]
    try:
        aop = mould_aop(design, case.fabrication)
    except OutputError as reason:
        failures["socket.aop"] = str(reason)
    strength = parts.shell.strength if parts.shell else None
    if case.patient.weight_kg:
        from socketassist.mechanics.estimate import estimate_load  # its solvers are slow to import
        from socketassist.mechanics.model import LoadError

        try:
            flags += (load := estimate_load(design)).flags
        except LoadError as reason:
            flags.append(no_load_flag(reason))
    flags += definitive_strength_flags(case.open_version, strength)
    codes = {accept} if isinstance(accept, str) else set(accept)
    for alert in case.open_alerts(flags):
        if alert.code in codes:
            case = case.acknowledge(alert, ACCEPTED_NOTE)
    return Manufacture(case, parts, aop, load, failures, ranked(flags), strength)
