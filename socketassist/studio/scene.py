"""The parts of the state that the 3D view draws. All lie over the scan, in millimetres once it is fitted."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from socketassist.core.limb import Limb
from socketassist.core.scan import Scan
from socketassist.design.proposal import Design
from socketassist.fabrication.parts import Shell
from socketassist.geometry.arrays import Array
from socketassist.geometry.frames import Frame
from socketassist.geometry.grid import grid_mesh
from socketassist.geometry.mesh import Mesh
from socketassist.geometry.sections import section
from socketassist.output.pictures import colours, sections
from socketassist.socket.girths import girth_row, level_range
from socketassist.studio.slow_results import SlowResults
from socketassist.studio.wire import pack
from socketassist.workbench.marking import upright_frame
from socketassist.workbench.scan_mesh import drawn_scan

Parts = dict[str, Any]
RAMP_STEPS = 65
CHANGE_MM = 4.0  # the ends of its scale: a revision moves the wall less than a rectification does
ABOVE_BRIM_MM = 25.0  # of the limb stays in view


def new_scan_scene(scan: Scan) -> Parts:
    """A scan that hasn't been fitted, in its own units."""
    return {**_scan(scan, 1.0), "pose": _scan_pose(scan)}


def case_scene(slow: SlowResults) -> Parts:
    """The layers that the view shows. The mould is always there, as the tools pick their points on it."""
    design, view, bench = slow.case.design, slow.view, slow.session.bench
    parts = {**_mould(design), **_colouring(slow)}
    if "scan" in view.layers:
        parts |= _scan(bench.intake.scan, bench.mm_per_unit)
    if "bones" in view.layers:
        parts |= _bones(design.limb)
    if view.layers & {"shell", "plumb_lines"} and (built := slow.manufacture.value) and built.shell:
        parts |= _shell(built.shell)
    if view.section_mm is not None:
        parts["section"] = _section(design, view.section_mm)
    return parts


def _mesh(name: str, mesh: Mesh) -> Parts:
    return {f"{name}.positions": pack(mesh.vertices), f"{name}.faces": pack(mesh.faces)}


def _pose(frame: Frame, points: Array) -> dict[str, Any]:
    """Which way is up, and the box that the camera frames."""
    local = frame.to_local(points)
    return {
        "up": frame.proximal,
        "front": frame.anterior,
        "lateral": -frame.axes[0],
        "centre": frame.to_world((local.min(0) + local.max(0)) / 2),
        "size": np.ptp(local, axis=0),
    }


@lru_cache(maxsize=1)
def _scan(scan: Scan, mm_per_unit: float) -> Parts:
    mesh, paint = drawn_scan(scan)
    parts = _mesh("scan", Mesh(mesh.vertices * mm_per_unit, mesh.faces))
    return parts if paint is None else {**parts, "scan.colours": pack(paint)}


@lru_cache(maxsize=1)
def _scan_pose(scan: Scan) -> dict[str, Any]:
    return _pose(upright_frame(scan), scan.vertices)


@lru_cache(maxsize=1)
def _bones(limb: Limb) -> Parts:
    return _mesh("bones", limb.bones) if limb.bones else {}


@lru_cache(maxsize=1)
def _mould_faces(limb: Limb) -> Any:
    return pack(limb.frame.place(grid_mesh(limb.chart.points, open_top=True)).faces)


def _with_tip(field: Array) -> Array:
    """A (rings, spokes, ...) field at the mesh's vertices, of which the last is the tip."""
    return np.concatenate([field.reshape(-1, *field.shape[2:]), field[0].mean(0, keepdims=True)])


@lru_cache(maxsize=1)
def _mould(design: Design) -> Parts:
    review, frame = design.review, design.limb.frame
    above = (np.arange(len(review.depth))[:, None] - review.trim) * review.socket.spacing[0]
    in_view = review.socket.points[::3, ::3][above[::3, ::3] < ABOVE_BRIM_MM]
    return {
        "mould.positions": pack(frame.to_world(_with_tip(review.socket.points))),
        "mould.faces": _mould_faces(design.limb),
        "mould.above": pack(_with_tip(above)),
        "trimline": pack(design.trimline),
        "trimline_on_limb": pack(review.trimline_on_limb),
        "pose": _pose(frame, frame.to_world(in_view)),
        "handles": {key: point.round(2) for key, point in design.handles.items()},
    }


@lru_cache(maxsize=1)
def _shell(shell: Shell) -> Parts:
    placed = {part.name: part.frame.place(part.mesh) for part in shell.parts}
    parts: Parts = {
        "shell": {
            "parts": [{"name": part.name, "material": part.material} for part in shell.parts],
            "pose": _pose(shell.bench, np.concatenate([mesh.vertices for mesh in placed.values()])),
            "plumb_lines": [shell.bench.to_world(line).round(2) for line in shell.plumb_lines.values()],
        }
    }
    for name, mesh in placed.items():
        parts |= _mesh(f"part.{name}", mesh)
    return parts


def _colouring(slow: SlowResults) -> Parts:
    """A field on the mould with its legend. While a slow one is being worked out, the mould is plain."""
    review = slow.case.design.review
    scale: tuple[Callable[[Array], Array], float, float]
    match slow.view.colouring:
        case "rectification":
            scale = (colours.depth_colours, -colours.SCALE_MM, colours.SCALE_MM)
            return _field(review.depth, "mm", ("Relief", "Carve"), *scale)
        case "tissue" if review.limb.local_bones:
            scale = (colours.tissue_colours, 0, colours.THICK_MM)
            return _field(review.layout.tissue, "mm, estimated", ("Thin", "Thick"), *scale)
        case "pressure" if load := slow.load.value:
            top = colours.pressure_top_kpa(zone.peak_kpa for zone in load.zones.values())
            scale = (colours.pressure_palette(top), 0, top)
            return _field(load.pressure_kpa, "kPa, estimated", ("Low", "High"), *scale)
        case "change" if difference := slow.difference.value:
            scale = (
                lambda mm: colours.depth_colours(mm * colours.SCALE_MM / CHANGE_MM),
                -CHANGE_MM,
                CHANGE_MM,
            )
            return _field(difference.tighter_mm, "mm", ("Looser", "Tighter"), *scale)
        case "ink" if review.limb.colours is not None:
            return {"mould.colours": _with_tip(review.limb.colours).astype(np.uint8)}
    return {}


def _field(
    values: Array,
    unit: str,
    ends: tuple[str, str],
    palette: Callable[[Array], Array],
    low: float,
    high: float,
) -> Parts:
    ramp = (255 * palette(np.linspace(low, high, RAMP_STEPS))).round().astype(int)
    return {
        "mould.field": _with_tip(values),
        "legend": {"unit": unit, "ends": ends, "range": (low, high), "ramp": ramp},
    }


@lru_cache(maxsize=1)
def _anatomy(limb: Limb) -> dict[str, Mesh]:
    return sections.skin_and_bones(limb)


def _section(design: Design, below_mm: float) -> dict[str, Any]:
    review, limb = design.review, design.limb
    limits = level_range(review.layout)
    below_mm = float(np.clip(below_mm, *limits))
    z = review.layout.datum_z - below_mm
    body = grid_mesh(review.body.points[::2], open_top=True)
    cut = sections.across(_anatomy(limb) | {"socket": body}, limb, z, "")
    return {
        "row": girth_row(review.layout, review.body, below_mm),
        "limits": limits,
        "sides": cut.sides,
        "lines": {name: segments.round(1) for name, segments in cut.lines.items()},
        "ring": limb.frame.to_world(section(review.socket.points, z).points).round(2),
    }
