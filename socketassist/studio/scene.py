"""The parts of the state that the 3D view draws. All lie over the scan, in millimetres once it is fitted."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from socketassist.core.edits import Outline
from socketassist.core.limb import Limb
from socketassist.core.scan import Scan
from socketassist.design.proposal import Design
from socketassist.design.skin_paths import line_on_skin
from socketassist.fabrication.parts import Shell
from socketassist.geometry.arrays import Array
from socketassist.geometry.frames import Frame
from socketassist.geometry.grid import grid_mesh, look_up
from socketassist.geometry.mesh import Mesh
from socketassist.geometry.sections import section
from socketassist.output.pictures import colours, sections
from socketassist.socket.girths import girth_row, level_range
from socketassist.studio.messages import Assembly, Legend, Mould, PlacedPart, Pose, Section, Surface, Vector
from socketassist.studio.slow_results import SlowResults
from socketassist.studio.wire import Packed, pack
from socketassist.workbench.marking import upright_frame
from socketassist.workbench.scan_mesh import drawn_scan

RAMP_STEPS = 65
CHANGE_MM = 4.0  # the ends of its scale: a revision moves the wall less than a rectification does
OUTLINE_STEP_MM = 2.0  # a longer step would cut under the mould, which would hide the line
ABOVE_BRIM_MM = 25.0  # of the limb stays in view


def _surface(mesh: Mesh, paint: Array | None = None) -> Surface:
    packed = None if paint is None else pack(paint)
    return Surface(positions=pack(mesh.vertices), faces=pack(mesh.faces), colours=packed)


def _pose(frame: Frame, points: Array) -> Pose:
    local = frame.to_local(points)
    return Pose(
        up=frame.proximal.tolist(),
        front=frame.anterior.tolist(),
        lateral=(-frame.axes[0]).tolist(),
        centre=frame.to_world((local.min(0) + local.max(0)) / 2).tolist(),
        size=np.ptp(local, axis=0).tolist(),
    )


@lru_cache(maxsize=1)
def scan_surface(scan: Scan, mm_per_unit: float) -> Surface:
    """With fewer faces, if it has too many to draw quickly."""
    mesh, paint = drawn_scan(scan)
    return _surface(Mesh(mesh.vertices * mm_per_unit, mesh.faces), paint)


@lru_cache(maxsize=1)
def scan_pose(scan: Scan) -> Pose:
    """Of a scan that hasn't been fitted, in its own units."""
    return _pose(upright_frame(scan), scan.vertices)


@lru_cache(maxsize=1)
def bones(limb: Limb) -> Surface | None:
    """Where the level has them."""
    return _surface(limb.bones) if limb.bones else None


@lru_cache(maxsize=1)
def _mould_faces(limb: Limb) -> Packed:
    return pack(limb.frame.place(grid_mesh(limb.chart.points, open_top=True)).faces)


def _with_tip(field: Array) -> Array:
    """A (rings, spokes, ...) field at the mesh's vertices, of which the last is the tip."""
    return np.concatenate([field.reshape(-1, *field.shape[2:]), field[0].mean(0, keepdims=True)])


def _on_mould(design: Design, outline: Outline) -> list[Vector]:
    """A line that was drawn on the skin, where the same rays meet the mould."""
    layout, socket = design.review.layout, design.review.socket
    line = line_on_skin(layout, outline.path, OUTLINE_STEP_MM, closed=True)
    ring, angle, _ = layout.skin.spine.coordinates(line)
    points = design.limb.frame.to_world(look_up(socket.points, ring, layout.skin.spoke_of(angle)))
    return [list(point) for point in points.round(1).tolist()]


@lru_cache(maxsize=1)
def mould(design: Design) -> tuple[Mould, Pose]:
    """The plain mould, and the pose that frames it as far as a little above its brim, and every landmark."""
    review, frame = design.review, design.limb.frame
    above = (np.arange(len(review.depth))[:, None] - review.trim) * review.socket.spacing[0]
    in_view = review.socket.points[::3, ::3][above[::3, ::3] < ABOVE_BRIM_MM]
    in_view = np.vstack([in_view, *map(design.limb.local, design.limb.landmarks)])
    plain = Mould(
        positions=pack(frame.to_world(_with_tip(review.socket.points))),
        faces=_mould_faces(design.limb),
        above=pack(_with_tip(above)),
        trimline=pack(design.trimline),
        trimline_on_limb=pack(review.trimline_on_limb),
        handles={key: point.round(2).tolist() for key, point in design.handles.items()},
        outlines={f"outline.{name}": _on_mould(design, each) for name, each in design.edits.outlines.items()},
    )
    return plain, _pose(frame, frame.to_world(in_view))


@lru_cache(maxsize=1)
def assembly(shell: Shell) -> Assembly:
    """The printed parts, put together over the scan."""
    placed = {part: part.frame.place(part.mesh) for part in shell.parts}
    return Assembly(
        parts={
            part.name: PlacedPart(
                positions=pack(mesh.vertices), faces=pack(mesh.faces), material=part.material
            )
            for part, mesh in placed.items()
        },
        pose=_pose(shell.bench, np.concatenate([mesh.vertices for mesh in placed.values()])),
        plumb_lines=[shell.bench.to_world(line).round(2).tolist() for line in shell.plumb_lines.values()],
    )


def colouring(slow: SlowResults) -> tuple[dict[str, Packed], Legend | None]:
    """What colours the mould, with its legend. While a slow field is being worked out, the mould is plain."""
    review = slow.case.design.review
    scale: tuple[Callable[[Array], Array], float, float]
    match slow.view.colouring:
        case "rectification":
            scale = (colours.depth_colours, -colours.SCALE_MM, colours.SCALE_MM)
            return _field(review.made_depth, "mm", ("Relief", "Carve"), *scale)
        case "tissue" if review.limb.local_bones:
            scale = (colours.tissue_colours, 0, colours.THICK_MM)
            return _field(review.layout.tissue, "mm, estimated", ("Thin", "Thick"), *scale)
        case "pressure" if load := slow.load.value or slow.preview:
            peaks, session = (zone.peak_kpa for zone in load.zones.values()), slow.session
            top = session.pressure_top_kpa = colours.pressure_top_kpa(peaks, session.pressure_top_kpa)
            scale = (colours.pressure_palette(top), 0, top)
            unit = "kPa, being refined" if load is slow.preview else "kPa, estimated"
            return _field(load.pressure_kpa, unit, ("Low", "High"), *scale)
        case "strength" if (built := slow.manufacture.value) and built.strength:
            scale = (colours.usage_colours, 0, 100)
            return _field(100 * built.strength.usage, "% used, estimated", ("Idle", "Limit"), *scale)
        case "change" if difference := slow.difference.value:
            scale = (
                lambda mm: colours.depth_colours(mm * colours.SCALE_MM / CHANGE_MM),
                -CHANGE_MM,
                CHANGE_MM,
            )
            return _field(difference.tighter_mm, "mm", ("Looser", "Tighter"), *scale)
        case "ink" if review.limb.colours is not None:
            return {"colours": pack(_with_tip(review.limb.colours).astype(np.uint8))}, None
    return {}, None


def _field(
    values: Array,
    unit: str,
    ends: tuple[str, str],
    palette: Callable[[Array], Array],
    low: float,
    high: float,
) -> tuple[dict[str, Packed], Legend]:
    ramp = (255 * palette(np.linspace(low, high, RAMP_STEPS))).round().tolist()
    return {"field": pack(_with_tip(values))}, Legend(unit=unit, ends=ends, range=(low, high), ramp=ramp)


@lru_cache(maxsize=1)
def _anatomy(limb: Limb) -> dict[str, Mesh]:
    return sections.skin_and_bones(limb)


def section_at(design: Design, below_mm: float) -> Section:
    """Across the limb, this far below the datum."""
    review, limb = design.review, design.limb
    limits = level_range(review.layout)
    below_mm = float(np.clip(below_mm, *limits))
    z = review.layout.datum_z - below_mm
    body = grid_mesh(review.socket.points[::2], open_top=True)
    cut = sections.across(_anatomy(limb) | {"socket": body}, limb, z, "")
    return Section(
        row=girth_row(review.layout, review.socket, below_mm),
        limits=limits,
        sides=cut.sides,
        lines={name: segments.round(1).tolist() for name, segments in cut.lines.items()},
        ring=limb.frame.to_world(section(review.socket.points, z).points).round(2).tolist(),
    )
