"""What a patient's `patient.json` says of them, and what each of their limbs is waiting for."""

import datetime
from dataclasses import replace
from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict

from socketassist.core.errors import InputError
from socketassist.core.evidence import Figure
from socketassist.core.patient import ADULT_YEARS, PLAUSIBLE, Patient
from socketassist.core.tape import Tape

FORMAT = 1
Waiting = Literal["design", "print", "fitting", "definitive", "review"]
WAITING: tuple[Waiting, ...] = get_args(Waiting)
REVIEWED = ("definitive", "review")  # a check socket that is worn meanwhile needs its review too
REVIEW_DAYS = Figure(90, "assumed", "a first review about three months after a socket is accepted")
CHILDS_REVIEW_DAYS = Figure(60, "assumed", "a child outgrows a socket sooner")
DAYS_IN_A_YEAR = 365.25


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Event(_Record):
    """One thing in a limb's history. The numbers are what a patient's page plots."""

    date: datetime.date | None
    kind: Literal["scan", "measures", "version", "made", "fitting", "accepted"]
    version: int
    text: str
    volume_ml: float | None = None
    comfort: float | None = None
    sock_ply: int | None = None


class CaseSummary(_Record):
    """What lists show of a case.

    It is kept so that they needn't read the case, and is made again if stale.
    """

    stamp: str  # of the case's file
    case_id: str
    level: str
    side: str
    version: int  # the newest, or the accepted one if none has been started since
    stage: Literal["draft", "released", "tried", "accepted"]
    code: str  # on that version's shell, once it is frozen
    accepted_on: datetime.date | None
    events: tuple[Event, ...]
    is_made: bool = False  # a scan of its finished socket has shown that to be as designed
    is_check: bool = False  # that version is a check socket. One from before there were stages isn't
    stop_wearing: str = ""  # while the skin is broken


class ScanForm(_Record):
    """What has been typed and marked for a scan that hasn't been fitted yet."""

    texts: dict[str, str] = {}  # of the limb's form
    marks: dict[str, tuple[float, float, float]] = {}  # in the scan's own units
    tape: Tape | None = None
    from_measures: bool = False  # there is no scan, and the `texts` have the tape's form too


class LimbEntry(_Record):
    """One of a patient's limbs. It has a case, a scan that waits to be fitted, or both."""

    summary: CaseSummary | None = None
    scan: ScanForm | None = None
    printed: str = ""  # the code of the shell that was last said to be printed
    review: datetime.date | None = None  # instead of the usual date
    details_changed: bool = False  # the patient's details have changed, and its case doesn't have that yet
    outdated_at: str = ""  # the stamp of its case once new details had put its exported files out of date
    # The version whose files a correction last outdated, and a digest of the case from just before that.
    before_correction: tuple[int, str] | None = None
    in_library: str = ""  # the state of the case that the clinic's library was last given
    problem: str = ""  # why its case can't be read

    @property
    def waiting(self) -> Waiting:
        """The next step. A socket that was tried and not accepted waits for its next design."""
        if self.scan or not self.summary or self.summary.stage in ("draft", "tried"):
            return "design"
        if self.details_changed and self.summary.stage == "released":
            return "design"
        if self.summary.stage == "accepted":
            return "definitive" if self.summary.is_check else "review"
        return "fitting" if self.printed == self.summary.code or self.summary.is_made else "print"

    @property
    def stop_wearing(self) -> str:
        """The warning of broken skin, while that stands."""
        return self.summary.stop_wearing if self.summary else ""

    @property
    def lost_files(self) -> bool:
        """Whether new details have put its exported files out of date, and nothing has happened since."""
        return bool(self.summary and self.outdated_at == self.summary.stamp)

    @property
    def notice(self) -> str:
        """What must be known before it is opened: broken skin, and what nobody did in it."""
        outdated = (
            "The patient's details have changed since this limb's files were exported, so those are "
            "marked as outdated. Open it, check its flags and export it again."
        )
        return f"{self.stop_wearing} {outdated * self.lost_files}".strip()

    @property
    def title(self) -> str:
        """Its side and its level, as far as they are known."""
        typed = self.scan.texts if self.scan else {}
        side, level = (
            (self.summary.side, self.summary.level)
            if self.summary
            else (typed.get("side"), typed.get("level"))
        )
        unnamed = "New measures" if self.measures_wait else "A new scan"
        return " ".join(filter(None, (side, level))).capitalize() or unnamed

    @property
    def measures_wait(self) -> bool:
        """Whether what waits for its design is a tape alone."""
        return bool(self.scan and self.scan.from_measures)


class PatientRecord(_Record):
    """A patient, with their limbs by the names of their files."""

    format: int = FORMAT
    id: str
    details: Patient
    age_given: datetime.date  # the day on which they had that age
    changed: datetime.datetime
    limbs: dict[str, LimbEntry] = {}

    @property
    def name(self) -> str:
        """To show. A patient needn't have one."""
        return self.details.name or f"Unnamed patient {self.id}"

    @property
    def details_today(self) -> Patient:
        """With the whole years that have passed since the age was given."""
        if (age := self.details.age_years) is None:
            return self.details
        years = max((datetime.date.today() - self.age_given).days, 0) // DAYS_IN_A_YEAR
        return replace(self.details, age_years=min(age + years, PLAUSIBLE["age_years"][3]))

    def limb(self, name: str) -> LimbEntry:
        """Raises `InputError` if the patient has no such limb."""
        if name not in self.limbs:
            raise InputError("there is no such limb.", code="unknown_limb")
        return self.limbs[name]

    def review_date(self, limb: str) -> datetime.date | None:
        """When a limb with an accepted socket should be seen again."""
        entry, age = self.limbs[limb], self.details_today.age_years
        if entry.waiting not in REVIEWED or not entry.summary:
            return None
        since = entry.summary.accepted_on or max(
            filter(None, (e.date for e in entry.summary.events)), default=None
        )
        if entry.review and entry.review >= (since or entry.review):
            return entry.review
        days = CHILDS_REVIEW_DAYS if age is not None and age < ADULT_YEARS else REVIEW_DAYS
        return (since or self.age_given) + datetime.timedelta(days=days.value)

    def with_limb(self, limb: str, **changes: object) -> "PatientRecord":
        """With one limb's entry changed, or added."""
        entry = self.limbs.get(limb, LimbEntry()).model_copy(update=changes)
        return self.model_copy(update={"limbs": self.limbs | {limb: entry}})
