"""A scan or a tape with all that was typed about it, and the way from those to a first design."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from socketassist.case.case import Case
from socketassist.core.errors import InputError
from socketassist.core.interface import INTERFACE_INPUTS, Liner
from socketassist.core.limb import Limb
from socketassist.core.model_words import BUILTIN
from socketassist.core.patient import Patient
from socketassist.core.progress import Progress, silent
from socketassist.core.scan import Scan
from socketassist.core.tape import Tape
from socketassist.design.proposal import propose_socket
from socketassist.fitting.fit import fit_limb
from socketassist.fitting.tape_limb import NO_UNITS, NOTHING_TO_COPY, limb_from_tape
from socketassist.formats.liners import interface_of
from socketassist.formats.models import ModelChoice
from socketassist.socket.styles import Style

DEMO_NAME = "Synthetic demo patient"


@dataclass(frozen=True)
class Intake:
    """The arguments of `fit_limb` and `propose_socket`, named as the forms name them. None is not given."""

    scan: Scan | None  # without one, the limb is made from the tape
    level: str
    side: str | None = None
    units: str | None = None
    patient: Patient = field(default_factory=Patient)
    landmarks: Mapping[str, Any] | None = None  # marks, in the scan's own units
    tape: Tape | None = None
    model: ModelChoice | None = None
    template: Style = None
    interface: Liner | str | None = None
    liner_mm: float | None = None
    liner_in_scan: bool | None = None
    socks: int | None = None
    gentle_depths: bool | None = None
    soft_end: bool | None = None
    growth_room: bool | None = None
    suspension: str | None = None
    as_is: bool | None = None
    library: Path | None = None

    @property
    def _worn(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in INTERFACE_INPUTS}

    def fit(self, progress: Progress = silent) -> Limb:
        """Raises `LandmarksNeededError` where marks would settle the anatomy."""
        if self.scan is None:
            return self._from_tape(progress)
        return fit_limb(
            replace(self.scan, units=self.units) if self.units else self.scan,
            self.level,
            self.side,
            landmarks=self.landmarks,
            patient=self.patient,
            model=self.model or BUILTIN,
            tape=self.tape,
            progress=progress,
        )

    def _from_tape(self, progress: Progress) -> Limb:
        if self.units or self.as_is:
            raise InputError(NO_UNITS if self.units else NOTHING_TO_COPY, code="no_scan")
        if self.tape is None:
            raise InputError(
                "there are no measures yet. Give the length, and a girth every 25 mm.", argument="tape"
            )
        return limb_from_tape(
            self.tape,
            self.level,
            self.side,
            landmarks=self.landmarks,
            patient=self.patient,
            model=self.model or BUILTIN,
            progress=progress,
        )

    def first_case(self, progress: Progress = silent) -> Case:
        """The fitted limb with its first proposal."""
        library = None
        if self.library:
            from socketassist.clinic.library import Library  # slow to import, and seldom needed

            library = Library(self.library)
        style = interface_of(**self._worn).inputs  # which is quick to refuse, so it comes before the fit
        style["suspension"] = self.suspension
        return Case(
            propose_socket(
                self.fit(progress), self.template, library=library, as_is=bool(self.as_is), **style
            )
        )

    def carried(self, case: Case, progress: Progress = silent) -> Case:
        """The case at its next version, on this later scan of its limb."""
        case.of_patient(self.patient.name)  # which refuses another patient's before the long work
        from socketassist.case.carry_over import carry_over  # it loads the solvers, which are slow to import

        return carry_over(case, self.fit(progress), **self._worn)
