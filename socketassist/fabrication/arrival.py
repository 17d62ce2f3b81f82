"""What to measure on finished parts with a rule, a tape, calipers and scales, to see that all is right."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy.spatial import ConvexHull

from socketassist.core.evidence import Figure
from socketassist.fabrication.carving import MAX_ERROR_MM
from socketassist.fabrication.hardware import DistalFitting
from socketassist.fabrication.parts import Part, Shell
from socketassist.geometry.mesh import Mesh

LENGTH_MM = Figure(1.0, "assumed", "what a rule can show")
MASS_SHARE = Figure(0.08, "assumed", "a solid print is a little lighter; sparse infill makes it far lighter")
BOLTS_MM = Figure(0.3, "assumed", "the play of a bolt in its hole")
LEVELS = (0.85, 0.45)  # of the way from the socket's end to its brim's lowest point
RECESS_MM = 2.0  # wider than the mould by this much, a width runs into something such as an electrode's seat
STEP_MM = 5  # the levels are round numbers


@dataclass(frozen=True)
class ArrivalCheck:
    """One figure of the part, and how far the finished one may be from it either way."""

    label: str
    value: float
    tolerance: float
    unit: str = "mm"


def arrival_checks(shell: Shell) -> Iterator[ArrivalCheck]:
    """Each names its part, and is measured on that part's own mesh. Heights count from the printer's bed."""
    rigid = {
        part: shell.bench.to_local(part.frame.to_world(part.mesh.vertices))[:, 2]
        for part in shell.parts
        if part.material == "rigid"
    }
    lowest = min(rigid, key=lambda part: rigid[part].min(), default=None)
    for part in shell.parts:
        checks = [
            *_of_part(shell, part),
            *(_of_fitting(shell.specification.fitting) if part is lowest else ()),
        ]
        yield from (replace(check, label=f"{part.label}: {check.label}") for check in checks)
    if len(rigid) > 1:
        length_mm = float(np.ptp(np.concatenate(list(rigid.values()))))
        yield ArrivalCheck("Assembled: overall length", length_mm, len(rigid) * LENGTH_MM.value)


def _of_part(shell: Shell, part: Part) -> Iterator[ArrivalCheck]:
    design, height_mm = shell.specification.design, float(part.size_mm[2])
    yield ArrivalCheck("height", height_mm, LENGTH_MM.value)
    if part.material != "rigid":  # its elastomer isn't named, so its mass isn't known
        yield ArrivalCheck("width, side to side", float(part.size_mm[0]), LENGTH_MM.value)
        return
    yield ArrivalCheck("mass, without supports", part.mass_g, round(MASS_SHARE.value * part.mass_g), "g")
    if part is not shell.parts[0]:
        girth_and_widths = _at_height(part.mesh, STEP_MM * round(height_mm / 2 / STEP_MM))
        yield from islice(girth_and_widths, 1)  # calipers don't reach that far inside it
        return
    end, brim = (part.frame.to_local(at)[:, 2].min() for at in (design.socket.vertices, design.trimline))
    is_lined = any(each.name == "inner_socket" for each in shell.parts)
    mould = None if is_lined else Mesh(part.frame.to_local(design.socket.vertices), design.socket.faces)
    for share in LEVELS:
        yield from _at_height(part.mesh, STEP_MM * round((end + share * (brim - end)) / STEP_MM), mould)
    if valve := shell.specification.valve:
        yield ArrivalCheck("the valve's bore", valve.diameter_mm, BOLTS_MM.value)


def _of_fitting(fitting: DistalFitting) -> Iterator[ArrivalCheck]:
    bolts = np.array([(hole.x_mm, hole.y_mm) for hole in fitting.holes if hole.nut])
    if len(bolts) > 1:
        across = float(np.linalg.norm(bolts[:, None] - bolts, axis=2).max())
        yield ArrivalCheck("between the furthest bolt holes' centres", across, BOLTS_MM.value)
    if bores := [hole.diameter_mm for hole in fitting.holes if hole.x_mm == hole.y_mm == 0]:
        yield ArrivalCheck("the bore in its base", max(bores), BOLTS_MM.value)


def _at_height(mesh: Mesh, height_mm: float, mould: Mesh | None = None) -> Iterator[ArrivalCheck]:
    """A width is left out where it would pass through a window or a vent, or into a recess in the `mould`."""
    points, where = mesh.slice(2, height_mm).reshape(-1, 3), f"{height_mm:g} mm up"
    if len(points) < 3:
        return
    girth_mm = ConvexHull(points[:, :2]).area  # which is a flat hull's perimeter
    yield ArrivalCheck(f"outside girth, {where}", girth_mm, round(2 * np.pi * MAX_ERROR_MM.value))
    middle = (points.min(0) + points.max(0)) / 2
    for direction, way in zip(np.eye(3), ("side to side", "front to back"), strict=False):
        hits = np.unique(mesh.crossings(middle, direction).round(3))
        if len(hits) != 4 or not hits[1] < 0 < hits[2]:
            continue
        wall = mould.crossings(middle, direction) if mould else ()
        if not len(wall) or hits[2] - hits[1] < np.ptp(wall) + RECESS_MM:
            yield ArrivalCheck(f"inside, {way}, {where}", float(hits[2] - hits[1]), 2 * MAX_ERROR_MM.value)
