"""The first page, which stands alone: whose limb it is, the pictures, the flags and a place to sign."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from reportlab.platypus import Flowable, KeepInFrame, PageBreak, Spacer

from socketassist.core import confirmation
from socketassist.core.display_units import DisplayUnits
from socketassist.core.flags import Flag
from socketassist.core.limb import Limb
from socketassist.core.patient import SKIN_LABELS
from socketassist.fitting.tape_checks import from_measures_words
from socketassist.output.letterhead import Letterhead
from socketassist.output.pdf import figures, tables
from socketassist.output.pdf.document import WIDTH, masthead, page_height
from socketassist.output.pdf.text import HEADING, STRONG, heading, paragraph


def patient_line(limb: Limb, patient_id: str = "", section: str = "") -> str:
    """The name, with whatever tells two of that name apart. A long one is given whole under `section`."""
    age = "" if limb.patient.age_years is None else f"{limb.patient.age_years:g} years"
    return ", ".join(filter(None, (tables.shortened(limb.patient.name.strip(), section), patient_id, age)))


def facts(limb: Limb, units: DisplayUnits, *more: tuple[str, str], patient_id: str = "") -> Flowable:
    """The patient, the limb, any more (label, text) rows, and the date."""
    classes = "".join(f", {kind}" for kind in limb.level.classes(limb).values())
    size = f"{units.text(limb.measures['length_mm'])} long, {limb.measures['volume_ml']:.0f} ml"
    about = f"{limb.side.capitalize()} {limb.level.name}, {size}{classes}"
    weight = units.text(limb.patient.weight_kg, "kg") if limb.patient.weight_kg else ""
    who = patient_line(limb, patient_id, tables.NOTES) or "not given"
    rows = [("Patient", ", ".join(filter(None, (who, weight))))]
    rows += [
        (
            "Limb",
            about
            + f", {from_measures_words(limb)}" * limb.from_measures
            + " (synthetic)" * limb.scan.synthetic,
        ),
        *([("Tissue", limb.patient.tissue.capitalize())] if limb.patient.tissue else []),
        *([("Skin", SKIN_LABELS[limb.patient.skin])] if limb.patient.skin else []),
        *([("Landmarks", confirmed)] if (confirmed := confirmation.described(limb)) else []),
        *more,
        ("Date", date.today().isoformat()),
    ]
    return tables.table((), rows, (0.14, 0.86), WIDTH)


def liner(liner_mm: float) -> tuple[str, str]:
    """The row of `facts` for the liner."""
    allowed = f"{liner_mm:g} mm allowed, over the limb's surface"
    return (
        "Liner or sock",
        allowed if liner_mm else "0 mm: none allowed beyond what the limb was scanned or measured in",
    )


def first_page(
    title: str,
    body: Sequence[Flowable],
    flags: Sequence[Flag],
    letterhead: Letterhead,
    notes: Mapping[str, str] | None = None,
    verdict: str = "",
) -> Iterator[Flowable]:
    """With the alerts and the warnings, under a `verdict` if there is one. For the rest, `for_information`.

    Flags that don't fit are listed briefly, and follow in full. Every alert is on the page.
    """
    flags = [flag for flag in flags if flag.severity != "info"]
    top, sign = (
        [masthead(title, letterhead), *body, paragraph("To act on", HEADING)],
        figures.signature(WIDTH),
    )
    top += [paragraph(verdict, STRONG)] * bool(verdict)
    room = page_height(letterhead) - sign.height - 4
    left = room - sum(map(_height, top))
    nothing = "Nothing: there is no alert and no warning."
    shown = [tables.flags(flags, WIDTH, letterhead.units, notes) if flags else paragraph(nothing)]
    if overflows := _height(shown[0]) > left:
        for count in range(len(flags), max(sum(flag.severity == "alert" for flag in flags), 1) - 1, -1):
            more = f"{len(flags) - count} more flags follow" if count < len(flags) else "The advice follows"
            shown = [
                tables.flags(flags[:count], WIDTH, letterhead.units, notes, brief=True),
                paragraph(f"{more} on the next page.", STRONG),
            ]
            if sum(map(_height, shown)) <= left:
                break
    gap = max(left - sum(map(_height, shown)), 0)
    yield from (KeepInFrame(WIDTH, room, [*top, *shown, Spacer(0, gap)], mode="shrink"), sign, PageBreak())
    if overflows:
        yield from (
            paragraph("All alerts and warnings", HEADING),
            tables.flags(flags, WIDTH, letterhead.units, notes),
        )


def for_information(
    flags: Sequence[Flag], units: DisplayUnits, notes: Mapping[str, str] | None = None
) -> Iterator[Flowable]:
    """The flags that need no action."""
    if minor := [flag for flag in flags if flag.severity == "info"]:
        yield from (*heading("For information"), tables.flags(minor, WIDTH, units, notes))


def _height(part: Flowable) -> float:
    return float(part.wrap(WIDTH, 10_000)[1] + part.getSpaceBefore() + part.getSpaceAfter())


def long_texts(limb: Limb, texts: Mapping[str, str]) -> Iterator[Flowable]:
    """The Notes section: these texts by their titles, and a name that was too long for page one."""
    if not tables.is_short(limb.patient.name.strip()):
        texts = {"Patient": limb.patient.name, **texts}
    if texts:
        yield from heading(tables.NOTES)
    for about, text in texts.items():
        yield from (paragraph(about, STRONG), paragraph(text), Spacer(0, 4))
