"""What a library keeps of a limb and its socket.

A case is about 12 kB: its notes, its measures, and its skin and rectification on the shared grid. No scan,
file name or path is kept. The rectification is the socket's body, without the flare and the shelf that every
design gets from its template.
"""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
from scipy import ndimage

from socketassist.case.case import Case
from socketassist.clinic import shared_grid
from socketassist.clinic.history import History, version_to_learn
from socketassist.clinic.notes import Notes
from socketassist.core.limb import Limb
from socketassist.design.depths import depth_field
from socketassist.design.plan import Plan, plan_for
from socketassist.design.proposal import Design
from socketassist.formats.templates import suspension_files, template_files
from socketassist.geometry.arrays import Array, Value, smoothstep
from socketassist.review.existing import is_flat_rim
from socketassist.socket.checks import FLUSH_MM
from socketassist.socket.descriptors import tilted
from socketassist.socket.layout import Layout
from socketassist.socket.measurement import Review, top_of
from socketassist.socket.peaks import LIGHT_SMOOTHING_MM
from socketassist.socket.styles import lay_out
from socketassist.socket.trimline import lowered_to_scan

ZONE_REACH = 1.3  # a clinic's rectification may lie a little outside the template's zone
MARGIN_NODES = 3  # about 15 mm, within which a flare or another relief would pass for a zone's own


@dataclass(frozen=True, eq=False)
class LibraryCase(Value):
    """A stored case's notes and figures. `zones` are depths in mm, and `sizing` changes in per cent."""

    id: str
    level: str
    side: str
    added: str
    notes: Notes
    limb_key: str  # the same for every socket on one scan
    template: str  # the published one that it is compared with
    measures: Mapping[str, float]
    zones: Mapping[str, float]
    sizing: Mapping[str, float]
    descriptors: Mapping[str, list[float]]  # the limb's, the socket's, then those of the tilted limbs
    landmarks: Mapping[str, list[float]]  # each one's ring and spoke on the shared grid
    trimline_found: bool
    history: History | None = None  # only a design or a saved case has one
    doubted: bool = False  # it has an alert, which nobody has acknowledged
    includes_brim: bool = True  # format 1 kept any flare and shelf as part of the depth
    from_measures_mm: float | None = None  # for a limb with no scan: the expected error of its skin

    @property
    def set_aside(self) -> str:
        """Why it isn't learned from or analysed; empty if it is."""
        if self.from_measures_mm:
            return f"its limb is from measures alone, and only known to about {self.from_measures_mm:.0f} mm"
        if self.history and self.history.as_is:
            return "it was opened as it is, so its limb isn't known"
        if self.history and self.history.hurt:
            return "it hurt, and no version has put that right"
        return "it has an open alert" if self.doubted else ""

    def updated(self, later: "LibraryCase") -> "LibraryCase | None":
        """With a later state of this case, and the notes that it lacks. None if that brings nothing new."""
        codes = {each.history.code for each in (self, later) if each.history and each.history.code}
        trusted_before = not self.doubted and self.limb_key == later.limb_key and len(codes) < 2
        doubted = later.doubted and not trusted_before
        if not (later.history and later.history.supersedes(self.history)):
            trusted = self.doubted and not later.doubted and self.limb_key == later.limb_key
            return replace(self, doubted=False) if trusted else None
        notes = self.notes
        if self.history and self.history.version != later.history.version:
            notes = replace(notes, comfort=None)  # that was another socket's
        given = {name: value for name, value in vars(later.notes).items() if value != getattr(Notes(), name)}
        return replace(later, id=self.id, added=self.added, notes=notes.but(**given), doubted=doubted)

    @property
    def person(self) -> str:
        """Without a patient's id, the scan stands for the patient."""
        return self.notes.patient or self.limb_key


@dataclass(frozen=True, eq=False)
class CaseShapes(Value):
    """A case's arrays, on the shared grid, as a right limb."""

    skin: Array  # (rings / 2, spokes / 2, 3)
    depth: Array  # (rings, spokes)
    usual: Array  # (rings, spokes): the depth that the template gives this limb
    trim: Array  # (spokes,): the ring of the trimline
    lift: Array  # (spokes,): how far it lies above the template's, in mm
    places: Array  # (2, rings, spokes): the number, from 1, of the template's nearest carve and relief


@dataclass(frozen=True, eq=False)
class Record(Value):
    """A measured pair, ready to be stored."""

    entry: LibraryCase
    shapes: CaseShapes
    source: str | None = None  # a digest of the files that it came from
    doubts: tuple[str, ...] = ()  # its open alerts
    version_ids: tuple[str, ...] = ()  # the ids under which it may have been stored before

    def trusted(self) -> "Record":
        """To be learned from, whatever its alerts."""
        return replace(self, entry=replace(self.entry, doubted=False))


def style_for(limb: Limb, notes: Notes) -> str:
    """The template that the socket's style names or, failing that, the one recommended for the limb."""
    named = notes.style.replace(" ", "_").replace("-", "_")
    return named if named in template_files(limb.level.name) else limb.level.recommend(limb).template


def planned_depth(layout: Layout, plan: Plan) -> Array:
    """(rings, spokes): the depth that a plan gives, before any edit."""
    return depth_field(layout, {name: target.depth_mm for name, target in plan.targets.items()}, plan.gross)


def measures_of(limb: Limb) -> dict[str, float]:
    """The measures that a design is learned from."""
    return {**limb.measures, "scale": limb.scale}


def notes_for(limb: Limb, notes: Notes) -> Notes:
    """A case's own patient stands in, so that removing them by name finds it."""
    age = limb.patient.age_years if notes.age_years is None else None
    return notes.but(
        patient=notes.patient or limb.patient.name,
        age_years=age,
        synthetic=notes.synthetic or limb.scan.synthetic,
    )


def entry_ids(case: Case) -> tuple[str, ...]:
    """A case's own id, and those of its shapes.

    A lone design has one of those, as version 0.2's cases had.
    """
    return f"case-{case.record.id}", _id(case.versions[0].design.review), _id(case.design.review)


def record_of_case(subject: Case | Design, notes: Notes, source: str | None = None) -> Record:
    """Measure the version to learn from. A case has one entry, under an id that no edit changes."""
    version = version_to_learn(Case.of(subject))
    design, ids = version.design, entry_ids(version)
    own = {"style": notes.style or design.template.name, "comfort": notes.comfort}
    notes = notes_for(design.limb, notes.but(comfort=version.comfort).but(**own))
    record = record_of(design.review, notes, source)
    # A socket that fitted is no less to learn from once its patient has become heavier.
    alerts = tuple(flag for flag in version.open_alerts() if flag.code != "details_changed")
    entry = replace(
        record.entry, id=ids[isinstance(subject, Design)], history=History.of(version), doubted=bool(alerts)
    )
    return Record(entry, record.shapes, source, tuple(flag.message for flag in alerts), ids)


def record_of(review: Review, notes: Notes, source: str | None = None) -> Record:
    """Measure a reviewed socket for the library. `source` is its files' digest."""
    limb, found = review.limb, _has_own_trimline(review)
    held = review.layout.template.suspension  # its grips and its higher walls are no habit of the clinic's
    suspension = held.name if held and held.name in suspension_files(limb.level.name) else None
    layout = lay_out(limb, style_for(limb, notes), review.layout.interface, suspension)
    alerts = tuple(flag.message for flag in limb.flags if flag.severity == "alert")
    # Measured again by a published template, so that every case has the same zones in the same places.
    review = Review.of(layout, review.socket, review.trim, review.body, review.shaping)
    plan = plan_for(layout)
    shared = shared_grid.SharedGrid.of(layout)
    lift = (review.trim - lowered_to_scan(layout, plan.trim)[0]) * layout.base.spacing[0]
    usual = limb.chart.blur(planned_depth(layout, plan) + layout.finish, LIGHT_SMOOTHING_MM)
    # Above its own edge a socket says nothing, so the template takes over there.
    above_mm = (np.arange(len(usual))[:, None] - review.socket.edge) * layout.base.spacing[0]
    unseen = limb.chart.blur(smoothstep(above_mm, 0, shared_grid.FADE_MM), LIGHT_SMOOTHING_MM)
    zones = {name: _zone_depth(review, name) for name in review.zones if name not in review.trimmed}
    shapes = CaseShapes(
        skin=shared.skin,
        depth=shared.field(review.depth + unseen * (usual - review.depth)),
        usual=shared.field(usual),
        trim=shared.curve(review.trim),
        lift=shared_grid.around(lift, shared_grid.SPOKES),
        places=np.stack([_nearest_zone(shared, zones, carves) for carves in (True, False)]),
    )
    entry = LibraryCase(
        id=_id(review),
        level=limb.level.name,
        side=limb.side,
        added=date.today().isoformat(),
        notes=notes,
        limb_key=_digest(limb.chart.radii),
        template=layout.template.name,
        measures=measures_of(limb),
        zones=zones,
        sizing=review.wall_sizing,
        descriptors=_descriptors(review),
        landmarks=shared.landmarks,
        trimline_found=found,
        doubted=bool(alerts),
        includes_brim=False,
        from_measures_mm=limb.fit.rms_mm if limb.from_measures else None,
    )
    return Record(entry, shapes, source, alerts)


def _id(review: Review) -> str:
    return f"case-{_digest(review.limb.chart.radii, review.socket.radii, review.trim)}"


def _zone_depth(review: Review, name: str) -> float:
    """A narrow relief whose landmark is a little out is still a relief, and not the carve beside it."""
    layout, depth = review.layout, review.wall_zones[name]
    if depth <= 0 or layout.template.zones[name].depth_mm >= 0:
        return depth
    reliefs = [other for other, zone in layout.template.zones.items() if zone.depth_mm < 0]
    own = np.argmin([layout.distances[other] for other in reliefs], axis=0) == reliefs.index(name)
    near = own & (layout.distances[name] < ZONE_REACH)
    peaks = [peak.depth_mm for peak in review.peaks if near[peak.node]]
    deepest = min([*peaks, float(review.zoned_depth.take(layout.cores[name]).min())])
    return deepest if deepest < -FLUSH_MM else depth


def with_narrow_reliefs(case: LibraryCase, shapes: CaseShapes) -> LibraryCase:
    """A format 1 case with the reliefs that were stored as the carve beside them, read from its shape."""
    zones, below_brim = dict(case.zones), shared_grid.inside(shapes.trim - MARGIN_NODES)
    for number, name in enumerate(case.zones, 1):
        if zones[name] > 0 and (own := shapes.places[1] == number).any():
            others = ndimage.binary_dilation((shapes.places[1] > 0) & ~own, iterations=MARGIN_NODES)
            deepest = float(shapes.depth[own & below_brim & ~others].min(initial=0))
            zones[name] = deepest if deepest < -FLUSH_MM else zones[name]
    return replace(case, zones=zones)


def _has_own_trimline(review: Review) -> bool:
    """A flat edge is where a scan or an export was cut, and no brim to learn from."""
    flat = is_flat_rim(review.socket.points, review.trim)
    return not flat and (review.origin is None or review.origin.trimline_found)


def _digest(*arrays: Array) -> str:
    return hashlib.sha256(b"".join(np.rint(100 * a).astype("<i4").tobytes() for a in arrays)).hexdigest()[:12]


def _nearest_zone(shared: shared_grid.SharedGrid, zones: Iterable[str], carves: bool) -> Array:
    layout, beyond = shared.layout, np.full((shared_grid.RINGS, shared_grid.SPOKES), ZONE_REACH)
    distances = [
        shared.field(layout.distances[name])
        if (layout.template.zones[name].depth_mm > 0) == carves
        else beyond
        for name in zones
    ]
    return np.argmin([beyond, *distances], axis=0)


def _descriptors(review: Review) -> dict[str, list[float]]:
    layout = review.layout
    if not review.descriptors:
        return {}
    tilts = tilted(review.limb.level, layout.base.points, top_of(layout, review.trim))
    return {
        name: [found.limb, found.socket, *(turned[name] for turned in tilts)]
        for name, found in review.descriptors.items()
    }
