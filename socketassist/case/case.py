"""A case: the versions of one limb's socket, with everything that the prosthetist has decided about each."""

import datetime
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from socketassist.case.visits import FittingVisit
from socketassist.core.errors import InputError
from socketassist.core.flags import Flag, ranked
from socketassist.core.limb import Limb
from socketassist.core.patient import Patient
from socketassist.design.proposal import Design
from socketassist.fabrication.checks import quick_flags
from socketassist.fabrication.settings import Fabrication
from socketassist.fitting.patient_checks import patient_flags
from socketassist.geometry.arrays import Value

MAX_NOTE = 20_000
MAX_VERSIONS, MAX_VISITS = 50, 50  # several times the nine visits of a first year


@dataclass(frozen=True, eq=False)
class Case(Value):
    """One version of a socket, which carries the limb's other versions with it.

    `Case(design)` is version 1. Every method returns a new case. `with_design` and `with_fabrication` leave a
    version alone once it has been tried on the patient, and start the next one instead.
    """

    design: Design
    fabrication: Fabrication = field(default_factory=Fabrication)
    note: str = ""
    acknowledged: Mapping[str, str] = field(default_factory=dict)  # each flag's `key`, and the note on it
    number: int = 1
    parent: int | None = None  # the version that this one was made from
    date: datetime.date | None = field(default_factory=datetime.date.today)  # format 1 has none
    reasons: tuple[str, ...] = ()  # why it differs from its parent
    visits: tuple[FittingVisit, ...] = ()
    accepted: bool = False  # this is the socket that the patient went home with
    others: tuple["Case", ...] = ()  # the other versions, each without `others` of its own

    def __post_init__(self) -> None:
        texts = (self.note, *self.acknowledged.values(), *self.reasons)
        if any(not isinstance(text, str) or len(text) > MAX_NOTE for text in texts):
            raise InputError(f"a note must be text of at most {MAX_NOTE:,} characters. Shorten it.")
        if len(self.others) >= MAX_VERSIONS or len(self.visits) > MAX_VISITS:
            raise InputError(
                f"a case holds up to {MAX_VERSIONS} versions, each with up to {MAX_VISITS} fittings. "
                "Start a new case.",
                code="case_full",
            )
        super().__post_init__()

    @classmethod
    def of(cls, subject: "Case | Design") -> "Case":
        """A case as it is, or a new one for a design."""
        return subject if isinstance(subject, Case) else cls(subject)

    @property
    def weight_kg(self) -> float | None:
        """The patient's weight. With one, results and reports have the load estimate."""
        return self.design.limb.patient.weight_kg

    @cached_property
    def flags(self) -> tuple[Flag, ...]:
        """The one list of flags, worst first: the limb's, the socket's and the shell's quick ones."""
        return ranked([*self.design.flags, *quick_flags(self.design, self.fabrication)])

    def open_alerts(self, flags: Iterable[Flag] | None = None) -> tuple[Flag, ...]:
        """The alerts that haven't been acknowledged. While there is one, no file for a machine is written."""
        among = self.flags if flags is None else flags
        return tuple(f for f in among if f.severity == "alert" and f.key not in self.acknowledged)

    def acknowledge(self, flag: Flag, note: str = "") -> "Case":
        """The note is printed beside the flag until its severity or its value changes."""
        return replace(self, acknowledged={**self.acknowledged, flag.key: note})

    def with_design(self, design: Design) -> "Case":
        """With an edited design, or one proposed again."""
        return self if design is self.design else self._changed(design=design)

    def with_fabrication(self, fabrication: Fabrication) -> "Case":
        """With other fabrication settings."""
        return self if fabrication == self.fabrication else self._changed(fabrication=fabrication)

    def with_patient(self, details: Patient) -> "Case":
        """With the details that are given, such as a weight, checked against the scan. No socket changes."""
        earlier = self.design.limb
        limb = replace(earlier, patient=earlier.patient.updated(details))
        unchanged = [flag for flag in earlier.flags if flag.code != "patient_details"]
        limb = replace(limb, flags=ranked([*unchanged, *patient_flags(limb)]))
        own, *others = (
            replace(version, design=_with_limb(version.design, limb))
            if version.design.limb is earlier
            else version
            for version in (self, *self.others)
        )
        return replace(own, others=tuple(others))

    def _changed(self, **changes: Any) -> "Case":
        return replace(self.branch() if self.visits or self.accepted else self, **changes)

    @property
    def versions(self) -> tuple["Case", ...]:
        """Every version, oldest first. To work on one, use `version`."""
        return tuple(sorted([replace(self, others=()), *self.others], key=lambda version: version.number))

    def version(self, number: int) -> "Case":
        """The same case, open at another version."""
        versions = {version.number: version for version in self.versions}
        if number not in versions:
            raise InputError(
                f"there is no version {number}. The case has: {', '.join(map(str, versions))}.",
                code="unknown_version",
            )
        return self if number == self.number else replace(versions.pop(number), others=(*versions.values(),))

    def branch(self, design: Design | None = None, reasons: Iterable[str] = ()) -> "Case":
        """A new version made from this one, with another `design` if one is given."""
        versions = self.versions
        same_scan = design is None or design.limb.chart is self.design.limb.chart
        return Case(
            design or self.design,
            self.fabrication,
            self.note,
            self.acknowledged if same_scan else {},  # what was seen on one scan says nothing of the next
            number=versions[-1].number + 1,
            parent=self.number,
            reasons=tuple(reasons),
            others=versions,
        )

    def record_visit(self, visit: FittingVisit) -> "Case":
        """With one more fitting of this version. A blank one is refused, as it would fix the version."""
        if visit == FittingVisit(date=visit.date):
            raise InputError(
                "the fitting is blank. Give a comfort score, a finding or a note.", code="blank_visit"
            )
        return replace(self, visits=(*self.visits, visit.on(self.design)))

    def accept(self) -> "Case":
        """With this version, and no other, as the one that fits. A clinic's library learns from that one."""
        return replace(self, accepted=True, others=tuple(replace(v, accepted=False) for v in self.others))

    @property
    def comfort(self) -> float | None:
        """The latest comfort score of this version."""
        return next((visit.comfort for visit in self.visits[::-1] if visit.comfort is not None), None)


def _with_limb(design: Design, limb: Limb) -> Design:
    """The very same socket, for a limb that differs only in its details."""
    layout = replace(design.review.layout.anatomy, limb=limb).moved(design.edits.moves)
    return Design.of(layout, design.plan, design.edits, design.review.socket)
