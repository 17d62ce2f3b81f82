"""Plumb lines, the stage, the side, the version and a label. They are raised, so the wall stays whole."""

import textwrap
from collections.abc import Iterator, Mapping
from itertools import product

import manifold3d
import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from socketassist.core.flags import Flag
from socketassist.fabrication.bench import middle, true_hand
from socketassist.fabrication.build import Build, Feature, Piece
from socketassist.fabrication.lettering import outlines
from socketassist.fabrication.settings import CHECK
from socketassist.fabrication.solid import Solid, loft
from socketassist.geometry.arrays import Array
from socketassist.geometry.frames import Frame

SIDES = {"anterior": 0, "lateral": 90, "posterior": 180, "medial": 270}
RAISED_MM, ROOTED_MM = 0.6, 0.8  # above the outside, and into it
STEP_MM = 3.0  # between the points at which the outside is probed
FAR_MM = 300.0
MIN_FACING = 0.6  # a cosine: where the outside turns further away, a mark would smear
# A line's section, across and outwards. Its sloping sides let a sleeve seal over it.
RIDGE = np.array([(-1.5, -ROOTED_MM), (-0.35, RAISED_MM), (0.35, RAISED_MM), (1.5, -ROOTED_MM)])
CLEAR_MM = 7.0  # from other features, which takes in a valve's seat
LETTER_MM = (7.0, 5.5, 4.5, 3.5, 2.8)  # the capitals' heights that are tried; smaller ones don't print
LINE_LETTERS = 12
MARGIN_MM = 2.0
TEXT_ANGLES_DEG = (135, 225, 45, 315)  # between the plumb lines
TEXT_HEIGHTS = (0.45, 0.35, 0.55, 0.25, 0.65, 0.15)  # as shares of the part's height
UP = np.array([0, 0, 1.0])


def plumb_lines(build: Build) -> dict[str, Array]:
    """(n, 3) on each side, from the top down: where upright planes through the middle meet the outside."""
    if build.specification.alignment != "plumb_lines":
        return {}
    centre, brim = build.bench.to_local(middle(build.design)), build.wall.outer[build.wall.below_flare]
    lines = {}
    for name, angle_deg in SIDES.items():
        view = _view(build, centre * [1, 1, 0], angle_deg)
        across, height, out = view.to_local(brim).T
        top = height[np.where(out > 0, np.abs(across), np.inf).argmin()] - STEP_MM
        heights = np.arange(top, STEP_MM / 2, -STEP_MM)
        places = np.column_stack([0 * heights, heights])
        depths = _depths(build.body, view, places)
        if runs := _runs(np.isfinite(depths)):
            lines[name] = view.to_world(np.column_stack([places, depths])[max(runs, key=len)])
    return lines


def marks(
    build: Build, piece: Piece, lines: Mapping[str, Array], version: str, features: Array
) -> Iterator[Feature | Flag]:
    """The lines on the shell and the text on `piece`, clear of the (n, 3) points of the other `features`."""
    taken = cKDTree(features, balanced_tree=False, compact_nodes=False)
    for name, line in lines.items():
        across, _, out = _view(build, np.zeros(3), SIDES[name]).axes
        for run in _runs(_clear(taken, line)):
            yield Feature("plumb_line", loft(line[run, None] + RIDGE @ np.stack([across, out])), "add")
    stage = [CHECK.upper()] * (build.specification.stage == CHECK)
    heading = f"{build.design.limb.side.upper()} {version}".strip().splitlines()
    whole = [*stage, *heading, *textwrap.wrap(build.specification.label, LINE_LETTERS)]
    letters = _raised_text(build, piece.solid, outlines(whole), taken, list(lines.values()))
    if letters is None:
        if stage:  # which matters most, and needs the least room
            letters = _raised_text(build, piece.solid, outlines(stage), taken, list(lines.values()))
        unmarked = "that it is a check socket, " * bool(stage and letters is None)
        yield Flag(
            "not_marked",
            "warning" if unmarked else "info",
            "shell",
            f"The outside has no room to give {unmarked}the side, the version, its code and the label.",
            "Shorten the label, or mark the socket by hand.",
            f"assumed: letters under {LETTER_MM[-1]:g} mm high don't print",
        )
    if letters is not None:
        yield Feature("text", letters, "add", piece.name)


def _view(build: Build, origin: Array, angle_deg: float) -> Frame:
    """Looking at the socket from this side: x to the right, y up and z towards the eye."""
    angle = np.radians(angle_deg)
    out = true_hand(build.design.limb.side).to_world(-np.array([np.sin(angle), np.cos(angle), 0]))
    return Frame(origin, np.stack([np.cross(UP, out), UP, out]))


def _depths(solid: Solid, view: Frame, places: Array) -> Array:
    """The view's z of the outside at (n, 2) places. NaN where no wall faces the eye on the near side."""
    depths, out = np.full(len(places), np.nan), view.axes[2]
    starts = view.to_world(np.column_stack([places, np.full(len(places), FAR_MM)]))
    for index, (start, end) in enumerate(zip(starts.tolist(), (starts - FAR_MM * out).tolist(), strict=True)):
        if (hits := solid.ray_cast(start, end)) and out @ hits[0].normal > MIN_FACING:
            depths[index] = out @ (hits[0].position - view.origin)
    return depths


def _runs(kept: Array) -> list[Array]:
    """The indices of each stretch of three or more that are kept."""
    labels, count = ndimage.label(kept)
    return [run for label in range(count) if len(run := np.flatnonzero(labels == label + 1)) > 2]


def _clear(taken: cKDTree, points: Array) -> Array:
    return np.isinf(taken.query(points, distance_upper_bound=CLEAR_MM)[0])


def _raised_text(
    build: Build, solid: Solid, text: list[Array], taken: cKDTree, lines: list[Array]
) -> Solid | None:
    """The text on the first free patch of the outside, in the largest letters that fit anywhere."""
    _, _, bottom, _, _, top = solid.bounding_box()
    outer, half = build.wall.outer.reshape(-1, 3)[::7], np.vstack(text).max(0)
    ruled = cKDTree(np.vstack([np.zeros((0, 3)), *lines]))
    for size, share, angle_deg in product(LETTER_MM, TEXT_HEIGHTS, TEXT_ANGLES_DEG):
        z = max(bottom, 0) * (1 - share) + top * share
        level = outer[np.abs(outer[:, 2] - z) < 2 * STEP_MM]
        centre = (level.min(0) + level.max(0)) / 2 if len(level) else np.zeros(3)
        view, reach = _view(build, np.append(centre[:2], z), angle_deg), size * half + MARGIN_MM
        xs, ys = (np.linspace(-mm, mm, int(2 * mm / STEP_MM) + 2) for mm in reach)
        places = np.stack(np.meshgrid(xs, ys, indexing="ij"), -1)
        # The corners alone rule out most places, and a coarse grid most of the rest.
        for probed in (places[:: len(xs) - 1, :: len(ys) - 1], places[::4, ::4], places):
            depths = _depths(solid, view, flat := probed.reshape(-1, 2))
            points = view.to_world(np.column_stack([flat, depths]))
            is_clear = np.isfinite(depths).all() and _clear(taken, points).all()
            if not (is_clear and ruled.query(points)[0].min() > STEP_MM):
                break
        else:
            return _wrapped([size * loop for loop in text], view, reach, depths.reshape(places.shape[:2]))
    return None


def _wrapped(loops: list[Array], view: Frame, reach: Array, depths: Array) -> Solid:
    """Flat loops as a solid that follows the outside, whose `depths` span `reach` either way."""

    def onto_outside(points: Array) -> Array:
        index = (points[:, :2] / reach + 1) / 2 * (np.array(depths.shape) - 1)
        depth = ndimage.map_coordinates(depths, index.T, order=1, mode="nearest")
        return view.to_world(np.column_stack([points[:, :2], depth + points[:, 2] - ROOTED_MM]))

    flat = manifold3d.CrossSection(loops)
    return flat.extrude(ROOTED_MM + RAISED_MM).warp_batch(onto_outside)
