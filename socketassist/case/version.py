"""The record of one version of a socket. `Case` holds these, and has the rules for changing them."""

import datetime
import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from socketassist.case.decisions import Decision, decisions_of
from socketassist.case.parts import BuiltParts
from socketassist.case.visits import FittingVisit
from socketassist.core.deferred import Deferred
from socketassist.core.edits import Edits
from socketassist.core.errors import InputError
from socketassist.core.flags import Flag
from socketassist.core.limb import Limb
from socketassist.core.patient import Patient
from socketassist.design.proposal import Design
from socketassist.fabrication.builder import bears_weight
from socketassist.fabrication.checks import quick_flags
from socketassist.fabrication.hardware import Checked
from socketassist.fabrication.settings import CHECK, DEFINITIVE, Fabrication, setting_named
from socketassist.fitting.tape_checks import CHECK_FIRST
from socketassist.geometry.arrays import Array

MAX_NOTE = 20_000
Verdict = Literal["as_designed", "differs", "unconfirmed"]


@dataclass(frozen=True, eq=False)
class Content:
    """All that a version's parts are made from."""

    design: Design
    fabrication: Fabrication

    @cached_property
    def flags(self) -> tuple[Flag, ...]:
        """Every flag that needs no built shell."""
        flags = (*self.design.flags, *quick_flags(self.design, self.fabrication))
        if self.fabrication.stage != DEFINITIVE:
            return flags
        # A definitive socket that follows no accepted check socket has its own alert.
        return tuple(
            replace(flag, advice=flag.advice.removesuffix(CHECK_FIRST).rstrip())
            for flag in flags
            if flag.code != "liner_left_out"  # the fitting has borne that size out
        )

    @cached_property
    def seal(self) -> str:
        """A digest of the socket and of how it is made."""
        design = self.design
        made = (
            self.fabrication.model_dump_json(),
            design.limb.patient.weight_kg,
            design.edits.model_dump_json(exclude=_unused(design.edits)),
            *filter(None, [design.limb.patient.activity]),  # without one, an earlier release's seal holds
        )
        return seal_of(design.review.socket.radii, *made)


def _unused(edits: Edits) -> dict[str, Any]:
    """The kinds of edit that an earlier release lacked, where there are none, so that its seal holds."""
    unused: dict[str, Any] = {
        name: True for name in ("brim_sizes", "all_round_mm") if not getattr(edits, name)
    }
    if edits.set_aside and not edits.set_aside.brim_sizes:
        unused["set_aside"] = {"brim_sizes": True}
    return unused


class VisitEntry(Checked):
    """One entry in a version's log of fittings. A later one with its `number` corrects or withdraws it."""

    number: int
    visit: FittingVisit | None  # None withdraws it
    written: datetime.date
    earlier_entries: int = 0  # in the logs of all the versions, which orders the fittings of one day


class Acknowledgement(Checked):
    """That the prosthetist has checked one flag, as it read then."""

    note: str
    date: datetime.date | None
    subject: str = ""
    setting: str = (
        ""  # what was chosen for the fabrication setting that the flag is about, if it is about one
    )


class Acceptance(Checked):
    """One entry in a case's log of which version fits. None takes an acceptance back."""

    version: int | None
    date: datetime.date | None
    newest: int  # the number of the case's newest version at that time


class Inspection(Checked):
    """What a scan of a version's finished socket showed."""

    date: datetime.date
    verdict: Verdict
    said: str


class LimbFacts(Checked):
    """What lists show of a version's limb, without reading it."""

    level: str
    side: str
    scan_id: str
    volume_ml: float
    from_measures_mm: float | None = None  # for a limb with no scan: the expected error of its skin

    @classmethod
    def of(cls, limb: Limb) -> "LimbFacts":
        scan, volume_ml = limb.record.scan_id if limb.record else "", limb.measures["volume_ml"]
        error_mm = limb.fit.rms_mm if limb.from_measures else None
        return cls(
            level=limb.level.name,
            side=limb.side,
            scan_id=scan,
            volume_ml=volume_ml,
            from_measures_mm=error_mm,
        )


@dataclass(frozen=True, eq=False)
class Version:
    """Opening a case reads the `content` and the `parts` of no version but the open one."""

    number: int
    patient: Patient  # as the design has them
    limb: LimbFacts
    content: Deferred[Content]
    decisions: Deferred[Mapping[str, Decision]]
    parent: int | None = None  # the version that this one was made from
    date: datetime.date | None = field(default_factory=datetime.date.today)  # format 1 has none
    reasons: tuple[str, ...] = ()  # why it was started
    note: str = ""
    acknowledgements: Mapping[str, Acknowledgement] = field(default_factory=dict)  # by the flag's `key`
    visit_log: tuple[VisitEntry, ...] = ()  # which only ever grows
    draft_visit: Mapping[str, Any] = field(default_factory=dict)  # a fitting's form, typed but not recorded
    seal: str = ""  # its content's, from when it was first made or tried. From then on no part can change
    parts: Deferred[BuiltParts] | None = None
    made: datetime.date | None = None  # when its files for machines were first written
    earlier_format: int | None = None  # the format that it was first saved in, if that kept no parts
    ordered: datetime.date | None = None  # when an order for it was first written
    inspections: tuple[Inspection, ...] = ()
    revised_from: str = ""  # a digest of the parent's fitting that its shape answers, if it does

    def __post_init__(self) -> None:
        texts = (self.note, *(each.note for each in self.acknowledgements.values()), *self.reasons)
        if any(not isinstance(text, str) or len(text) > MAX_NOTE for text in texts):
            raise InputError(f"a note must be text of at most {MAX_NOTE:,} characters. Shorten it.")

    @classmethod
    def of(cls, number: int, content: Content, **others: Any) -> "Version":
        """A version that can still be changed."""
        return cls(number, **_fields_of(content), **others)

    def holding(self, content: Content) -> "Version":
        """With other content."""
        return replace(self, **_fields_of(content))

    def named(self, name: str) -> "Version":
        """With the patient's name corrected.

        A file keeps the name apart, so nothing need be read for this.
        """
        if name == self.patient.name:
            return self
        patient, earlier = replace(self.patient, name=name), self.content

        def renamed() -> Content:
            design = earlier.value.design
            return replace(earlier.value, design=design.with_limb(replace(design.limb, patient=patient)))

        return replace(self, patient=patient, content=Deferred(renamed, earlier.stored))

    @property
    def stage(self) -> str:
        """Whether it is a "check" socket or a "definitive" one. A stored design needn't be read for this."""
        if self.content.ready:
            return str(self.content.value.fabrication.stage or CHECK)
        return self.decisions.value.get(setting_named("stage").label, Decision(CHECK)).text

    def order_would_differ(self, content: Content) -> bool:
        """Whether an order of it is out, whose material, hardware or rating this content may change."""
        if not self.ordered or self.visits:
            return False
        was, now = self.patient, content.design.limb.patient
        loads_differ = (was.weight_kg, was.activity) != (now.weight_kg, now.activity)
        is_leg = bears_weight(content.design.limb.level)
        return content.fabrication != self.content.value.fabrication or (is_leg and loads_differ)

    @cached_property
    def visits(self) -> dict[int, FittingVisit]:
        """The fittings as they now stand, by their numbers, earliest first."""
        latest = {entry.number: entry.visit for entry in self.visit_log}
        standing = [(number, visit) for number, visit in latest.items() if visit]
        return dict(sorted(standing, key=lambda item: item[1].date))

    def visit_history(self) -> Iterator[tuple[str, datetime.date, str]]:
        """Each fitting's name, date and words."""
        return ((f"Fitting {number}", day, text) for number, (_, day, text) in self.logged_visits().items())

    def logged_visits(self) -> dict[int, tuple[FittingVisit | None, datetime.date, str]]:
        """Each fitting unless it was withdrawn, its date, and its words with those before any correction."""
        logged = {}
        for number in dict.fromkeys([*self.visits, *(entry.number for entry in self.visit_log)]):
            entries = [entry for entry in self.visit_log if entry.number == number]
            said = [f"{e.visit.date}: {e.visit.described_with_note()}" if e.visit else "" for e in entries]
            lines = [said[-1].partition(": ")[2]] if said[-1] else []
            if len(said) > 1:  # a note may have no full stop, and a list runs these lines together
                lines = [line + "." * line[-1:].isalnum() for line in lines]
            for entry, earlier in reversed(list(zip(entries[1:], said, strict=False))):
                act = "Withdrawn" if not entry.visit else "Corrected" if earlier else "Restored"
                lines.append(f"{act} on {entry.written}." + f" It read, for {earlier}" * bool(earlier))
            dated = next((entry.visit.date for entry in entries[::-1] if entry.visit), entries[0].written)
            logged[number] = self.visits.get(number), dated, "\n".join(lines)
        return logged

    def logged(self, number: int, visit: FittingVisit | None, earlier_entries: int = 0) -> "Version":
        """With one more entry in its log of fittings."""
        entry = VisitEntry(
            number=number, visit=visit, written=datetime.date.today(), earlier_entries=earlier_entries
        )
        return replace(self, visit_log=(*self.visit_log, entry))


def _fields_of(content: Content) -> dict[str, Any]:
    return {
        "patient": content.design.limb.patient,
        "limb": LimbFacts.of(content.design.limb),
        "content": Deferred.of(content),
        "decisions": Deferred(lambda: decisions_of(content.design, content.fabrication)),
    }


def seal_of(radii: Array, *others: object) -> str:
    """A digest of a socket's radii, to a hundredth of a millimetre, and of these other values."""
    return hashlib.sha256(np.rint(100 * radii).astype("<i4").tobytes() + repr(others).encode()).hexdigest()[
        :16
    ]
