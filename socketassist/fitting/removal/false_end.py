"""An end that isn't the limb's own: open, capped by the scanner, on a support, or under a liner's pin.

Each is cut off by a plane, and the end is rebuilt as a dome from the skin just above. Dog-ears and scars
stay, because only a crease that runs round the whole end counts.
"""

from dataclasses import dataclass

import numpy as np

from socketassist.core.errors import FitError
from socketassist.fitting.charting import Charted
from socketassist.fitting.removal.removal import Removal
from socketassist.fitting.removal.table import fit_planes
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, Value, dot, norm, rms, unit, wrap
from socketassist.geometry.chart import Chart
from socketassist.geometry.frames import Frame, perpendicular
from socketassist.geometry.mesh import Mesh
from socketassist.geometry.spine import arc_lengths, interpolate

SPOKE_STRIDE, WALL_RINGS = 4, 16  # the profiles that are looked at, and how far above the chart's cap
PROFILE_MM = 130  # along the skin from the apex, in steps of 1 mm
CHORD_MM, CHORD_PER_NOISE = 3, 5  # a profile's turn is the angle between two chords, longer on a rough scan
BLUR_NODES = 1.5  # round the limb, and along it for each millimetre of noise
LEVEL_MM = 1.5  # most of a crease that a flat thing made lies this close to one plane
CAP_TURN, CAP_SHARE = np.radians(17), 0.75  # a round end turns by 5 to 10 degrees between chords
CAP_SAG = 0.035  # of its radius: a cap is flatter than any dome that has such a crease
# Software closes a hole more truly than flesh is ever flat. On a blunt end that leaves only a slight crease.
TRIED_FACES, TRUE_PLANE_MM, TRUE_PLANE_TILT = 24, 0.05, np.radians(0.4)
SUPPORT_TURN, SUPPORT_SHARE = np.radians(40), 0.6
UMBRELLA_TURN, UMBRELLA_SHARE = np.radians(10), 0.3  # its edge is often flush for part of the way round
UMBRELLA_RADIUS_MM = (16.0, 25.0, 38.0)  # assumed: the least, the usual and the most
UMBRELLA_HEIGHT_MM = 20.0  # assumed: the most
PIN_WIDTH_MM, PIN_LENGTH_MM = 16.0, 12.0  # assumed: no tip of flesh is this narrow for this long
MIN_RADIUS_MM = 12.0  # a smaller hole or cap hides under 2 mm
MAX_TILT = np.radians(40)  # of the cut, from square to the limb
CLEARANCE_MM = 1.0  # between a crease and the cut
REACH = 1.6  # in radii of the limb's end: what is further from its axis is something else in view
BAND_MM, SECTIONS, DOME_RINGS, DOME_SPOKES = 9.0, 7, 16, 64
# A sphere's sections shrink with a curvature of 1. Little skin shows that, so the usual value has a weight.
USUAL_CURVATURE, USUAL_WEIGHT, MIN_CURVATURE = 1.2, 0.02, 0.3
MAX_DEPTH = 0.75  # in radii of the cut: where the wall has hardly begun to close, the length is unknown
# Derived: the dome's worst point, on public and synthetic ends cut short (benchmarks/fused_things.py).
ERROR_MM, ERROR_PER_MM = 0.5, 0.3
END_MISSING = "most of the limb's end is missing, so its length is unknown. Scan the end again, from below."


@dataclass(frozen=True, eq=False)
class Profiles(Value):
    """The end's outline along some spokes, from its apex upwards. NaN beyond the first gap in the scan."""

    points: Array  # (spokes, steps, 3)
    turns: Array  # (spokes, steps): in radians, positive where the outline is convex

    @classmethod
    def of(cls, charted: Charted) -> "Profiles":
        spine, steps = charted.chart.spine, np.arange(PROFILE_MM)
        rings, hits = slice(spine.cap + WALL_RINGS), charted.first_hits
        chord, seen = CHORD_MM + round(CHORD_PER_NOISE * charted.noise_mm), np.isfinite(hits[rings])
        # A light blur that leaves the gaps out, so that roughness isn't taken for a crease.
        sums = grid.blur(
            np.dstack([np.nan_to_num(hits[rings]), seen]), BLUR_NODES * charted.noise_mm, BLUR_NODES
        )
        radii = (sums[..., 0] / np.where(seen, sums[..., 1], np.nan))[:, ::SPOKE_STRIDE]
        origins, rays = (part[rings, ::SPOKE_STRIDE] for part in spine.rays(hits.shape[1]))
        surface = (origins + radii[..., None] * rays).swapaxes(0, 1)
        points = np.full((len(surface), PROFILE_MM, 3), np.nan)
        for spoke, line in enumerate(surface):
            if len(line := line[np.isfinite(line[:, 0])]) > 1:
                along = arc_lengths(line)
                points[spoke, steps < along[-1]] = interpolate(steps[steps < along[-1]], along, line)
        chords = points[:, chord:] - points[:, :-chord]
        outwards = rays[spine.cap, :, None]
        slopes = np.arctan2(chords @ spine.axes[0], dot(chords, outwards))
        turns = wrap(slopes[:, chord:] - slopes[:, :-chord])
        return cls(points, np.nan_to_num(np.pad(turns, ((0, 0), (chord, chord)))))

    def crease(self, strength: Array, least: float, share: float) -> Array | None:
        """(n, 3): each spoke's strongest turn, if enough of them have one of at least this strength."""
        creased = strength.max(1) > least
        if creased.mean() < share:
            return None
        return self.points[creased, strength[creased].argmax(1)]


def false_end(mesh: Mesh, charted: Charted) -> Removal | None:
    """What stands in for the limb's end, with the dome that replaces it."""
    spine, profiles = charted.chart.spine, Profiles.of(charted)
    reach = REACH * float(np.median(charted.chart.radii[spine.cap]))
    upright = Frame.facing(spine.centres[0], spine.fronts[0], spine.axes[0])
    if (over_pin := _above_charted_pin(charted.chart)) is not None:
        reach = REACH * float(np.median(norm(over_pin - over_pin.mean(0))))
    finders = {
        "pin": lambda: _umbrella_edge(mesh, profiles, upright, reach) if over_pin is None else over_pin,
        "open_end": lambda: _hole_edge(charted),
        "support": lambda: _if_level(profiles.crease(-profiles.turns, SUPPORT_TURN, SUPPORT_SHARE)),
        "cap": lambda: _cap_edge(mesh, profiles, upright, charted.noise_mm),
    }
    for kind, find in finders.items():
        if (edge := find()) is not None and (cut := _cut_above(edge, upright)) is not None:
            local = cut.to_local(mesh.vertices)
            # A stand is wider than the limb, but a bent limb's upper part may also pass the plane.
            below = (local[:, 2] < 0) & (norm(local[:, :2]) < reach * (2 if kind == "support" else 1))
            dome = _dome(Mesh(local, mesh.faces), reach)
            depth = float(-dome[..., 2].min())
            hidden = depth - CLEARANCE_MM
            return Removal(
                kind,
                np.all(below[mesh.faces], axis=1),
                cut.place(grid.grid_mesh(dome, open_top=True)),
                ERROR_MM + ERROR_PER_MM * hidden,
                f"The last {depth:.0f} mm were rebuilt from the skin above.",
            )
    return None


def _hole_edge(charted: Charted) -> Array | None:
    """Where each spoke first meets skin, if none does at the apex."""
    seen = np.isfinite(charted.first_hits[: charted.chart.spine.cap + WALL_RINGS])
    if seen[0].mean() > 0.5 or seen.any(0).mean() < CAP_SHARE:
        return None
    spokes = np.flatnonzero(seen.any(0))
    return charted.chart.spine.surface(charted.first_hits)[seen.argmax(0)[spokes], spokes]


def _if_level(edge: Array | None) -> Array | None:
    """The part of a crease that lies in one plane, if that is most of it. Noise is scattered."""
    if edge is None:
        return None
    level = edge
    for _ in range(2):  # the second plane is fitted without the outliers
        centre, normal = fit_planes(level)
        off = np.abs((edge - centre) @ normal)
        level = edge[off <= np.percentile(off, 70)]
    return edge[off < 2 * LEVEL_MM] if np.percentile(off, 70) < LEVEL_MM else None


def _cap_edge(mesh: Mesh, profiles: Profiles, upright: Frame, noise_mm: float) -> Array | None:
    """A sharp convex crease with a nearly flat surface inside it, or else the edge of a true plane."""
    edge = _if_level(profiles.crease(profiles.turns, CAP_TURN, CAP_SHARE))
    if edge is None:
        return _plane_edge(mesh, upright)
    centre, normal = fit_planes(edge)
    radius = float(np.median(norm(edge - centre)))
    inside = profiles.points[norm(profiles.points - centre) < 0.6 * radius]
    flat = len(inside) and rms((inside - centre) @ normal) < CAP_SAG * radius + noise_mm
    return edge if flat else _plane_edge(mesh, upright)


def _plane_edge(mesh: Mesh, upright: Frame) -> Array | None:
    """The outer vertices of a true plane across the end, if it is large enough to hide anything."""
    low = (mesh.vertices - upright.origin) @ upright.proximal < 0
    end = Mesh(mesh.vertices, mesh.faces[low[mesh.faces[:, 0]]])
    normals = unit(end.area_vectors)
    across = end.areas * (np.abs(normals @ upright.proximal) > np.cos(MAX_TILT))
    if across.sum() < np.pi * MIN_RADIUS_MM**2:
        return None
    tried = np.searchsorted(np.cumsum(across), (np.arange(TRIED_FACES) + 0.5) / TRIED_FACES * across.sum())
    levels = normals[tried] @ end.vertices[end.faces[:, 0]].T
    coplanar = np.abs(normals[tried] @ normals.T) > np.cos(TRUE_PLANE_TILT)
    coplanar &= np.abs(levels - levels[np.arange(TRIED_FACES), tried, None]) < TRUE_PLANE_MM
    best = coplanar[(coplanar @ across).argmax()]
    if across[best].sum() < np.pi * MIN_RADIUS_MM**2:
        return None
    centre, normal = fit_planes(end.keep(best).vertices)
    points = mesh.vertices[low & (np.abs((mesh.vertices - centre) @ normal) < CLEARANCE_MM / 2)]
    out = norm(points - points.mean(0))
    return points[out >= np.median(out)]


def _above_charted_pin(chart: Chart) -> Array | None:
    """On a slim limb the fit may run down the pin itself. This is then the ring just above the umbrella."""
    cap, heights = chart.spine.cap, chart.spine.heights()
    wide = np.median(chart.radii[cap:], axis=1) > PIN_WIDTH_MM / 2
    if wide[0] or not wide.any():
        return None
    ring = np.searchsorted(heights, heights[cap + wide.argmax()] + UMBRELLA_HEIGHT_MM)
    return chart.points[min(int(ring), len(heights) - 1)]


def _umbrella_edge(mesh: Mesh, profiles: Profiles, upright: Frame, reach: float) -> Array | None:
    """Round a pin: the crease at the umbrella's edge or, where that is flush, a ring of its usual size."""
    local = upright.to_local(mesh.vertices)
    near = norm(local[:, :2]) < reach / REACH
    if not near.any():
        return None
    tip = local[near][local[near, 2].argmin()]
    shaft = Mesh(local, mesh.faces).slice(2, tip[2] + PIN_LENGTH_MM)[:, 0, :2]
    shaft = shaft[norm(shaft - tip[:2]) < reach]
    if not len(shaft) or np.ptp(shaft, axis=0).max() > PIN_WIDTH_MM:
        return None
    least, usual, most = UMBRELLA_RADIUS_MM
    from_pin = np.nan_to_num(norm(upright.to_local(profiles.points)[..., :2] - shaft.mean(0)))
    hollow = -profiles.turns * ((from_pin > least) & (from_pin < most))
    if (edge := profiles.crease(hollow, UMBRELLA_TURN, UMBRELLA_SHARE)) is not None:
        usual = float(np.median(norm(upright.to_local(edge)[:, :2] - shaft.mean(0))))
    usual = min(usual, 0.8 * reach / REACH)
    ring = profiles.crease((from_pin > usual) * 1.0, 0, CAP_SHARE)
    return ring if edge is None or ring is None else np.vstack([edge, ring])


def _cut_above(edge: Array, upright: Frame) -> Frame | None:
    """The plane just above an edge, as a frame. None if the edge is small or doesn't go round the end."""
    centre, normal = fit_planes(edge)
    normal = normal * np.sign(normal @ upright.proximal)
    if normal @ upright.proximal < np.cos(MAX_TILT) or np.median(norm(edge - centre)) < MIN_RADIUS_MM:
        return None
    above = np.percentile((edge - centre) @ normal, 90) + CLEARANCE_MM
    return Frame.facing(centre + above * normal, perpendicular(normal), normal)


def _dome(mesh: Mesh, reach: float) -> Array:
    """(rings, spokes, 3): the end that would close the mesh below z = 0.

    An ellipsoid's sections have areas that are quadratic in height, and centres in a line. Both are fitted
    just above the cut and carried on downwards, with the cut's own outline. The shape model does worse: its
    ends fall short by twice as much.
    """
    heights = np.linspace(0, BAND_MM, SECTIONS)
    outlines = np.array([_outline(mesh, z, reach) for z in heights])
    centres = outlines.mean(1)
    squares = dot(outlines - centres[:, None], outlines - centres[:, None]).mean(1)
    radius = np.sqrt(squares[0])
    z = heights / radius
    rows = np.vstack([np.column_stack([z**0, z, -(z**2)]) / np.sqrt(SECTIONS), [0, 0, USUAL_WEIGHT]])
    wanted = np.append(squares / squares[0] / np.sqrt(SECTIONS), USUAL_WEIGHT * USUAL_CURVATURE)
    _, slope, curvature = np.linalg.lstsq(rows, wanted)[0]
    curvature = max(curvature, MIN_CURVATURE)
    share = np.sin(np.linspace(0.04, np.pi / 2, DOME_RINGS))  # of the cut's radius
    depths = (np.sqrt(slope**2 + 4 * curvature * (1 - share**2)) - slope) / (2 * curvature)
    if depths[0] > MAX_DEPTH:
        raise FitError(END_MISSING, code="end_missing")
    drift = np.polyfit(heights, centres, 1)[0]
    below = -radius * depths[:, None, None]
    flat = centres[0] + below * drift + share[:, None, None] * (outlines[0] - centres[0])
    return np.concatenate([flat, np.broadcast_to(below, (*flat.shape[:2], 1))], axis=-1)


def _outline(mesh: Mesh, z: float, reach: float) -> Array:
    """(spokes, 2): the mesh's section at this height, at even angles round the middle of its extent."""
    points = mesh.slice(2, z).reshape(-1, 3)[:, :2]
    points = points[norm(points) < reach]
    if len(points) < SECTIONS:
        raise FitError(END_MISSING, code="end_missing")
    centre, angles = (points.min(0) + points.max(0)) / 2, grid.spoke_angles(DOME_SPOKES)
    x, y = (points - centre).T
    radii = np.interp(angles, np.arctan2(-x, -y), np.hypot(x, y), period=2 * np.pi)
    return centre - radii[:, None] * np.column_stack([np.sin(angles), np.cos(angles)])
