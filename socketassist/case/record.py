"""What a case file holds, and what its fittings and acceptances say about each version."""

import datetime
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from socketassist.case.alignment import alignment_flags
from socketassist.case.changed_fitting import changed_fitting_flags
from socketassist.case.decisions import digest
from socketassist.case.later_details import WATCHED
from socketassist.case.skin_care import harmful_shape_flags, last_tried, skin_flags
from socketassist.case.stages import definitive_flags, fitted_version
from socketassist.case.version import Acceptance, Version
from socketassist.core.flags import Flag
from socketassist.core.patient import Patient

ACCEPTED = "accepted"


@dataclass(frozen=True, eq=False)
class CaseRecord:
    """Every version, and what is known of them all. `Case` has the rules for changing it."""

    id: str  # which stays when the patient's name or any other input is corrected
    versions: Mapping[int, Version]
    open: int
    acceptances: tuple[Acceptance, ...] = ()  # which only ever grows
    released: int | None = None  # the version whose written files are current, if any are
    patient_id: str = ""  # in the patients' folder, which tells two of one name apart on paper
    reported: Mapping[str, str] = field(default_factory=dict)  # its `outcomes` as those files were written
    details: Mapping[str, Any] = field(default_factory=dict)  # the latest, where a version lacks them

    def having(self, *versions: Version, **changes: Any) -> "CaseRecord":
        """With these versions, in place of any that have their numbers."""
        every = {**self.versions, **{version.number: version for version in versions}}
        return replace(self, versions=dict(sorted(every.items())), **changes)

    def knowing(self, patient: Patient, before: Patient | None = None) -> "CaseRecord":
        """With these details as the latest. With `before`, only those that have changed since it count."""
        new = {
            name: getattr(patient, name)
            for name in WATCHED
            if not before or getattr(patient, name) != getattr(before, name)
        }
        details = {
            name: value
            for name, value in sorted({**self.details, **new}.items())
            if any(getattr(version.patient, name) != value for version in self.versions.values())
        }
        return self if details == self.details else replace(self, details=details)

    @property
    def accepted(self) -> int | None:
        """The version that the patient went home with, if there is one."""
        return self.acceptances[-1].version if self.acceptances else None

    @property
    def outcomes(self) -> dict[str, str]:
        """A digest of each fitting, and the acceptance: what a report lists, and can be taken back."""
        fittings = {
            f"fitting {version.number}.{number}": digest(visit.model_dump_json())
            for version in self.versions.values()
            for number, visit in version.visits.items()
        }
        return fittings | ({ACCEPTED: str(self.accepted)} if self.accepted else {})

    @property
    def misreported(self) -> bool:
        """Whether the report that was last exported lists something that no longer stands.

        Going on to accept its own version takes nothing back.
        """
        changed = {name for name, _ in self.reported.items() - self.outcomes.items()}
        return bool(changed - {ACCEPTED} if self.accepted and self.accepted == self.released else changed)

    def with_files_of(self, other: "CaseRecord") -> "CaseRecord":
        """With the files as current that are so in another state of this case."""
        return replace(self, released=other.released, reported=other.reported)

    def line(self, number: int) -> list[Version]:
        """A version, then the one that it was made from, and so on."""
        line = [self.versions[number]]
        while (parent := line[-1].parent or 0) in self.versions and parent < line[-1].number:
            line.append(self.versions[parent])
        return line

    def making_history(self, number: int) -> Iterator[tuple[str, datetime.date, str]]:
        """A version's order and each scan of its finished socket, as `visit_history` gives the fittings."""
        own = self.versions[number]
        if own.ordered:
            later = [v.number for v in self.versions.values() if v.ordered and v.stage == own.stage][-1]
            again = f" A later {own.stage} socket, version {later}, has been ordered too." * (later > number)
            yield "Order", own.ordered, f"Written for a fabricator.{again}"
        yield from (("Finished socket", each.date, each.said) for each in own.inspections)

    def past_acceptances(self, number: int) -> Iterator[tuple[str, datetime.date, str]]:
        """In the same form, each time that a version was accepted and then replaced or withdrawn."""
        for given, ended in pairwise(self.acceptances):
            if given.version == number and (day := given.date or ended.date):
                how = f"version {ended.version} took its place" if ended.version else "that was withdrawn"
                yield "Earlier acceptance", day, f"It was accepted, and {how} on {ended.date}."

    def history(self, number: int) -> tuple[tuple[str, datetime.date, str], ...]:
        """All that has happened to a version since it was designed, but for an acceptance that stands."""
        fittings = self.versions[number].visit_history()
        return (*self.making_history(number), *fittings, *self.past_acceptances(number))

    def skin_flags(self, number: int) -> list[Flag]:
        """Of the latest fitting of a version or of its nearest ancestor that has one, or else of the limb."""
        nearest = next((each for each in self.line(number) if each.visits), None)
        tried = filter(None, (nearest, last_tried(self.versions.values())))
        return [flag for version in tried for flag in skin_flags(version)][:1]

    def fitting_flags(self, number: int) -> Iterator[Flag]:
        """For a version whose alignment or shape came from a fitting that no longer stands, or did harm."""
        yield from harmful_shape_flags(self.versions[number], self.versions.values())
        yield from alignment_flags(self.versions, self.versions[number])
        yield from changed_fitting_flags(self.line(number), self.accepted)

    def stage_flags(self, number: int) -> Iterator[Flag]:
        """For a definitive version that lacks something, or differs from the check socket that fitted."""
        return definitive_flags(self.versions[number], fitted_version(self.versions, self.acceptances))
