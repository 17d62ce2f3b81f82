"""The fit report of a design: what to act on first, then the socket, the limb, and the statistics last."""

from collections.abc import Iterator

from reportlab.platypus import Flowable

from socketassist.case.case import Case
from socketassist.case.manufacture import Manufacture
from socketassist.core.display_units import DisplayUnits
from socketassist.core.level import spoken
from socketassist.core.model_words import model_words
from socketassist.core.restating import flag_message, restated
from socketassist.design.proposal import Design
from socketassist.fabrication.specification import Specification
from socketassist.formats.names import style_title
from socketassist.output.as_made import edit_lines, stage_line
from socketassist.output.letterhead import Letterhead
from socketassist.output.pdf import fabrication, front, history, load, strength, tables
from socketassist.output.pdf import sections as parts
from socketassist.output.pdf.document import WIDTH, pdf_bytes
from socketassist.output.pdf.text import CELL, HEADING, heading, paragraph
from socketassist.output.pictures import sections, shells

TITLE, ALL_EDITS = "Socket fit report", "All edits"
MAX_EDITS_IN_FRONT = 8  # more would crowd the flags off the first page


def report_bytes(built: Manufacture, letterhead: Letterhead) -> bytes:
    """The PDF of a design."""
    return pdf_bytes(TITLE, _story(built, letterhead), letterhead)


def _story(built: Manufacture, letterhead: Letterhead) -> Iterator[Flowable]:
    case, design, review = built.case, built.case.design, built.case.design.review
    edits = list(edit_lines(design, letterhead.units))
    yield from front.first_page(
        TITLE,
        list(_summary(built, edits, letterhead.units)),
        built.flags,
        letterhead,
        case.acknowledged,
        _verdict(built),
    )
    yield from parts.rectification(review, design.edits.depths)
    yield from parts.girths(review, letterhead.units)
    if len(edits) > MAX_EDITS_IN_FRONT or not all(map(tables.is_short, edits)):
        yield from (*heading(ALL_EDITS, 60), *(paragraph(line, CELL) for line in edits))
    yield from history.versions(case, letterhead.units)
    if built.load:
        yield from load.estimate(built.load, letterhead.units)
    if built.shell and built.strength:
        yield from strength.estimate(built.shell, built.strength, letterhead.units)
    yield from fabrication.details(built)
    yield from parts.cuts(design.limb, sections.bodies(review))
    yield from parts.tissue(review)
    yield from parts.anatomy(design.limb, letterhead.units)
    yield from front.long_texts(design.limb, _notes(built, letterhead.units))
    yield from front.for_information(built.flags, letterhead.units, case.acknowledged)
    yield from _style(design, letterhead.units)
    yield from parts.descriptors(review)
    yield from _similar(design, letterhead.units)
    yield from parts.sources(review, built.flags)


def _summary(built: Manufacture, edits: list[str], units: DisplayUnits) -> Iterator[Flowable]:
    case, design = built.case, built.case.design
    stage = stage_line(Specification(design, case.fabrication))
    rows = [("Socket", f"{stage}. {_socket_line(case)}"), ("Interface", design.interface_words)]
    yield front.facts(
        design.limb,
        units,
        *rows,
        *[("Note", tables.shortened(case.note, tables.NOTES))] * bool(case.note.strip()),
        patient_id=case.record.patient_id,
    )
    views = shells.shell_views(built.shell, parts.VIEW_PIXELS) if built.shell else {}
    yield from parts.socket_views(design.review, views)
    shown = [tables.shortened(line, ALL_EDITS) for line in edits[:MAX_EDITS_IN_FRONT]]
    shown += [f"And {len(edits) - len(shown)} more: see {ALL_EDITS}."] * (len(edits) > len(shown))
    lines = [paragraph(line, CELL) for line in shown or ["None: this is the first proposal."]]
    yield tables.columns(
        [paragraph("Edits", HEADING), *lines],
        [paragraph("Fabrication", HEADING), *(paragraph(line, CELL) for line in fabrication.summary(built))],
        width=WIDTH,
    )


def _socket_line(case: Case) -> str:
    design, advice = case.design, case.design.plan.precedent
    words = [design.template.title, "as learned from the clinic's library" * bool(advice and advice.used)]
    words += [f"{spoken(design.suspension)} suspension"] if design.suspension else []
    words += [f"version {case.number}" + " (accepted)" * case.accepted, f"code {case.code}"]
    return ", ".join(filter(None, words))


def _verdict(built: Manufacture) -> str:
    if not built.open_alerts:
        return "" if built.shell else "There is no shell to print. Only the mould's files are written."
    return "Don't make this socket yet. Its files for printers and carvers are held back by an alert."


def _notes(built: Manufacture, units: DisplayUnits) -> dict[str, str]:
    case = built.case
    notes = {"Note on the case": case.note} if case.note.strip() else {}
    return notes | {
        f"On the flag: {flag_message(flag, units)}": note
        for flag in built.flags
        if not tables.is_short(note := case.acknowledged.get(flag.key, ""))
    }


def _style(design: Design, units: DisplayUnits) -> Iterator[Flowable]:
    advice, library, level = design.recommendation, design.plan.precedent, design.limb.level.name
    yield from heading(f"Recommended style: {style_title(level, advice.template)}", 80)
    leaning = " and ".join(
        f"{share:.0%} {style_title(level, name)}" for name, share in advice.leaning.items()
    )
    lines = [f"This limb leans {leaning}."] * (len(advice.leaning) > 1)
    if advice.template != design.template.name:
        lines.append("This design uses the template that was asked for, or that its suspension needs.")
    lines += [*(restated(reason, units) for reason in advice.reasons), *([library.reason] if library else ())]
    yield from (paragraph(line, CELL) for line in lines)


def _similar(design: Design, units: DisplayUnits) -> Iterator[Flowable]:
    limb, library = design.limb, design.plan.precedent
    yield from heading(
        f"Among the {'synthetic ' * limb.synthetic_model}limbs of {model_words(limb.model)}", 90
    )
    yield from (
        paragraph(f"{mode.words} (mode {mode.mode}, {mode.variance_percent:.0f} % of the variance).", CELL)
        for mode in limb.modes
    )
    if not library or not library.similar:
        yield from (*heading("Most similar limbs", 130), tables.similar(limb, WIDTH, units))
        return
    yield from heading(f"Most similar limbs in the {'synthetic ' * library.synthetic}clinic's library", 130)
    rows = [
        (
            tables.shortened(past.id),
            f"{past.distance:.1f} mm",
            units.text(past.measures["length_mm"]),
            tables.shortened(style_title(limb.level.name, past.style)),
            "" if past.comfort is None else f"{past.comfort:g} of 10",
        )
        for past in library.similar
    ]
    header = ("Case", "Skin distance (RMS)", "Length", "Style", "Comfort")
    yield tables.table(header, rows, (0.3, 0.2, 0.15, 0.2, 0.15), WIDTH)
