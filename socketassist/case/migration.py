"""Opening the cases of formats 1 and 2. All that they need and today's don't is here.

They kept neither scans nor parts. So the charted skin stands in for the scan, with the flags that only the
scan could show, and every version counts as made, since its shell may have been.
"""

import datetime
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from pydantic import BaseModel

from socketassist.case import schema
from socketassist.case.case import Case
from socketassist.case.decisions import decisions_of, digest
from socketassist.case.encoding import Reader, checked_limb, refusing_damage
from socketassist.case.manufacture import manufacture
from socketassist.case.record import CaseRecord
from socketassist.case.version import Acceptance, Content, LimbFacts, Version, VisitEntry, seal_of
from socketassist.case.visits import FittingVisit
from socketassist.core import registry
from socketassist.core.deferred import Deferred
from socketassist.core.flags import SAME_PLACE_MM, Flag
from socketassist.core.interface import CHILD_SWITCHES
from socketassist.core.level import Level
from socketassist.core.limb import Landmark, Limb
from socketassist.core.limb_record import EarlierScan, KeptScan, LimbRecord
from socketassist.core.patient import Patient
from socketassist.design.girth_targets import targets_on_mould
from socketassist.design.proposal import Design
from socketassist.fitting.kept_scan import ABOUT_THE_SCAN, scan_id, skin_as_scan
from socketassist.fitting.limb_flags import flagged
from socketassist.formats.templates import suspension_files
from socketassist.geometry.grid import grid_mesh

OF_TWO_SCANS = ("other_limb", "volume_change", "liner_changed")
# These stand however the skin is fitted again, and the next until it is.
OF_THE_SCAN = (*ABOUT_THE_SCAN, *OF_TWO_SCANS, "scale_from_tape", "already_rectified")
OF_THE_FIT = ("fit_marks", "dots", "outside_population", "model_exclusions")


class _Version(BaseModel):
    """Format 2's version, apart from its design. Format 1 had one, with only the last two of these."""

    number: int = 1
    parent: int | None = None
    date: datetime.date | None = None
    reasons: tuple[str, ...] = ()
    visits: tuple[FittingVisit, ...] = ()
    accepted: bool = False
    limb: int = 0  # its place in `limbs`
    note: str
    acknowledged: dict[str, str]


def migrated(number: int, tree: dict[str, Any]) -> CaseRecord:
    """The record of a case that was stored in the format with this number."""
    if number == 1:
        tree = {"level": tree["level"], "limbs": [tree["limb"]], "versions": [tree | {"limb": 0}], "open": 1}
    level, reader = registry.get_level(str(tree["level"])), Reader()
    stored = sorted(
        ((_Version.model_validate(v), v) for v in tree["versions"]), key=lambda pair: pair[0].number
    )
    tables = {own.number: table for own, table in stored}

    @cache
    def limb_at(place: int) -> Limb:
        first = next(own for own, _ in stored if own.limb == place)
        parent = tables.get(first.parent or 0) if (first.parent or 0) < first.number else None
        earlier = parent and EarlierScan(limb_at(parent["limb"]), float(parent["liner_mm"]), False)
        return _limb(tree["limbs"][place], level, earlier or None)

    def version(own: _Version, table: dict[str, Any]) -> Version:
        def read() -> Content:
            with refusing_damage():
                limb = limb_at(own.limb)
                return _with_girths_on_mould(reader.content_on(limb, _content(table, limb)))

        content = Deferred(read)
        return Version(
            own.number,
            schema.read(Patient, tree["limbs"][own.limb]["patient"]),
            LimbFacts.of(limb_at(own.limb)),
            content,
            Deferred(lambda: decisions_of(content.value.design, content.value.fabrication)),
            own.parent,
            own.date,
            own.reasons,
            own.note,
            visit_log=tuple(
                VisitEntry(number=n, visit=v, written=v.date) for n, v in enumerate(own.visits, 1)
            ),
            seal=seal_of(table["socket"], table["fabrication"]),
            earlier_format=number,
        )

    if len(tables) < len(stored):
        raise ValueError("two versions have one number")
    first_limb = tree["limbs"][stored[0][0].limb]
    record = CaseRecord(
        digest(seal_of(first_limb["chart"]["radii"], first_limb["patient"]["name"])),
        {own.number: version(own, table) for own, table in stored},
        int(tree["open"]),
        tuple(
            Acceptance(version=own.number, date=None, newest=max(tables)) for own, _ in stored if own.accepted
        ),
    )
    for own, _ in stored:
        record = record.having(_acknowledged(Case.of(record).version(own.number), own.acknowledged))
    return record


def _content(table: dict[str, Any], limb: Limb) -> schema.StoredContent:
    """Whether its style was chosen, and its patches pointed at, wasn't kept. Both stay as they are.

    A child's socket had no allowance, and it gains none until that is asked for.
    """
    level = limb.level
    switches = dict.fromkeys(CHILD_SWITCHES, False) if limb.is_child and level.child_allowance else {}
    interface = {"liner_mm": table["liner_mm"], "in_shape": table["template"].get("as_is", False), **switches}
    stored = schema.StoredContent.model_validate(table | {"interface": interface})
    template, edits = stored.template, stored.edits
    held = template.suspension and template.suspension.name
    choice = schema.StoredChoice(
        template=None if template.as_is else template,
        suspension=held if held in suspension_files(level.name) and template.as_is else None,
    )
    picked = edits.but(picked=[f"patch.{name}" for name in edits.patches])
    return stored.model_copy(update={"choice": choice, "edits": picked})


def _with_girths_on_mould(content: Content) -> Content:
    """Typed girths were of the wall without its brim. As the mould's, they still ask for the same socket."""
    design, review = content.design, content.design.review
    girths = targets_on_mould(design.edits.girths, review.layout, review.body, review.socket)
    if girths == design.edits.girths:
        return content
    edits = design.edits.but(girths=girths)
    return replace(
        content, design=Design.of(review.layout, design.plan, edits, review.socket, earlier=design)
    )


def _limb(table: dict[str, Any], level: Level, earlier: EarlierScan | None) -> Limb:
    patient, flags = (
        schema.read(Patient, table["patient"]),
        [schema.read(Flag, flag) for flag in table["flags"]],
    )
    limb = checked_limb(_with_all_landmarks(schema.read(Limb, table, level=level, patient=patient)))
    if earlier and np.array_equal(earlier.limb.chart.spine.centres, limb.chart.spine.centres):
        thicker_mm = next((flag.value or 0.0 for flag in flags if flag.code == "liner_changed"), 0.0)
        between = tuple(flag for flag in flags if flag.code in ("other_limb", "volume_change"))
        earlier = replace(earlier, thicker_mm=thicker_mm, flags=between)
        flags = [flag for flag in flags if flag.code not in OF_TWO_SCANS]
    else:
        earlier = None
    derived = {(flag.code, flag.severity) for flag in flagged(limb).flags}
    flags = [flag for flag in flags if (flag.code, flag.severity) not in derived]
    of_scan = tuple(flag for flag in flags if flag.code in OF_THE_SCAN)
    # An alert of that release stands too, though today's limits may not raise it.
    findings = tuple(f for f in flags if f.code in (*OF_THE_SCAN, *OF_THE_FIT) or f.severity == "alert")
    mm = limb.scan.mm_per_unit
    marks = {name: mark.position / mm for name, mark in limb.landmarks.items() if mark.source == "marked"}
    kept = Deferred(lambda: KeptScan(skin_as_scan(limb), limb.scan, of_scan, repaired=True))
    return flagged(
        replace(limb, record=LimbRecord(kept, scan_id(limb.chart.radii), marks, findings, earlier=earlier))
    )


def _with_all_landmarks(limb: Limb) -> Limb:
    """With any landmark that its level has gained since, read off its estimated bones."""
    level = limb.level
    gained = [spec for spec in level.landmarks if spec.name not in limb.landmarks and not spec.near_joint]
    if not gained or level.anatomy is None:
        return limb
    on_bones = level.anatomy.landmarks(limb.local_bones, limb.scale * level.population().model.size_mm)
    surface, found = grid_mesh(limb.chart.points), dict(limb.landmarks)
    sd_mm = max(mark.sd_mm for mark in found.values())  # no surer than the least sure of the others
    for spec in gained:
        start, outwards = on_bones[spec.name], np.array(spec.outwards)
        on_skin = start + outwards * surface.crossings(start, outwards).max(initial=0)
        found[spec.name] = Landmark(limb.frame.to_world(on_skin), sd_mm, "fitted")
    return replace(limb, landmarks={spec.name: found[spec.name] for spec in level.landmarks})


def _acknowledged(case: Case, notes: Mapping[str, str]) -> Version:
    """Each acknowledgement now holds for the flag that it matched when the case was saved, as that reads."""
    for flag in _flags_for(case, notes):
        if (note := notes.get(_earlier_key(flag))) is not None:
            case = case.acknowledge(flag, note)
    undated = {k: a.model_copy(update={"date": None}) for k, a in case.open_version.acknowledgements.items()}
    return replace(case.open_version, acknowledgements=undated)


def _flags_for(case: Case, notes: Mapping[str, str]) -> Iterator[Flag]:
    """The shell is built only if an alert that was acknowledged may be one of its own."""
    if notes:
        quick = {flag.code for flag in case.flags}
        unseen = any(":alert:" in key and key.partition(":")[0] not in quick for key in notes)
        yield from manufacture(case).flags if unseen else case.flags


def _earlier_key(flag: Flag) -> str:
    place = (f"{mm / SAME_PLACE_MM:z.0f}" for mm in flag.position or ())
    return ":".join((flag.code, flag.subject, flag.severity, f"{flag.value or 0:z.2g}", *place))
