"""The fit report of a design."""

from collections.abc import Iterator, Mapping
from datetime import date
from itertools import chain
from string import ascii_uppercase

from reportlab.platypus import CondPageBreak, Flowable, Spacer

from socketassist.design.proposal import Design
from socketassist.report import figures, tables
from socketassist.report.document import WIDTH, pdf_bytes
from socketassist.report.text import HEADING, SMALL, TITLE, paragraph
from socketassist.views import pictures

VIEW_PIXELS = (330, 500)


def report_bytes(design: Design) -> bytes:
    labels = dict(zip(design.limb.landmarks, ascii_uppercase, strict=False))
    labels |= {f"zone:{name}": str(number) for number, name in enumerate(design.template.zones, 1)}
    story = chain(_summary(design), _rectification(design, labels), _limb(design, labels))
    return pdf_bytes("Socket fit report", story)


def _summary(design: Design) -> Iterator[Flowable]:
    limb, advice = design.limb, design.recommendation
    yield paragraph("Socket fit report", TITLE)
    liner = (
        f"{design.liner_mm:g} mm allowed, over the scanned surface"
        if design.liner_mm
        else "0 mm: none allowed beyond what is in the scan"
    )
    facts = [
        ("Patient", limb.patient.name.strip() or "not given"),
        (
            "Limb",
            f"{limb.side.capitalize()} {limb.level.name}, {limb.measures['length_mm']:.0f} mm long, "
            f"{limb.measures['volume_ml']:.0f} ml",
        ),
        ("Socket", design.template.title + (", edited" if design.edits else "")),
        ("Liner or sock", liner),
        ("Date", date.today().isoformat()),
    ]
    yield tables.table((), facts, (0.14, 0.86), WIDTH)
    yield Spacer(0, 6)
    views = {
        name: pictures.socket_view(design.review, angle, VIEW_PIXELS)
        for name, angle in pictures.VIEWS.items()
    }
    yield figures.views(views, {}, WIDTH)
    yield figures.colour_scale(WIDTH)
    yield paragraph("Flags", HEADING)
    yield (
        tables.flags(design.flags, WIDTH)
        if design.flags
        else paragraph("None: nothing that was checked is out of range.")
    )
    yield paragraph(f"Recommended style: {advice.template.upper()}", HEADING)
    leaning = " and ".join(f"{share:.0%} {name.upper()}" for name, share in advice.leaning.items())
    used = (
        ""
        if advice.template == design.template.name
        else " This design uses the template that was asked for instead."
    )
    yield paragraph(f"Styles form a continuum, on which this limb leans {leaning}.{used}")
    yield Spacer(0, 3)
    yield from map(paragraph, advice.reasons)


def _rectification(design: Design, labels: Mapping[str, str]) -> Iterator[Flowable]:
    yield CondPageBreak(620)
    yield paragraph("Rectification map", HEADING)
    sides = ["Lateral", "Anterior", "Medial"][:: -1 if design.limb.side == "left" else 1]
    yield figures.unwrapped(
        pictures.depth_map(design.review), labels, ["Posterior", *sides, "Posterior"], WIDTH, 290
    )
    yield figures.colour_scale(WIDTH)
    yield paragraph(
        "The socket unwrapped, with its distal end at the bottom. The line is the trimline "
        f"({design.template.trimline.citation}). Numbers are the zones below; letters are the landmarks, "
        "listed under Limb.",
        SMALL,
    )
    yield paragraph("Zones and sizing", HEADING)
    yield tables.zones(design.review, labels, design.edits.depths, WIDTH)
    yield Spacer(0, 3)
    yield paragraph(
        "Measured on the socket's surface, from the limb plus its liner. A published range runs from "
        "the 10th to the "
        "90th percentile, so one expert socket in five lies outside it; the sizing ranges are derived "
        "from the "
        "published mean and SD. The place and size of every zone are assumed.",
        SMALL,
    )


def _limb(design: Design, labels: Mapping[str, str]) -> Iterator[Flowable]:
    limb = design.limb
    yield CondPageBreak(420)
    yield paragraph("Limb", HEADING)
    views = {name: pictures.limb_view(limb, angle, VIEW_PIXELS) for name, angle in pictures.VIEWS.items()}
    yield figures.views(views, labels, WIDTH)
    kind = "synthetic limbs" if limb.synthetic_model else "scanned limbs"
    yield paragraph(
        f"The bones are estimated from the skin by the model '{limb.model}', made of {kind}. They are "
        "not imaged.",
        SMALL,
    )
    yield Spacer(0, 6)
    yield tables.landmarks(limb, labels, WIDTH)
    for heading, make in (
        ("Measures", tables.measures),
        ("Most similar limbs", tables.similar),
        ("Scan and fit", tables.scan_quality),
    ):
        yield paragraph(heading, HEADING)
        yield make(limb, WIDTH)
