"""The report's tables."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.platypus import Flowable, Table

from socketassist.core.confirmation import doubt_mm, source_of
from socketassist.core.display_units import DisplayUnits
from socketassist.core.flags import Flag
from socketassist.core.level import spoken
from socketassist.core.limb import Limb
from socketassist.core.model_words import member_words
from socketassist.core.restating import flag_advice, flag_message, restated
from socketassist.fitting.checks import UNUSUAL_SDS, usual_span
from socketassist.output.pdf.figures import against_range
from socketassist.output.pdf.text import CELL, RULE, SEVERITY, SMALL, STRONG, paragraph
from socketassist.socket.checks import usual_sizing, without_flare
from socketassist.socket.descriptors import Descriptor
from socketassist.socket.measurement import Review

GIRTH_COLUMNS = {"": "Girth", "_ap": "A-P", "_ml": "M-L"}
CELL_PADDING = 6  # points: ReportLab's own, on the right
NOTES = "Notes"  # the heading of the texts that are too long for the first page
SHORT_TEXT = 160  # characters: two lines of a cell
RANGE_SHARES = (0.28, 0.09, 0.12, 0.13, 0.38)  # of the width: label, value, range, bar and evidence


def table(
    header: Sequence[str],
    rows: Iterable[Sequence[Any]],
    shares: Sequence[float],
    width: float,
    *,
    whole_rows: bool = False,
) -> Flowable:
    """Rows of plain text or flowables, in columns that take these `shares` of the width.

    A header repeats on each page. Without one, a row may break across pages unless `whole_rows` is set.
    """
    widths, split = [share * width for share in shares], not (header or whole_rows)
    cells = [[_cell(cell, room) for cell, room in zip(row, widths, strict=True)] for row in rows]
    style = [
        ("FONT", (0, 0), (-1, -1), CELL.fontName, CELL.fontSize, CELL.leading),
        ("TEXTCOLOR", (0, 0), (-1, -1), CELL.textColor),
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ("LINEBELOW", (0, 0), (-1, -1), 0.3, RULE),
        ("LEFTPADDING", (0, 0), (-1, -1), 0),
        ("TOPPADDING", (0, 0), (-1, -1), 2),
        ("BOTTOMPADDING", (0, 0), (-1, -1), 2),
    ]
    head = [[paragraph(text, STRONG) for text in header]] if header else []
    return Table(head + cells, widths, style=style, repeatRows=len(head), splitInRow=split)


def _cell(content: Any, room: float) -> Any:
    """A table draws plain text that needs no wrapping as it is, several times faster than a paragraph."""
    if not isinstance(content, str):
        return content
    plain = content.isascii() and content.isprintable()
    fits = plain and stringWidth(content, CELL.fontName, CELL.fontSize) < room - CELL_PADDING
    return content if fits else paragraph(content, CELL)


def columns(*stacks: Sequence[Flowable], width: float, shares: Sequence[float] = ()) -> Flowable:
    """Stacks of flowables side by side, with no rules. Without `shares` of the width, they are alike."""
    style = [("VALIGN", (0, 0), (-1, -1), "TOP"), ("LEFTPADDING", (0, 0), (-1, -1), 0)]
    widths = [share * width for share in shares] or [width / len(stacks)] * len(stacks)
    return Table([[list(stack) for stack in stacks]], widths, style=style)


def girths(review: Review, width: float, units: DisplayUnits) -> Flowable:
    """Girths and widths of the limb, by tape and of the socket."""
    taped = any(row.tape_mm or row.tape_ap_mm or row.tape_ml_mm for row in review.girths)
    whose = ("limb", "tape", "socket") if taped else ("limb", "socket")
    titles = {"socket": "mould"} | ({"limb": "original"} if review.layout.template.as_is else {})
    keys = {
        f"{who}{part}_mm": f"{name}, {titles.get(who, who)}"
        for part, name in GIRTH_COLUMNS.items()
        for who in whose
    }
    rows = [
        [units.number(row.below_mm), *(units.number(mm) if (mm := getattr(row, key)) else "" for key in keys)]
        for row in review.girths
    ]
    return table(("Below", *keys.values()), rows, [1 / (len(keys) + 1)] * (len(keys) + 1), width)


def _ranged(
    label: str, value: float, unit: str, usual: tuple[float, float], source: str, width: float
) -> list[Any]:
    digits = 2 if unit in ("", "in") else 1 if max(map(abs, usual)) < 50 else 0
    low, high, shown = (f"{number:z.{digits}f}" for number in (*usual, value))
    bar = against_range(value, usual, RANGE_SHARES[3] * width - 12)
    return [label, f"{shown} {unit}", f"{low} to {high}", bar, paragraph(source, SMALL)]


def flags(
    found: Iterable[Flag],
    width: float,
    units: DisplayUnits,
    notes: Mapping[str, str] | None = None,
    *,
    brief: bool = False,
) -> Flowable:
    """`brief` leaves out the advice. The evidence is under Sources."""

    def row(flag: Flag) -> list[Any]:
        note = (notes or {}).get(flag.key)
        acknowledged = "" if note is None else "Acknowledged."
        if note and note.strip() and not brief:
            acknowledged = f"Acknowledged: {shortened(note, NOTES)}"
        coloured = ParagraphStyle("severity", STRONG, textColor=SEVERITY[flag.severity])
        severity = paragraph(flag.severity.capitalize(), coloured)
        if brief:
            return [severity, f"{flag_message(flag, units)} {acknowledged}"]
        lines = [paragraph(f"{flag_message(flag, units)} {flag_advice(flag, units)}", CELL)]
        return [severity, lines + [paragraph(acknowledged, STRONG)] * bool(acknowledged)]

    return table((), map(row, found), (0.09, 0.91), width, whole_rows=True)


def shortened(text: str, section: str = "") -> str:
    """For a place with no room for a long text. `section` is the heading under which it is given whole.

    It ends with a sentence if that keeps half of what fits, and otherwise with a word. Only a text with no
    space to break at, such as one in Chinese, is cut between two characters.
    """
    line = " ".join(text.split())
    if is_short(text) or is_short(line):
        return text if is_short(text) else line
    start = line[: SHORT_TEXT + 1]
    if (end := max(map(start.rfind, (". ", "! ", "? "))) + 1) >= SHORT_TEXT // 2:
        kept = f"{start[:end]} …"
    else:
        kept = (start.rpartition(" ")[0].rstrip(",;:") or start[:-1]) + "…"
    return kept + f" (in full under {section})" * bool(section)


def is_short(text: str) -> bool:
    """Whether the text fits a cell of the first page."""
    return len(text) <= SHORT_TEXT and text.count("\n") < 3


def descriptors(review: Review, width: float) -> Flowable:
    """Each descriptor of the socket, against what its regression expects."""

    def row(name: str, found: Descriptor) -> list[Any]:
        predictor = review.limb.level.predictors[name]
        values = (f"{value:,.0f}" for value in (found.limb, found.socket, found.expected))
        return [
            f"{predictor.label}, {predictor.unit}{' *' * found.extrapolated}",
            *values,
            "{:,.0f} to {:,.0f}".format(*found.interval),
            against_range(found.socket, found.interval, 0.13 * width - 12),
            f"{predictor.predicted_r2:.2f}",
            f"{predictor.mape_percent:g}"
            + (" ({:g} to {:g})".format(*predictor.mape_interval) if predictor.mape_interval else ""),
        ]

    header = (
        "Descriptor",
        "Limb",
        "Socket",
        "Expected",
        "95 % interval",
        "",
        "Pred. R²",
        "Error, % (95 % CI)",
    )
    rows = [row(*item) for item in review.descriptors.items()]
    return table(header, rows, (0.2, 0.09, 0.09, 0.1, 0.17, 0.13, 0.07, 0.15), width)


def zones(review: Review, labels: Mapping[str, str], edited: Iterable[str], width: float) -> Flowable:
    """Each zone's depth and each sizing, against its usual range."""
    rows = []
    for name, zone in review.layout.template.zones.items():
        label = f"{labels[f'zone:{name}']}. {review.label(name)}{' (edited)' if name in edited else ''}"
        rows.append(_ranged(label, review.zones[name], "mm", zone.usual_mm, zone.citation, width))
    for name, sizing in review.layout.template.sizing.items():
        usual = usual_sizing(sizing.change_percent, sizing.sd)
        rows.append(
            _ranged(
                sizing.label + without_flare(review, name),
                review.sizing[name],
                "%",
                usual,
                sizing.citation,
                width,
            )
        )
    return table(("Zone or sizing", "Measured", "Usual range", "", "Evidence"), rows, RANGE_SHARES, width)


def measures(limb: Limb, width: float, units: DisplayUnits) -> Flowable:
    """The limb's measures, against the population's."""
    rows = []
    for key, usual in limb.level.measures.items():
        value, low, high = (
            units.value(each, usual.unit) for each in (limb.measures[key], *usual_span(usual))
        )
        rows.append(_ranged(usual.label, value, units.unit(usual.unit), (low, high), usual.citation, width))
    header = ("Measure", "This limb", f"Mean ± {UNUSUAL_SDS.value:g} SD", "", "Evidence")
    return table(header, rows, RANGE_SHARES, width)


def landmarks(limb: Limb, labels: Mapping[str, str], width: float) -> Flowable:
    """Each landmark's source, expected error and height."""
    datum = limb.local(limb.level.datum)[2]
    rows = [
        [
            f"{labels[name]}. {spoken(name).capitalize()}",
            source_of(limb, name),
            f"{doubt_mm(limb, name):.0f} mm",
            f"{datum - limb.local(name)[2]:z.0f} mm",
        ]
        for name in limb.landmarks
    ]
    header = ("Landmark", "Source", "Expected error (RMS)", f"Below the {spoken(limb.level.datum)}")
    return table(header, rows, (0.29, 0.17, 0.23, 0.31), width)


def similar(limb: Limb, width: float, units: DisplayUnits) -> Flowable:
    """The model's members that are most like this limb."""
    shown = list(limb.level.measures.items())[:2]
    rows = [
        [
            f"{member_words(other.id)} ({other.source})",
            f"{other.distance:.1f} mm",
            *(restated(m.shown(other.measures[key]), units) for key, m in shown),
        ]
        for other in limb.similar
    ]
    header = ("Limb", "Skin distance (RMS)", *(usual.label for _, usual in shown))
    return table(header, rows, (0.25, 0.19, 0.28, 0.28)[: len(header)], width)


def given_measures(limb: Limb, width: float, units: DisplayUnits) -> Flowable:
    """For a limb with no scan: what it was made from, and how sure it is."""
    readings, fit = limb.tape.readings if limb.tape else (), limb.fit
    labels = {each.name: each.label for each in limb.level.tape_measures}
    given = "; ".join(f"{labels.get(r.measure, r.label)}: {r.mm:g} mm" for r in readings)
    rows = [
        ("Given", restated(given, units)),
        (
            "The shape",
            f"The likeliest of a synthetic population, corrected by {fit.model_rms_mm:.1f} mm RMS to give "
            f"those measures. Expect it to be about {fit.rms_mm:.1f} mm RMS from the patient's skin.",
        ),
        (
            "The posture",
            ("" if fit.flexion_deg is None else f"Taken as flexed {fit.flexion_deg:z.0f}°. ")
            + f"The measures start at the level of the {spoken(limb.level.datum)}, as it was palpated and "
            f"marked. That level is known to about {fit.height_sd_mm:.0f} mm.",
        ),
    ]
    return table((), rows, (0.14, 0.86), width)


def scan_quality(limb: Limb, width: float) -> Flowable:
    """What was done to the scan, and how sure the fit is."""
    scan, fit = limb.scan, limb.fit
    how = {"given": "as given", "file": "as the file states", "inferred": "inferred from the limb's size"}
    smoothing = f"smoothed over {scan.smoothing_mm:.1f} mm" if scan.smoothing_mm else "not smoothed"
    rows = [
        (
            "Units",
            f"{scan.units}, {how[scan.units_source]}"
            + f", times {scan.tape_scale:.3g} to agree with the tape" * (scan.tape_scale != 1),
        ),
        (
            "Removed",
            f"{scan.removed_pieces} other piece{'s' * (scan.removed_pieces != 1)} "
            f"({scan.removed_area_mm2 / 100:.0f} cm²), "
            f"{scan.removed_faces} duplicate or empty faces",
        ),
        ("Filled", f"{scan.filled_area_mm2 / 100:.1f} cm² ({scan.filled_percent:.1f} % of the skin)"),
        (
            "Noise",
            f"{scan.noise_mm:.2f} mm, {smoothing}; the charted limb is {fit.rms_mm:.2f} mm RMS from the scan",
        ),
        (
            f"The {limb.level.joint}",
            ("" if fit.flexion_deg is None else f"flexed about {fit.flexion_deg:z.0f}°; ")
            + f"level known to {fit.height_sd_mm:.0f} mm and facing to {fit.rotation_sd_deg:.0f}° (SD)",
        ),
    ]
    return table((), rows, (0.14, 0.86), width)
