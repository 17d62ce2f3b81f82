"""The fit report of a design."""

from collections.abc import Iterator

from reportlab.platypus import Flowable, Spacer

from socketassist.case.case import Case
from socketassist.case.manufacture import Manufacture
from socketassist.core.level import spoken
from socketassist.design.proposal import Design
from socketassist.output.letterhead import Letterhead
from socketassist.output.pdf import figures, front, tables
from socketassist.output.pdf import sections as parts
from socketassist.output.pdf.document import WIDTH, pdf_bytes
from socketassist.output.pdf.text import CELL, HEADING, SMALL, heading, paragraph
from socketassist.output.pictures import sections
from socketassist.output.pictures import surfaces as pictures

TITLE = "Socket fit report"


def report_bytes(case: Case, made: Manufacture, letterhead: Letterhead) -> bytes:
    """The PDF of a design."""
    return pdf_bytes(TITLE, _story(case, made, letterhead), letterhead)


def _story(case: Case, made: Manufacture, letterhead: Letterhead) -> Iterator[Flowable]:
    design, review = case.design, case.design.review
    yield from front.first_page(TITLE, list(_summary(case)), made.flags, letterhead, case.acknowledged)
    yield from parts.rectification(review, design.edits.depths)
    yield from parts.cuts(design.limb, sections.bodies(review))
    yield from parts.tissue(review)
    yield from parts.anatomy(design.limb)
    yield from _similar(design)
    yield from heading("The prosthetist's edits", 60)
    yield from (
        paragraph(line, CELL)
        for line in list(design.edits.described()) or ["None: this is the first proposal."]
    )
    yield from _fabrication(made)
    notes = {"Note on the case": case.note} if case.note.strip() else {}
    notes |= {
        f"On the flag: {flag.message}": note
        for flag in made.flags
        if not tables.is_short(note := case.acknowledged.get(flag.key, ""))
    }
    yield from front.long_texts(design.limb, notes)
    yield from parts.sources(review, made.flags)


def _summary(case: Case) -> Iterator[Flowable]:
    design, advice, precedent = case.design, case.design.recommendation, case.design.plan.precedent
    style = design.template.title + (
        ", as learned from the clinic's library" if precedent and precedent.used else ""
    )
    rows = [("Socket", style + (", edited" if design.edits else "")), front.liner(design.liner_mm)]
    yield front.facts(design.limb, *rows, *[("Note", tables.shortened(case.note))] * bool(case.note.strip()))
    yield from parts.socket_views(design.review)
    yield paragraph(f"Recommended style: {_named(advice.template)}", HEADING)
    leaning = " and ".join(f"{share:.0%} {_named(name)}" for name, share in advice.leaning.items())
    lines = [f"This limb leans {leaning}."] * (len(advice.leaning) > 1)
    lines += ["This design uses the template that was asked for instead."] * (
        advice.template != design.template.name
    )
    yield from (
        paragraph(line, CELL)
        for line in (*lines, *advice.reasons, *([precedent.reason] if precedent else ()))
    )


def _named(style: str) -> str:
    return style.upper() if len(style) <= 3 else spoken(style).title()


def _similar(design: Design) -> Iterator[Flowable]:
    limb, precedent = design.limb, design.plan.precedent
    yield from heading(
        f"Among the {'synthetic ' * limb.synthetic_model}limbs of the model '{limb.model}'", 90
    )
    yield from (
        paragraph(f"{mode.words} (mode {mode.mode}, {mode.variance_percent:.0f} % of the variance).", CELL)
        for mode in limb.modes
    )
    if not precedent or not precedent.similar:
        yield from (*heading("Most similar limbs", 130), tables.similar(limb, WIDTH))
        return
    yield from heading(f"Most similar limbs in the {'synthetic ' * precedent.synthetic}clinic's library", 260)
    views = {
        str(number): pictures.painted_view(
            pictures.painted_cup(past.socket, past.depth, past.trim, 40), 20, (200, 240), limb.side
        )
        for number, past in enumerate(precedent.similar, 1)
    }
    yield figures.views(views, {}, WIDTH * min(len(views) / 5, 1))
    rows = [
        (
            f"{number}. {tables.shortened(past.id)}",
            f"{past.distance:.1f} mm",
            f"{past.measures['length_mm']:.0f} mm",
            tables.shortened(past.style),
            "" if past.comfort is None else f"{past.comfort:g} of 10",
        )
        for number, past in enumerate(precedent.similar, 1)
    ]
    yield tables.table(
        ("Case", "Skin distance (RMS)", "Length", "Style", "Comfort"),
        rows,
        (0.3, 0.2, 0.15, 0.2, 0.15),
        WIDTH,
    )


def _fabrication(made: Manufacture) -> Iterator[Flowable]:
    yield from heading("Fabrication", 170)
    rows = [(f"No {name}", reason) for name, reason in made.failures.items()]
    if shell := made.shell:
        plan = shell.specification
        openings = [f"a valve port at {plan.valve_angle_deg:g}°"] * bool(plan.valve) + [
            f"{shell.vents} vents"
        ] * bool(shell.vents)
        rows[:0] = [
            (
                "Wall",
                f"{plan.wall_mm:g} mm, and {shell.least_wall_mm:.1f} mm at its thinnest; the brim flares "
                f"by {plan.flare_mm:g} mm",
            ),
            ("Fitting", " and ".join([plan.fitting.title, *openings])),
            (
                "Bench alignment",
                f"{plan.flexion_deg:g}° of flexion and {plan.contracture_deg:g}° for contracture, "
                f"{plan.adduction_deg:g}° of adduction; the fitting {plan.anterior_mm:g} mm forward and "
                f"{plan.lateral_mm:g} mm lateral",
            ),
            (
                "Size",
                "{:.0f} by {:.0f} by {:.0f} mm".format(*shell.size_mm)
                + f", {shell.mass_g:.0f} g if solid at {plan.density_g_ml:g} g/ml",
            ),
            (
                "Build height",
                f"{shell.build_height_mm:.0f} mm from the fitting's face to the inside of the socket",
            ),
            ("Overhang", f"{shell.overhang_mm2 / 100:.0f} cm² may need support in printing"),
            ("Undercut", f"{shell.undercut_mm:.0f} mm narrower than the limb that has to pass it"),
        ]
    yield from (tables.table((), rows, (0.17, 0.83), WIDTH), Spacer(0, 3))
    yield paragraph(
        "No claim of strength is made: there is no standard for sockets alone. Test what you print.", SMALL
    )
