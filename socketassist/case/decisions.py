"""All that was given and decided for a version, in words, so that its history can list every change."""

import hashlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from socketassist.core.confirmation import confirmed
from socketassist.core.interface import CHILD_SWITCHES, Interface
from socketassist.core.level import spoken
from socketassist.core.limb import Limb
from socketassist.core.model_words import model_words
from socketassist.core.patient import SKIN_LABELS
from socketassist.design.controls import PLACING, TRIMLINE_PARTS
from socketassist.design.proposal import Design
from socketassist.fabrication.adapters import TRANSFERRED
from socketassist.fabrication.settings import Fabrication, all_settings, setting_named
from socketassist.formats.names import style_title

DETAILS = {"height_cm": ("Height", "cm"), "age_years": ("Age", "years"), "weight_kg": ("Weight", "kg")}
ASKED = "asked"  # starts a zone's digest, which is the depth that was asked for. Its text is the measured one
NOTICED_MM = 0.5  # about the error of making a socket
USUAL = "usual"  # what a version has of a setting that wasn't chosen
VOLUME_DECISION = "Volume, from the proposal"  # as it is stored
VOLUME_SETTING = "Volume setting"  # as it is shown, since the mould's volume follows the other edits too
VOLUME_LABEL = "Volume against the limb"  # which only follows from the rest, but a revision's reason gives it
STROKES, LINES = "Brush strokes", "Lines drawn as the trimline"
# How the labels start of the inputs that the limb is fitted by.
FIT_INPUTS = (
    "Level",
    "Side",
    "Scan",
    "The scan's",
    "Shape model",
    "Height",
    "Age",
    "Sex",
    "Tape,",
    "Mark of",
)
# Texts that only say that something is there, each with the words for its coming and its going.
STATES = {
    "placed": ("placed", "removed"),
    "given": ("added", "removed"),
    "confirmed": ("confirmed", "no longer confirmed"),
    "the clinic's library": ("now the clinic's library", "now the template alone"),
}


class Decision(NamedTuple):
    """One input or choice. Where `text` can't show every difference, `digest` does."""

    text: str
    unit: str = ""
    digest: str = ""
    absent: str = "none"  # what a version that lacks it has instead


def decisions_of(design: Design, fabrication: Fabrication) -> dict[str, Decision]:
    """Each by its label."""
    return dict([*_given(design.limb), *_style(design), *_edits(design), *_settings(fabrication)])


def differences(before: Mapping[str, Decision], after: Mapping[str, Decision]) -> Iterator[str]:
    """A sentence for each decision that differs."""
    # A patch that comes or goes is one change, with its place and size.
    placing = {
        f"{name}, {words}"
        for name in shapes_in(before) ^ shapes_in(after)
        for words, _, _ in PLACING.values()
    }
    is_new_scan = before.get("Scan") != after.get("Scan")
    every, shapes = {**before, **after}, shapes_in(after)
    is_refitted = any(before.get(name) != after.get(name) for name in every if name.startswith(FIT_INPUTS))
    for label, known in every.items():
        if label in placing or label == VOLUME_LABEL:
            continue
        was, now = (each.get(label, Decision(known.absent)) for each in (before, after))
        is_zone = was.digest.startswith(ASKED) and now.digest.startswith(ASKED)
        has_moved = is_zone and is_new_scan and abs(float(now.text) - float(was.text)) >= NOTICED_MM
        if is_zone and not has_moved and (was.digest == now.digest or was.text == now.text):
            continue  # otherwise it is listed only if it was set anew, and the mould shows that
        if was.text == now.text and is_refitted and _stays_on_skin(label, now, shapes):
            continue  # its coordinates have changed with the fit, and nothing else
        first, last = _words(label, was.text, before), _words(label, now.text, after)
        label = VOLUME_SETTING if label == VOLUME_DECISION else label
        if first != last and (event := _event(was.text, now.text)):
            yield f"{label}: {event}."
        elif first != last:
            unit = was.unit if last == "0.0" else now.unit  # an edit that is taken back has none
            start = first if unit else f"{first} {was.unit}".strip()
            yield f"{label}: {start} to {f'{last} {unit}'.strip()}."
        elif was.digest != now.digest or (was.text != now.text and USUAL not in (was.text, now.text)):
            yield f"{label}: changed."


def shapes_in(decisions: Mapping[str, Decision]) -> set[str]:
    """The labels of the patches, which have an angle, and of the drawn outlines, which have a digest."""
    return {
        label
        for label, each in decisions.items()
        if (each.unit, each.absent) == ("mm", "none")
        and not each.digest.startswith(ASKED)
        and (each.digest or f"{label}, angle" in decisions)
    }


def _stays_on_skin(label: str, decision: Decision, shapes: set[str]) -> bool:
    return label in (STROKES, LINES, *shapes) or decision.text.startswith(TRANSFERRED)


def _event(was: str, now: str) -> str:
    """What happened, where the texts aren't values that read well as "one to the other"."""
    if now.startswith(TRANSFERRED):
        return f"taken from {now.removeprefix(TRANSFERRED)}"
    if was.startswith(TRANSFERRED):
        return f"no longer taken from {was.removeprefix(TRANSFERRED)}"
    return STATES[now][0] if now in STATES else STATES[was][1] if was in STATES else ""


def _words(label: str, text: str, decisions: Mapping[str, Decision]) -> str:
    """A decision's text for a reader. It is stored as a name, which doesn't change between releases."""
    if label == "Template":
        return style_title(decisions["Level"].text, text)
    if label == "Shape model":
        return model_words(text)
    if label == "Suspension":
        return spoken(text)
    if label in (each for each, _ in DETAILS.values()) and text[:1].isdigit():
        return f"{round(float(text), 1):g}"  # one that was typed in pounds or inches has many digits
    setting = next((each for each in all_settings().values() if each.label == label), None)
    if not setting or setting.kind not in ("choice", "switch"):
        return text
    if text == USUAL and isinstance(setting.usual, str):
        text = setting.usual
    return setting.words(text)


def _given(limb: Limb) -> Iterator[tuple[str, Decision]]:
    yield from (("Level", Decision(limb.level.name)), ("Side", Decision(limb.side)))
    yield from (("The scan's units", Decision(limb.scan.units)), ("Shape model", Decision(limb.model)))
    for detail, (label, unit) in DETAILS.items():
        if (value := getattr(limb.patient, detail)) is not None:
            yield label, Decision(f"{value:g}", unit, absent="not given")
    if limb.patient.sex:
        yield "Sex", Decision(limb.patient.sex, absent="not given")
    if limb.patient.skin:
        yield "Skin", Decision(SKIN_LABELS[limb.patient.skin].lower(), absent="sound")
    if limb.patient.tissue:
        yield "Tissue", Decision(limb.patient.tissue, absent="not given")
    if limb.patient.activity:
        yield "Activity", Decision(limb.patient.activity, absent="not given")
    for reading in limb.tape.readings if limb.tape else ():
        yield f"Tape, {reading.label}", Decision(f"{reading.mm:g}", "mm")
    if limb.record:
        yield "Scan", Decision("none" if limb.from_measures else "given", digest=limb.record.scan_id)
        for name, at in limb.record.marks.items():
            yield f"Mark of the {spoken(name)}", Decision("placed", digest=digest(at.tolist()))
    for name in confirmed(limb):
        yield spoken(name).capitalize() + ", by palpation", Decision("confirmed", absent="not confirmed")


def _style(design: Design) -> Iterator[tuple[str, Decision]]:
    template = design.template
    yield "Template", Decision("as it is" if design.as_is else template.name)
    yield "Suspension", Decision(design.suspension or "none")
    yield from _interface(design.interface)
    if design.plan.precedent and design.plan.precedent.used:
        yield "Learned from", Decision("the clinic's library", absent="the template")


def _interface(interface: Interface) -> Iterator[tuple[str, Decision]]:
    yield "Liner", Decision(f"{interface.liner_mm:g}", "mm")
    if liner := interface.liner:
        yield "Interface", Decision(liner.label, digest=digest(liner.model_dump_json()), absent="not stated")
    elif interface.interface:
        yield "Interface", Decision(str(interface.interface), absent="not stated")
    if interface.liner_in_scan:
        yield "Liner is in the scan", Decision("yes", absent="no")
    if interface.socks is not None or interface.own_ply:
        yield "Socks", Decision(str(interface.own_ply), "ply", absent="not stated")
    for name in CHILD_SWITCHES:
        if (chosen := getattr(interface, name)) is not None:
            yield (spoken(name).capitalize(), Decision("yes" if chosen else "no", absent="by age"))
    if interface.child:
        yield "Allowance for a child", Decision(interface.for_child())


def _edits(design: Design) -> Iterator[tuple[str, Decision]]:
    edits = design.edits
    for control in design.controls:
        if control.group == "zones":
            made = control.value if control.measured is None else control.measured
            yield control.label, Decision(f"{made:z.1f}", control.unit, f"{ASKED} {control.value:z.1f}")
        elif control.edited and (control.value or not control.key.startswith("outline.")):
            label = VOLUME_DECISION if control.key == "volume" else control.label
            kind, _, name = control.key.partition(".")
            exact = digest(edits.outlines[name].path) if kind == "outline" else ""
            from_zero = control.group in ("size", "trimline", "trimline_points") and control.key != "shelf"
            absent = "none" if control.group == "patches" else "0.0" if from_zero else "as proposed"
            yield label, Decision(f"{control.value:z.1f}", control.unit, exact, absent)
    if "volume" in design.review.sizing:
        yield VOLUME_LABEL, Decision(f"{design.review.sizing['volume']:z.1f}", "%")
    if edits.strokes:
        yield STROKES, Decision(str(len(edits.strokes)), digest=digest(edits.strokes))
    if lines := [*filter(None, (*edits.earlier_trimlines, edits.drawn_trimline))]:
        yield LINES, Decision(str(len(lines)), digest=digest(lines))
    for move in edits.brim:
        if (move.angle_deg, move.half_width_deg) not in TRIMLINE_PARTS.values():  # which have controls
            yield (
                f"Trimline, at {move.angle_deg:g} degrees",
                Decision(f"{move.up_mm:z.1f}", "mm", absent="0.0"),
            )


def _settings(fabrication: Fabrication) -> Iterator[tuple[str, Decision]]:
    for key, value in fabrication:
        setting = setting_named(key)
        exact = digest(value.model_dump_json()) if hasattr(value, "model_dump_json") else ""
        yield setting.label, Decision(setting.format(value), setting.unit, exact, USUAL)


def digest(value: object) -> str:
    """A short digest of a value as it is printed."""
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]
