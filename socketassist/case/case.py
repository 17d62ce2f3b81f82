"""A case: the versions of one limb's socket, with all that was given and decided for each."""

import base64
import datetime
import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from socketassist.case.alignment import aligned, unrecorded_slide_flags
from socketassist.case.changed_fitting import findings_digest
from socketassist.case.correction import corrected
from socketassist.case.decisions import digest
from socketassist.case.fitting_dates import misdated_flags
from socketassist.case.history import history_of
from socketassist.case.later_details import corrected_limb_flags, later_details_flags
from socketassist.case.parts import BuiltParts, build_parts, plainly_differ, same_parts
from socketassist.case.rebuilt_shell import rebuilt_flags
from socketassist.case.record import CaseRecord
from socketassist.case.skin_care import broken_skin
from socketassist.case.socks_and_scan import before_socks, socks_and_scan_flags
from socketassist.case.stages import REQUIREMENTS, inspection_flags, staged
from socketassist.case.taken_back import repeats_parent
from socketassist.case.version import Acceptance, Acknowledgement, Content, LimbFacts, Version
from socketassist.case.visits import FittingVisit
from socketassist.core.deferred import Deferred
from socketassist.core.errors import InputError
from socketassist.core.flags import Flag, ranked
from socketassist.core.patient import Patient
from socketassist.core.progress import Progress, silent
from socketassist.design.interface_flags import overruled_pad_flags
from socketassist.design.proposal import Design
from socketassist.fabrication.proved_builder import as_released
from socketassist.fabrication.settings import Fabrication, setting_named, settings_of
from socketassist.fabrication.specification import Specification

CODE_LENGTH = 5  # letters and digits, which tell 33 million shells apart


class Case:
    """A limb's case, open at one of its versions. `Case(design)` starts one. Every method returns a new case.

    A version is frozen with its parts once they have been written, or it has been tried on the patient.
    Whatever would then change a part starts the next version instead.
    """

    record: CaseRecord

    def __init__(self, design: Design, fabrication: Fabrication | None = None, note: str = "") -> None:
        limb = design.limb
        first = Version.of(1, Content(design, fabrication or Fabrication()), note=note)
        scan = limb.record.scan_id if limb.record else ""
        self.record = CaseRecord(digest((scan, limb.patient.name, limb.level.name, limb.side)), {1: first}, 1)

    @classmethod
    def of(cls, subject: "Case | Design | CaseRecord") -> "Case":
        """A case as it is, a new one for a design, or the one that a record holds."""
        if isinstance(subject, CaseRecord):
            (case := cls.__new__(cls)).record = subject
            return case
        return subject if isinstance(subject, Case) else cls(subject)

    @property
    def open_version(self) -> Version:
        """The record of the open version."""
        return self.record.versions[self.record.open]

    @property
    def design(self) -> Design:
        """The open version's socket."""
        return self.open_version.content.value.design

    @property
    def fabrication(self) -> Fabrication:
        """How the open version is made."""
        return self.open_version.content.value.fabrication

    @property
    def number(self) -> int:
        """The open version's."""
        return self.record.open

    @property
    def parent(self) -> int | None:
        """The version that this one was made from."""
        return self.open_version.parent

    @property
    def ancestors(self) -> tuple["Case", ...]:
        """The case open at that version, then at the one that it was made from, and so on."""
        return tuple(self.version(each.number) for each in self.record.line(self.number)[1:])

    @property
    def date(self) -> datetime.date | None:
        """When this version was started."""
        return self.open_version.date

    @property
    def note(self) -> str:
        """The note for the report."""
        return self.open_version.note

    @property
    def patient(self) -> Patient:
        """The details that this version was designed with. With a weight, results have the load estimate."""
        return self.open_version.patient

    @property
    def stage(self) -> str:
        """Whether this version is a "check" socket or a "definitive" one."""
        return self.open_version.stage

    @property
    def frozen(self) -> bool:
        """Whether this version has been made or tried, so that none of its parts can change."""
        return bool(self.open_version.seal)

    @property
    def code(self) -> str:
        """The short code that this version's shell and its report both carry."""
        seal = self.open_version.seal or self.open_version.content.value.seal
        hashed = hashlib.sha256(f"{self.record.id} {self.number} {seal}".encode()).digest()
        return base64.b32encode(hashed).decode()[:CODE_LENGTH].replace("I", "8").replace("O", "9")

    @property
    def reasons(self) -> tuple[str, ...]:
        """Why this version was started, and then every other way in which it differs from its parent."""
        return history_of(self.open_version, self.record.versions.get(self.parent or 0))

    def _with(self, **changes: Any) -> "Case":
        return Case.of(self.record.having(replace(self.open_version, **changes)))

    def without_release(self) -> "Case":
        """With no current files, as after any change that they would show."""
        return self if self.record.released is None else Case.of(replace(self.record, released=None))

    def unless_outdated(self, earlier: "Case") -> "Case":
        """With no current files, if the fittings and acceptances have outdated them since an `earlier` state.

        They may raise an alert about that version, or make what its report says of them untrue.
        """
        record = self.record
        if not (number := record.released):
            return self
        acknowledged = self.version(number).acknowledged
        is_outdated = (
            record.misreported
            or any(flag.code in REQUIREMENTS for flag in record.stage_flags(number))
            or any(flag.key not in acknowledged for flag in record.fitting_flags(number))
            or record.skin_flags(number) != earlier.record.skin_flags(number)
        )
        return self.without_release() if is_outdated else self

    @cached_property
    def flags(self) -> tuple[Flag, ...]:
        """The one list of flags, worst first: the limb's, the socket's and the shell's quick ones."""
        flags = [*self.record.skin_flags(self.number), *self.open_version.content.value.flags]
        flags += rebuilt_flags(self.open_version, self.record.versions.get(self.parent or 0))
        flags += [*self.record.stage_flags(self.number), *self.record.fitting_flags(self.number)]
        flags += [*socks_and_scan_flags(self.record.line(self.number)), *inspection_flags(self.open_version)]
        flags += later_details_flags(self.open_version, self.record.details)
        flags += [
            *corrected_limb_flags(self.open_version, self.record.versions),
            *misdated_flags(self.open_version),
        ]
        flags += unrecorded_slide_flags(self.record.versions, self.open_version)
        return ranked([*flags, *overruled_pad_flags(self.design.interface, dict(self.fabrication))])

    @cached_property
    def acknowledged(self) -> Mapping[str, str]:
        """The note on each acknowledged flag, by the flag's `key`."""
        held = self.open_version.acknowledgements.items()
        return {key: each.note for key, each in held if each.setting == self._setting(each.subject)}

    def _setting(self, subject: str) -> str:
        chosen = dict(self.fabrication).get(subject)
        return "" if chosen is None else setting_named(subject).format(chosen)

    def open_alerts(self, flags: Iterable[Flag] | None = None) -> tuple[Flag, ...]:
        """The alerts that haven't been acknowledged. While there is one, no file for a machine is written."""
        among = self.flags if flags is None else flags
        return tuple(f for f in among if f.severity == "alert" and f.key not in self.acknowledged)

    def acknowledge(self, flag: Flag, note: str = "") -> "Case":
        """It holds, and its note is printed, for as long as the flag says exactly what it does now."""
        if flag.code in REQUIREMENTS:
            raise InputError(f"{flag.message} That can't be acknowledged. {flag.advice}", code="required")
        setting, today = self._setting(flag.subject), datetime.date.today()
        checked = Acknowledgement(note=note, date=today, subject=flag.subject, setting=setting)
        return self._with(acknowledgements={**self.open_version.acknowledgements, flag.key: checked})

    def withdraw_acknowledgement(self, flag: Flag | str) -> "Case":
        """Without the acknowledgement of a flag, or of every flag that has this key or code."""
        name, held = flag if isinstance(flag, str) else flag.key, self.open_version.acknowledgements
        kept = {key: each for key, each in held.items() if name not in (key, key.partition(":")[0])}
        if len(kept) == len(held):
            raise InputError(f"{name[:60]!r} hasn't been acknowledged.", code="not_acknowledged")
        return self._with(acknowledgements=kept).without_release()

    def with_note(self, note: str) -> "Case":
        """With another note for the report."""
        return self if note == self.note else self._with(note=note).without_release()

    def with_design(self, design: Design) -> "Case":
        """With an edited design, or one proposed again."""
        return self if design is self.design else self._changed(Content(design, self.fabrication))

    def with_fabrication(self, fabrication: Fabrication) -> "Case":
        """With other fabrication settings."""
        if fabrication == self.fabrication:
            return self
        return self._changed(Content(self.design, fabrication))._unless_as_parent(self)

    def with_patient(self, details: Patient) -> "Case":
        """With the details that are given, such as a weight. The rest stay."""
        return self.correct(patient=self.patient.updated(details))

    def correct(self, progress: Progress = silent, **inputs: Any) -> "Case":
        """As it would be if these had been given first.

        They are the arguments of `fit_limb` and of `propose_socket`, the scan's `units`, and `confirmed`, as
        for `confirm_landmarks`. None clears one. The edits stay, and shaping by hand stays on the skin.
        """
        case = self.rename(inputs["patient"].name) if inputs.get("patient") else self
        is_earlier = bool(case.open_version.earlier_format)
        if (design := corrected(case.design, progress, is_earlier, **inputs)) is case.design:
            return case
        if (
            not design.limb.from_measures
            and LimbFacts.of(design.limb).scan_id != case.open_version.limb.scan_id
        ):
            design = before_socks(design, case.record.line(case.number))
        chosen = dict(case.fabrication)
        if (level := design.limb.level).name != case.design.limb.level.name:
            own = settings_of(level)  # and one level's hardware doesn't suit another
            chosen = {key: value for key, value in chosen.items() if key in own and not own[key].hardware}
        return case._changed(Content(design, Fabrication(**chosen)))._unless_as_parent(case)

    def _unless_as_parent(self, before: "Case") -> "Case":
        """A change that has been taken back leaves no version that is only a copy of a frozen one."""
        own, versions = self.open_version, self.record.versions
        parent = versions.get(own.parent or 0)
        if not (parent and parent.seal) or own.seal or own.draft_visit or own.number != max(versions):
            return self
        if not (repeats_parent(own, parent) and before.reasons and before.number == own.number):
            return self
        kept = {number: version for number, version in versions.items() if version is not own}
        return Case.of(
            replace(self.record, versions=kept, open=parent.number).knowing(own.patient, own.patient)
        )

    def rename(self, name: str) -> "Case":
        """With the patient's name corrected in every version."""
        if all(version.patient.name == name for version in self.record.versions.values()):
            return self
        return Case.of(
            self.record.having(*(v.named(name) for v in self.record.versions.values()))
        ).without_release()

    def of_patient(self, name: str) -> "Case":
        """The case, which takes this name if it has none. Another patient's name is refused."""
        if (own := self.patient.name) and name and not same_name(own, name):
            raise InputError(
                f"this case is of {own[:60]!r}, and not of {name[:60]!r}. Start a new case for another "
                "patient. "
                "To correct the name, do that first, as a step of its own.",
                code="other_patient",
            )
        return self.rename(own or name)

    def _changed(self, content: Content) -> "Case":
        case = self.of_patient(content.design.limb.patient.name)
        own = case.open_version
        changed = own.holding(content).named(own.patient.name)
        if case.frozen:
            before, after = (
                Specification(each.design, case._settings_of(each)) for each in (own.content.value, content)
            )
            if plainly_differ(before, after) or own.order_would_differ(content):
                return case.branch_with(content)
            parts = case._parts_of(content)
            if not same_parts(case.parts(), parts):
                return case.branch_with(content)
            changed = replace(changed, parts=Deferred.of(parts), decisions=own.decisions)  # its history stays
        record = case.record.having(aligned(case.record.versions, changed), released=None)
        return Case.of(record.knowing(changed.patient, own.patient))

    def parts(self) -> BuiltParts:
        """Those that were frozen with this version, or else those that it would have now."""
        own = self.open_version
        return own.parts.value if own.parts else self._parts_of(own.content.value)

    def _parts_of(self, content: Content) -> BuiltParts:
        return build_parts(content.design, self._settings_of(content), self.number, self.code)

    def _settings_of(self, content: Content) -> Fabrication:
        """A version from an earlier format is built as that release would have built it."""
        design, fabrication = content.design, content.fabrication
        return as_released(design, fabrication) if self.open_version.earlier_format else fabrication

    def _frozen(self, parts: BuiltParts | None = None) -> "Case":
        """A version from an earlier format gains its parts only when they are written."""
        own = self.open_version
        if own.parts or (own.earlier_format and not parts):
            return self
        kept = Deferred.of(parts) if parts else Deferred(self.parts)
        return self._with(seal=own.seal or own.content.value.seal, parts=kept)

    def release(self, parts: BuiltParts) -> "Case":
        """With this version frozen, as the one whose files for machines are being written."""
        made = self._frozen(parts)._with(made=self.open_version.made or datetime.date.today())
        return Case.of(replace(made.record, released=self.number, reported=made.record.outcomes))

    @property
    def versions(self) -> tuple["Case", ...]:
        """The case open at each version, oldest first."""
        return tuple(map(self.version, self.record.versions))

    @property
    def others(self) -> tuple["Case", ...]:
        """The same without the open one."""
        return tuple(version for version in self.versions if version is not self)

    def version(self, number: int) -> "Case":
        """The same case, open at another version."""
        if number not in (known := self.record.versions):
            message = f"there is no version {number}. The case has: {', '.join(map(str, known))}."
            raise InputError(message, code="unknown_version")
        return self if number == self.number else Case.of(replace(self.record, open=number))

    def branch(self, design: Design | None = None, reasons: Iterable[str] = ()) -> "Case":
        """A new version made from this one, with another `design` if one is given."""
        return self.branch_with(Content(design or self.design, self.fabrication), reasons)

    def answering(self, visit: FittingVisit) -> "Case":
        """With this version noted as shaped for a fitting, so that correcting that one raises an alert."""
        return self._with(revised_from=findings_digest(visit))

    def branch_with(self, content: Content, reasons: Iterable[str] = ()) -> "Case":
        """The same, with other fabrication settings too."""
        case, number = self.of_patient(content.design.limb.patient.name), max(self.record.versions) + 1
        own = case.open_version
        new = Version.of(
            number, staged(content, own), parent=own.number, reasons=tuple(reasons), note=own.note
        )
        new = aligned(case.record.versions, new)
        if new.limb.scan_id == own.limb.scan_id:  # what was seen on one scan says nothing of the next
            new = replace(new, acknowledgements=own.acknowledgements)
        record = case.record.having(new.named(own.patient.name), open=number, released=None)
        return Case.of(record.knowing(new.patient, own.patient))

    @property
    def visits(self) -> tuple[FittingVisit, ...]:
        """This version's fittings, earliest first. `numbered_visits` has the number of each."""
        return tuple(self.numbered_visits.values())

    @property
    def numbered_visits(self) -> Mapping[int, FittingVisit]:
        """This version's fittings, by the numbers that correct or withdraw them."""
        return self.open_version.visits

    @property
    def comfort(self) -> float | None:
        """The latest comfort score of this version."""
        return next((visit.comfort for visit in self.visits[::-1] if visit.comfort is not None), None)

    def record_visit(self, visit: FittingVisit) -> "Case":
        """With one more fitting of this version. The very same one, on the same day, is recorded once."""
        if (visit := visit.on(self.design)) in self.visits:
            return self.with_draft_visit({})
        number = max((entry.number for entry in self.open_version.visit_log), default=0) + 1
        return self._logged(number, visit).with_draft_visit({})

    def correct_visit(self, number: int, visit: FittingVisit | None) -> "Case":
        """With one of this version's fittings replaced, or withdrawn by None. The history keeps both."""
        if not any(entry.number == number for entry in self.open_version.visit_log):
            known = ", ".join(map(str, sorted(self.numbered_visits))) or "none"
            message = f"version {self.number} has no fitting {number}. It has: {known}."
            raise InputError(message, code="unknown_visit")
        visit = visit and visit.on(self.design)
        return self if visit == self.numbered_visits.get(number) else self._logged(number, visit)

    def _logged(self, number: int, visit: FittingVisit | None) -> "Case":
        frozen = self._frozen()
        entries = sum(len(each.visit_log) for each in self.record.versions.values())
        record = frozen.record.having(frozen.open_version.logged(number, visit, entries))
        versions = (aligned(record.versions, each) for each in record.versions.values())
        return Case.of(record.having(*versions)).unless_outdated(self)

    def with_draft_visit(self, typed: Mapping[str, Any]) -> "Case":
        """With a fitting's form as far as it has been typed.

        It stays with this version until it is recorded.
        """
        return self if typed == self.open_version.draft_visit else self._with(draft_visit=dict(typed))

    @property
    def accepted_number(self) -> int | None:
        """The version that the patient went home with, if there is one."""
        return self.record.accepted

    @property
    def accepted(self) -> bool:
        """Whether that is the open one."""
        return self.accepted_number == self.number

    def accept(self) -> "Case":
        """With this version, and no other, as the one that fits. A clinic's library learns from that one."""
        if broken_skin(self.open_version):
            raise InputError(
                f"version {self.number} broke the skin at its latest fitting, so it can't be accepted. "
                "Revise "
                "it, or record a later fitting once the skin has healed.",
                code="broken_skin",
            )
        return self._frozen()._accepting(self.number)

    def withdraw_acceptance(self) -> "Case":
        """With no version as the one that fits."""
        return self._accepting(None)

    def _accepting(self, number: int | None) -> "Case":
        if number == self.accepted_number:
            return self
        entry = Acceptance(version=number, date=datetime.date.today(), newest=max(self.record.versions))
        log = (*self.record.acceptances, entry)
        released = self.record.released if number in (None, self.record.released) else None
        return Case.of(replace(self.record, acceptances=log, released=released)).unless_outdated(self)


def same_name(first: str, second: str) -> bool:
    """Whether two names differ only in their capitals and their spacing."""
    return first.casefold().split() == second.casefold().split()
