"""A fitting visit: how a socket felt, and what was found on the limb."""

import datetime
import math
import textwrap
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, model_validator

from socketassist.core.errors import InputError, unknown_name
from socketassist.core.level import plain_name, spoken
from socketassist.design.proposal import Design
from socketassist.fabrication.adapters import Adapters, Length, Slide, Tilt, Turn
from socketassist.fabrication.builder import bears_weight
from socketassist.fabrication.hardware import Checked
from socketassist.formats.names import place_words
from socketassist.socket.places import direction

Kind = Literal[
    "pain", "redness", "blister", "wound", "bruise", "callus", "numbness", "swelling", "rash",
    "gap", "loose", "tight", "pistoning", "sitting", "donning", "turning", "roll",
]  # fmt: skip
KINDS: tuple[Kind, ...] = get_args(Kind)
# No revision presses harder where one of these was found.
SORE = ("pain", "redness", "blister", "wound", "bruise", "callus", "numbness", "swelling", "rash")
BROKEN_SKIN = ("blister", "wound")
STOP_WEARING = "The skin is broken: stop wearing the socket until it has healed"
OTHER_NAMES = {"abrasion": "wound", "ulcer": "wound", "blisters": "blister", "numb": "numbness"}
NEEDS_PLACE = ("pain", "redness", "blister", "wound", "bruise", "callus", "gap")
NO_PLACE = ("pistoning", "sitting", "donning", "turning", "roll")
LABELS = {kind: kind.capitalize() for kind in KINDS} | {
    **{kind: f"A {kind}" for kind in ("blister", "wound", "bruise", "callus", "rash", "gap")},
    "sitting": "Trouble sitting or bending",
    "donning": "Trouble donning",
    "turning": "The socket turns",
    "roll": "A roll of flesh over the brim",
}
# What to write on the fitting sheet, at each finding's place.
PEN_MARKS = {kind: kind[0].upper() for kind in KINDS if kind not in NO_PLACE} | {"bruise": "Br", "rash": "Ra"}
MAX_FINDINGS, MAX_NOTE, MAX_WORN_MINUTES = 40, 5000, 24 * 60
NOTE_IN_A_LINE = 120  # characters


class Finding(Checked):
    """One thing found at a fitting.

    Its place is a zone or a landmark by name, or a point: `angle_deg` from the front towards the lateral
    side, and `up_mm` from the level's datum. With no place, it is about the whole socket or limb.
    """

    kind: Kind
    place: Annotated[str, Field(max_length=80)] = ""
    angle_deg: Annotated[float, Field(ge=-360, le=360)] | None = None
    up_mm: Annotated[float, Field(ge=-600, le=200)] | None = None

    @model_validator(mode="after")
    def _placed(self) -> Self:
        point = (self.angle_deg is not None) + (self.up_mm is not None)
        if point == 1 or (point and self.place):
            raise InputError("a finding's place is a name, or both an angle and a height. Give one of those.")
        if self.kind in NEEDS_PLACE and not self.is_local:
            raise InputError(f"say where the {self.kind} is: at a zone, a landmark or a point.")
        if self.kind in NO_PLACE and self.is_local:
            raise InputError(f"{self.kind} is about the whole socket. Leave out its place.")
        return self

    @classmethod
    def parse(cls, text: str) -> "Finding":
        """From `KIND`, `KIND=PLACE` or `KIND=ANGLE/HEIGHT`, as in `loose` or `redness=150/-80`."""
        kind, _, place = (part.strip() for part in text.partition("="))
        kind = OTHER_NAMES.get(kind.lower(), kind)
        if kind.lower() not in KINDS:
            raise InputError(unknown_name("finding", kind, KINDS))
        where: dict[str, Any] = {"place": plain_name(place)}
        if "/" in place:
            where = dict(zip(("angle_deg", "up_mm"), place.replace(",", ".").split("/", 1), strict=True))
        return cls.model_validate({"kind": kind.lower(), **where})

    @property
    def is_local(self) -> bool:
        """Whether it has a place."""
        return bool(self.place) or self.up_mm is not None

    @property
    def is_sore(self) -> bool:
        """Whether the patient hurts, or the skin shows harm."""
        return self.kind in SORE

    def described(self) -> str:
        """In words, with no full stop."""
        if self.up_mm is not None:
            side, way = direction(math.radians(self.angle_deg or 0)), "up" if self.up_mm > 0 else "down"
            return f"{LABELS[self.kind]} {side}, {abs(self.up_mm):.0f} mm {way} the limb"
        return LABELS[self.kind] + (f" at {place_words(self.place)}" if self.place else "")


class FittingVisit(Checked):
    """One trial of a socket on its patient. `findings` may be given as text: see `Finding.parse`."""

    findings: Annotated[tuple[Finding, ...], Field(max_length=MAX_FINDINGS)] = ()
    comfort: Annotated[float, Field(ge=0, le=10)] | None = None  # the socket comfort score; 10 is best
    sock_ply: Annotated[int, Field(ge=0, le=30)] | None = None  # worn in it
    pistoning_mm: Annotated[float, Field(ge=0, le=60)] | None = None
    worn_minutes: Annotated[float, Field(ge=0, le=MAX_WORN_MINUTES)] | None = None  # at a stretch, before it
    note: Annotated[str, Field(max_length=MAX_NOTE)] = ""
    date: datetime.date = Field(default_factory=datetime.date.today)
    # How far from neutral the adapters were left, as in `Adapters`. None is as an earlier fitting left it.
    flexed_deg: Tilt | None = None
    adducted_deg: Tilt | None = None
    foot_forward_mm: Slide | None = None
    foot_lateral_mm: Slide | None = None
    toe_out_deg: Turn | None = None
    lengthened_mm: Length | None = None

    @model_validator(mode="before")
    @classmethod
    def _parsed(cls, data: Any) -> Any:
        if isinstance(data, dict) and isinstance(found := data.get("findings"), list | tuple):
            return data | {"findings": [Finding.parse(one) if isinstance(one, str) else one for one in found]}
        return data

    @property
    def has_broken_skin(self) -> bool:
        """Whether a blister or a wound was found."""
        return any(finding.kind in BROKEN_SKIN for finding in self.findings)

    @property
    def adapters(self) -> dict[str, float]:
        """What it says of them, by the names of `Adapters`."""
        return {name: value for name in Adapters.model_fields if (value := getattr(self, name)) is not None}

    def described(self) -> str:
        """Its numbers and findings in one line, with no full stop. With none, the start of its note."""
        note = " ".join(textwrap.wrap(self.note, NOTE_IN_A_LINE, max_lines=1, placeholder=" (and more)"))
        return self._found() or note.rstrip(".") or "Nothing found"

    def described_with_note(self) -> str:
        """All but its date."""
        return " ".join(
            filter(None, (self._found() and f"{self._found()}.", self.note and f"Note: {self.note}"))
        )

    def _found(self) -> str:
        minutes = self.worn_minutes
        numbers = (
            (self.comfort, "Comfort {:g} of 10"),
            (self.sock_ply, "{} ply of socks"),
            (self.pistoning_mm, "{:g} mm of pistoning"),
            (round(minutes / 60, 1), "Worn for {:g} hours")
            if minutes and minutes >= 120
            else (minutes, "Worn for {:g} min"),
        )
        parts = [words.format(value) for value, words in numbers if value is not None]
        parts += [finding.described() for finding in self.findings]
        if self.adapters:
            parts.append(f"Adapters: {Adapters(**self.adapters).described(self.adapters)}")
        return ". ".join(parts + [STOP_WEARING] * self.has_broken_skin)

    def on(self, design: Design) -> "FittingVisit":
        """With each place under its own name, and each finding once. Refuses a place that isn't there.

        A blank fitting is refused too, as it would freeze the version, and so is one that lies in the future.
        """
        if self == FittingVisit(date=self.date):
            raise InputError(
                "the fitting is blank. Give a comfort score, a finding or a note.", code="blank_visit"
            )
        if self.date > datetime.date.today() + datetime.timedelta(
            days=1
        ):  # another time zone's today will do
            raise InputError(f"{self.date} is in the future. Give the day of the fitting.", argument="date")
        if self.adapters and not bears_weight(design.limb.level):
            message = f"a {design.limb.level.name} socket has no adapters to align. Leave their changes out."
            raise InputError(message, argument=next(iter(self.adapters)))
        known, findings = places(design), []
        for finding in self.findings:
            if finding.place:
                name = plain_name(finding.place)
                name = name if name in known else design.limb.level.landmark_named(name) or name
                if name not in known:
                    raise InputError(unknown_name("place", name, known), code="unknown_place")
                finding = finding.model_copy(update={"place": name})
            findings.append(finding)
        return self.model_copy(update={"findings": tuple(dict.fromkeys(findings))})


def adapters_after(visits: Iterable[FittingVisit]) -> Adapters:
    """As these fittings of one socket left them. Each figure counts from neutral, so the latest holds."""
    return Adapters(**{name: value for visit in visits for name, value in visit.adapters.items()})


def places(design: Design) -> dict[str, str]:
    """The names at which a finding can be placed, each with its label. A landmark keeps its own."""
    zones = {name: zone.label for name, zone in design.template.zones.items()}
    return zones | {name: spoken(name).capitalize() for name in design.limb.landmarks}
