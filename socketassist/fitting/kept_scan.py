"""As much of a scan as fitting it again needs. A scan can show more of a person than their limb."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import cKDTree

from socketassist.core.limb import Limb
from socketassist.core.limb_record import KeptScan
from socketassist.core.scan import Scan, Side
from socketassist.fitting.cleaning import is_dense, working_mesh
from socketassist.fitting.cloud import Cloud
from socketassist.fitting.colour.chart_colours import MAX_SAMPLES, SAMPLES_PER_MM2
from socketassist.geometry.arrays import Array
from socketassist.geometry.grid import grid_mesh
from socketassist.geometry.mesh import Mesh

AROUND_MM = 60.0  # takes in a liner's pin, a hand on the limb and a cast's outer wall
ON_SKIN_MM = 4.0  # a little more than the gaps between the points of a `Cloud`
ABOVE_MM = 90.0  # past the chart's top, for the search that finds the joint
NODE_STRIDE = 6  # of the chart's rings and spokes: about 12 mm, which is close enough for this
SPOT_CHECKS = 4000
STRAY_SHARE = 0.02  # of the scan's area: so little shows nothing of a person, and keeping it changes no fit
# These say what was done to the scan, which only the whole of it may show.
ABOUT_THE_SCAN = ("not_limb_removed", "end_rebuilt")


@dataclass(frozen=True, eq=False)
class SampledScan(Scan):
    """A scan that has the points at which its colour was read, in place of its images."""

    sample_points: Array | None = None  # (n, 3)
    sample_colours: Array | None = None  # (n, 3) uint8

    def colour_samples(self, count: int) -> tuple[Array, Array]:
        """All that were kept, however many are asked for."""
        return np.asarray(self.sample_points, float), np.asarray(self.sample_colours)


def scan_id(vertices: Array) -> str:
    """A digest by which a scan is known again."""
    some = np.ascontiguousarray(vertices[:: len(vertices) // 20_000 + 1], "<f4")
    return hashlib.sha256(some.tobytes()).hexdigest()[:16]


def around_limb(kept: KeptScan, limb: Limb) -> KeptScan:
    """The scan without what lies away from the limb, and no finer than the fit works at.

    A scan of the limb alone loses nothing that the fit uses, so fitting it again gives the same limb.
    """
    if kept.whole:
        return kept
    whole = KeptScan(kept.scan, limb.scan, limb.record.findings if limb.record else ())
    return _near(whole, _nodes_in_reach(limb), AROUND_MM)


def limb_alone(whole: KeptScan, side: Side, skin: Cloud) -> KeptScan:
    """The scan without the rest of the body. `skin` is what the fit took of it, as a right limb."""
    return _near(whole, skin.points * [-1 if side == "left" else 1, 1, 1], ON_SKIN_MM)


def _near(whole: KeptScan, places: Array, within_mm: float) -> KeptScan:
    """The part of a scan near these places, with what the fit found in the whole of it."""
    assert whole.whole
    scan, mm = whole.scan, whole.whole.mm_per_unit
    mesh = Mesh(scan.vertices, scan.faces)
    plain_colour = scan.texture is None and scan.colours is not None and not is_dense(mesh)
    mesh = mesh if plain_colour else working_mesh(mesh)
    nodes = cKDTree(places / mm)

    def is_near(points: Array) -> Array:
        return np.isfinite(nodes.query(points, distance_upper_bound=within_mm / mm)[0])

    cropped = 1 - is_near(mesh.sample(SPOT_CHECKS)).mean() > STRAY_SHARE
    faces = mesh.faces[is_near(mesh.vertices)[mesh.faces].any(1)] if cropped else mesh.faces
    used, faces = np.unique(faces, return_inverse=True) if cropped else (slice(None), faces)
    colours = np.asarray(scan.colours)[used] if plain_colour else None
    part = replace(
        scan, vertices=mesh.vertices[used], faces=faces.reshape(-1, 3), colours=colours, texture=None
    )
    if scan.coloured and not plain_colour:
        area_mm2 = Mesh(scan.vertices, scan.faces).areas.sum() * mm**2
        points, seen = scan.colour_samples(int(min(SAMPLES_PER_MM2 * area_mm2, MAX_SAMPLES)))
        points, seen = (values[is_near(points)] for values in (points, seen)) if cropped else (points, seen)
        coloured = replace(part, colours=seen[cKDTree(points).query(part.vertices)[1]])
        part = SampledScan(**vars(coloured), sample_points=points.astype(np.float32), sample_colours=seen)
    flags = tuple(flag for flag in whole.flags if cropped and flag.code in ABOUT_THE_SCAN)
    return KeptScan(part, whole.whole, flags)


def _nodes_in_reach(limb: Limb) -> Array:
    """(n, 3) over the scan: some of the chart's nodes, and its top ring again further up."""
    nodes, up = limb.chart.points[::-NODE_STRIDE, ::NODE_STRIDE], limb.chart.spine.axes[-1]
    above = [nodes[0] + mm * up for mm in np.linspace(0, ABOVE_MM, 7)]
    reached = limb.frame.to_world(np.vstack([nodes.reshape(-1, 3), *above]))
    if limb.scanned_socket and (base := limb.scanned_socket.base):  # and down a pedestal or a forearm
        return np.vstack([reached, np.linspace(limb.frame.to_world(nodes[-1, 0]), base.origin, 30)])
    return reached


def skin_as_scan(limb: Limb) -> Scan:
    """For a limb whose scan wasn't kept: its charted skin, in the scan's own units and position."""
    rings = int(limb.chart.edge.max())
    skin, colours = limb.frame.place(grid_mesh(limb.chart.points[:rings], open_top=True)), None
    if limb.colours is not None and limb.colours.shape[:2] == limb.chart.radii.shape:
        nodes = limb.colours[:rings].reshape(-1, 3)
        colours = nodes[[*range(len(nodes)), 0]]  # the mesh has one more vertex, at the tip
    vertices = skin.vertices / limb.scan.mm_per_unit
    return Scan(vertices, skin.faces, synthetic=limb.scan.synthetic, colours=colours)
