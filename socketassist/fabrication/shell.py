"""`make_shell`, and the printable `Shell` that it returns."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from socketassist.design.proposal import Design
from socketassist.errors import OutputError
from socketassist.fabrication import checks, holes
from socketassist.fabrication.base import with_pedestal
from socketassist.fabrication.bench import bench_frame
from socketassist.fabrication.plan import Plan
from socketassist.fabrication.settings import Fabrication
from socketassist.fabrication.solid import cut_solid
from socketassist.fabrication.wall import Wall, build_wall
from socketassist.flags import Flag, ranked
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, Value, dot
from socketassist.geometry.frames import Frame
from socketassist.geometry.mesh import Mesh

PEDESTAL_CAPS = 1.7  # the pedestal takes in this many times the rings that close the chart's end


@dataclass(frozen=True, eq=False)
class Shell(Value):
    mesh: Mesh  # upright on z = 0, with the fitting at the origin and the front towards -y
    frame: Frame  # rigid: `frame.place(mesh)` lies over the scan
    plan: Plan
    cuts: tuple[holes.Cut, ...]
    least_wall_mm: float  # the brim's edge and the holes aside
    flare_length_mm: float  # further than this from the trimline, the inside is the design
    build_height_mm: float  # from the fitting's face to the lowest point inside
    overhang_mm2: float
    undercut_mm: float
    undercut_angle_deg: float
    flags: tuple[Flag, ...] = ()

    @property
    def size_mm(self) -> Array:
        return np.ptp(self.mesh.vertices, axis=0)

    @cached_property
    def volume_ml(self) -> float:
        return float(dot(self.mesh.area_vectors, self.mesh.vertices[self.mesh.faces[:, 0]]).sum() / 3000)

    @property
    def mass_g(self) -> float:
        """If it is printed solid."""
        return self.volume_ml * self.plan.density_g_ml

    @property
    def vents(self) -> int:
        return sum(cut.name == "vent" for cut in self.cuts)


def make_shell(design: Design, settings: Fabrication | None = None) -> Shell:
    """The design as a socket to print. Raises `OutputError` rather than return one that isn't sound."""
    limb, review, plan = design.limb, design.review, Plan.of(design, settings or Fabrication())
    wall = build_wall(review.socket, review.trim, plan.wall_mm, plan.flare_mm)
    if wall.least_mm < plan.wall_mm - checks.WALL_TOLERANCE_MM:
        raise OutputError(
            f"the wall can't be made thicker than {wall.least_mm:.1f} mm everywhere. Smooth the socket."
        )
    bench = bench_frame(wall.inner, plan, limb.side)
    wall, cuts = _fitted_out(design, wall.seen_from(bench), plan)
    blank = wall.mesh()
    gate = np.interp(np.arange(len(review.trim)), wall.spokes, wall.rings[wall.below_flare + 2])
    shell = Shell(
        cut_solid(blank, cuts),
        limb.frame.then(bench),
        plan,
        tuple(cuts),
        wall.least_mm,
        wall.flare_length_mm,
        float(wall.inner[..., 2].min()),
        checks.overhang_mm2(blank),
        *checks.undercut(review.layout.base, review.socket, gate),
    )
    return replace(shell, flags=ranked(checks.shell_flags(shell, design.template.making)))


def _fitted_out(design: Design, wall: Wall, plan: Plan) -> tuple[Wall, list[holes.Cut]]:
    """The wall with its pedestal and any valve seat, and what is to be cut from it."""
    socket, body = design.review.socket, wall.rings[: wall.below_flare + 1]
    rows = int((body.mean(1) < PEDESTAL_CAPS * socket.spine.cap).sum())
    plain = wall.outer
    # A fitting's face keeps its size. Without one, the socket must stand by itself.
    weights = grid.node_areas(plain).ravel()
    balance = None if plan.fitting.holes else np.average(plain.reshape(-1, 3), 0, weights)
    wall = replace(wall, outer=with_pedestal(plain, rows, plan.fitting.face_diameter_mm, balance))
    cuts = list(holes.fitting_cuts(plan.fitting, wall))
    if plan.valve:
        spoke = float(socket.spoke_of(np.radians(plan.valve_angle_deg)))
        outer, port = holes.valve_port(wall, plan.valve, spoke, len(design.review.trim))
        wall, cuts = replace(wall, outer=outer), [*cuts, port]
    if plan.vents:
        shaped = sum(design.review.layout.shares.values(), np.zeros_like(socket.radii))
        free = (grid.look_up(shaped, body, wall.spokes[None]) < holes.VENT_ZONE_SHARE) & (
            body > socket.spine.cap
        )
        cuts += holes.vents(wall, plan.vent_diameter_mm, free, plain, cuts)
    return wall, cuts
