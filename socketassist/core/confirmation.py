"""Confirming: the prosthetist has palpated the landmarks, and they are where the program shows them.

It settles a landmark as a mark does, without moving it, and holds only while the landmark stays there.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag
from socketassist.core.level import Level, listed, spoken
from socketassist.core.limb import Limb
from socketassist.geometry.arrays import Array, norm

CONFIRMED_MM = Figure(3.0, "assumed", "a landmark that is checked by hand is a little less sure than a mark")
LAPSES_MM = Figure(2.0, "assumed", "a finger can't tell two places apart that are closer than this")
UNCONFIRMED = "landmark_unconfirmed"
READ_FROM_COLOUR = ("ink", "dots")  # the codes of doubts about what was drawn on the skin
CLEARED_BY_CONFIRMING = (
    UNCONFIRMED,
    "confirmation_lapsed",
    "fit_doubtful",
    "landmark_uncertain",
    "zone_reduced",
    *READ_FROM_COLOUR,
)


def to_confirm(level: Level) -> tuple[str, ...]:
    """The landmarks that confirming is about: those that settle the limb's pose."""
    return tuple(
        spec.name
        for spec in level.landmarks
        if spec.near_joint or spec.name in (level.datum, *level.settling)
    )


def confirmed(limb: Limb) -> tuple[str, ...]:
    """The landmarks that were confirmed, and are still where they were then."""
    if not (confirmation := limb.record and limb.record.confirmation):
        return ()
    return tuple(
        name
        for name, found in limb.landmarks.items()
        if name in confirmation.positions
        and norm(found.position - confirmation.positions[name]) <= LAPSES_MM.value
    )


def is_palpated(limb: Limb, name: str) -> bool:
    """Whether a hand found this landmark: it is marked, dotted, inked or confirmed."""
    return limb.landmarks[name].source != "fitted" or name in confirmed(limb)


def all_palpated(limb: Limb) -> bool:
    """Whether there is nothing left to confirm. Dots and ink are left, as they may have been misread."""
    return all(source_of(limb, name) in ("marked", "confirmed") for name in to_confirm(limb.level))


def hardest_to_settle(level: Level, subjects: Iterable[str]) -> str:
    """Which of several doubts a flag should name, so that confirming can't clear it while one is left."""
    return min(subjects, key=to_confirm(level).__contains__)


def would_settle(limb: Limb, flag: Flag) -> bool:
    """Whether to offer confirming as a flag's remedy."""
    is_about_one = flag.code in CLEARED_BY_CONFIRMING and flag.subject in to_confirm(limb.level)
    return is_about_one and not all_palpated(limb)


def doubt_mm(limb: Limb, name: str) -> float:
    """The expected error of a landmark, given any confirmation. Any other place has the datum's."""
    name = name if name in limb.landmarks else limb.level.datum
    sd_mm = limb.landmarks[name].sd_mm
    if name in confirmed(limb):  # a hand says little of how deep a landmark lies
        return min(sd_mm, float(np.hypot(CONFIRMED_MM.value, limb.level.depth_mm(name) / 2)))
    return sd_mm


def covariance_of(limb: Limb, name: str) -> Array:
    """(3, 3): of a landmark's error in the limb's frame, given any confirmation."""
    found, sd_mm = limb.landmarks[name], doubt_mm(limb, name)
    return found.covariance if sd_mm == found.sd_mm else sd_mm**2 * np.eye(3) / 3


def source_of(limb: Limb, name: str) -> str:
    """How a landmark is known, in a word."""
    source = limb.landmarks[name].source
    return "confirmed" if source != "marked" and name in confirmed(limb) else source


def statement(limb: Limb) -> str:
    """What a prosthetist says by confirming."""
    names = to_confirm(limb.level)
    if limb.from_measures:
        return f"I have palpated the patient, and found {_by_tape(limb, names)}."
    return f"I have palpated {named(names)}, and they are where the picture shows them."


def _by_tape(limb: Limb, landmarks: Iterable[str]) -> str:
    """Where these landmarks are, as a tape can check it on a limb that has no scan to compare with."""
    datum = limb.level.datum
    below = {name: round(limb.local(datum)[2] - limb.local(name)[2]) for name in landmarks if name != datum}
    places = [
        f"the {spoken(name)} {abs(mm)} mm {'above' if mm < 0 else 'below'}" for name, mm in below.items()
    ]
    return (
        f"{listed(places)} the {spoken(datum)}" if places else f"the {spoken(datum)} where the measures start"
    )


def described(limb: Limb) -> str:
    """The confirmation that stands, for a report. It is empty if there is none."""
    names, confirmation = confirmed(limb), limb.record and limb.record.confirmation
    return f"Palpated and confirmed on {confirmation.date}: {named(names)}" if names and confirmation else ""


def named(landmarks: Iterable[str]) -> str:
    """Some landmarks, as they stand in a sentence."""
    return f"the {listed([spoken(name) for name in landmarks])}"


def unconfirmed_alert(limb: Limb, landmarks: Iterable[str], message: str, source: str) -> Iterator[Flag]:
    """An alert that stands until each of these landmarks is marked or confirmed.

    `message` says what could go wrong, and `source` is a `Figure`'s citation.
    """
    if names := [name for name in landmarks if not is_palpated(limb, name)]:
        it, place = ("them", "they are") if len(names) > 1 else ("it", "it is")
        advice = f"Palpate {named(names)}. Mark {it}, or confirm the landmarks if {place} where shown."
        if limb.from_measures:
            advice = (
                f"The measures put {_by_tape(limb, names)}. Check that on the patient, and confirm the "
                f"landmarks, or mark {it} where you find {it}."
            )
        worst_mm = max(doubt_mm(limb, name) for name in names)
        yield Flag("landmark_unconfirmed", "alert", names[0], message, advice, source, worst_mm)


def lapsed_flags(limb: Limb) -> Iterator[Flag]:
    """Says why an alert may have come back."""
    confirmation = limb.record and limb.record.confirmation
    given = [name for name in limb.landmarks if confirmation and name in confirmation.positions]
    if names := [name for name in given if not is_palpated(limb, name)]:
        message = f"The confirmation of {named(names)} has lapsed, because a later change moved the fit."
        advice = "Compare the landmarks with the limb, and confirm them again."
        yield Flag("confirmation_lapsed", "warning", names[0], message, advice, LAPSES_MM.citation)
