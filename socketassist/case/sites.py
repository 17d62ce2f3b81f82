"""Where on a design a finding lies: in which zone, and over what."""

from dataclasses import dataclass

import numpy as np

from socketassist.case.case import Case
from socketassist.case.visits import Finding, places
from socketassist.core.evidence import Figure
from socketassist.design.place_words import patch_name
from socketassist.design.proposal import Design
from socketassist.geometry.arrays import Array, norm
from socketassist.mechanics.readout import regions
from socketassist.mechanics.sore_places import SorePlace
from socketassist.socket.places import radius_at
from socketassist.socket.surface_checks import THIN_TISSUE_MM

SAME_SITE_MM = Figure(20.0, "assumed", "about how closely a sore place can be pointed to")
SORE_RADIUS_MM = Figure(8.0, "assumed", "about a fingertip")
ON_LANDMARK_MM = 10.0  # about as closely as a landmark is known
IN_ZONE_SHARE = 0.5  # a point belongs to a zone that has more than half of the shaping there


@dataclass(frozen=True, eq=False)
class Site:
    """A finding's place on one design."""

    point: Array  # on the skin, in the limb's frame
    zone: str | None
    patch: str  # the name of the patch that stands in for a zone, where there is none
    names: tuple[str, ...]  # what rules may call it: its zone and landmark, and "bone", "carve" or "flesh"
    place: SorePlace  # its nodes on the chart

    @property
    def key(self) -> str:
        """Of the control that shapes the socket here."""
        return self.zone or f"patch.{self.patch}"

    def is_at(self, other: "Site") -> bool:
        """Whether two findings are about one place."""
        if self.zone or other.zone:
            return self.zone == other.zone
        return bool(norm(self.point - other.point) < SAME_SITE_MM.value)


def site_of(finding: Finding, design: Design) -> Site | None:
    """None for a finding about the whole socket."""
    if not finding.is_local:
        return None
    layout, zones, point = design.review.layout, design.template.zones, point_of(finding, design)
    apart = norm(layout.skin.points - point)
    node = int(apart.argmin())
    shares = {name: share.flat[node] for name, share in layout.shares.items()}
    zone = next((name for name, share in shares.items() if share > IN_ZONE_SHARE), None)
    zone = finding.place if finding.place in zones else zone
    if zones[zone].over_bone if zone else layout.tissue.flat[node] < THIN_TISSUE_MM.value:
        kind = "bone"
    else:
        kind = "carve" if zone and design.zones[zone] > 0 else "flesh"
    patch, names = _patch_name(design, point), tuple(filter(None, (zone, finding.place, kind)))
    near = np.flatnonzero(apart <= apart.min() + SORE_RADIUS_MM.value * min(design.limb.size, 1))
    if not zone:
        return Site(point, zone, patch, names, SorePlace(zone, near, (near,)))
    middle, region = layout.cores[zone], regions(design.review).get(zone)
    peaks: tuple[Array, ...] = (region.middle if region else middle,)
    if finding.place != zone:
        middle, peaks = np.union1d(middle, near), (*peaks, near)
    return Site(point, zone, patch, names, SorePlace(zone, middle, peaks))


def sore_sites(case: Case, design: Design) -> list[Site]:
    """Where on a design any fitting of this version, or of its parent, found a sore place."""
    parent = case.record.versions.get(case.parent or 0)
    visits, known = (*case.visits, *(parent.visits.values() if parent else ())), places(design)
    found = {
        (finding.place, finding.angle_deg, finding.up_mm): finding
        for visit in visits
        for finding in visit.findings
        if finding.is_sore and (not finding.place or finding.place in known)  # another style has other zones
    }
    return [site for finding in found.values() if (site := site_of(finding, design))]


def point_of(finding: Finding, design: Design) -> Array:
    """A local finding's place on the skin, in the limb's frame."""
    layout = design.review.layout
    if finding.place in layout.cores:
        core = layout.skin.points.reshape(-1, 3)[layout.cores[finding.place]]
        return core[norm(core - core.mean(0)).argmin()]
    if finding.place:
        return design.limb.local(finding.place)
    return _on_skin(design, finding.angle_deg or 0, finding.up_mm or 0)


def finding_at(kind: str, position: Array, design: Design) -> Finding:
    """A finding at a point over the scan, in millimetres: for a click on the limb.

    A click on a landmark takes its name.
    """
    apart = {name: float(norm(mark.position - position)) for name, mark in design.limb.landmarks.items()}
    if apart[nearest := min(apart, key=apart.__getitem__)] < ON_LANDMARK_MM:
        return Finding.model_validate({"kind": kind, "place": nearest})
    layout = design.review.layout
    angle, height = layout.skin.place_of(design.limb.frame.to_local(np.asarray(position, float)))
    place = {"angle_deg": round(np.degrees(angle)), "up_mm": round(height - layout.datum_z)}
    return Finding.model_validate({"kind": kind, **place})


def _on_skin(design: Design, angle_deg: float, up_mm: float) -> Array:
    layout = design.review.layout
    height = np.clip(layout.datum_z + up_mm, layout.skin.heights.min(), layout.skin.heights.max())
    return layout.skin.point_at(np.radians([angle_deg]), np.array([height]))[0]


def _patch_name(design: Design, point: Array) -> str:
    """That of a patch which is there already, or else a new one that says where it is."""
    for name, patch in design.edits.patches.items():
        if norm(_on_skin(design, patch.angle_deg, patch.up_mm) - point) < SAME_SITE_MM.value:
            return name
    layout = design.review.layout
    angle, height = layout.skin.place_of(point)
    radius_mm, up_mm = radius_at(layout.skin, point), height - layout.datum_z
    return patch_name(float(angle), radius_mm, float(up_mm), design.limb.level.datum, design.edits.patches)
