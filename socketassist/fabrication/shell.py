"""`make_shell`, and the printable `Shell` that it returns."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from socketassist.core.errors import OutputError
from socketassist.core.flags import Flag, ranked
from socketassist.design.proposal import Design
from socketassist.fabrication import checks, holes
from socketassist.fabrication.bench import bench_frame
from socketassist.fabrication.pedestal import with_pedestal
from socketassist.fabrication.settings import Fabrication
from socketassist.fabrication.solid import cut_solid
from socketassist.fabrication.specification import Specification
from socketassist.fabrication.wall import Wall, build_wall
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, Value, dot
from socketassist.geometry.frames import Frame
from socketassist.geometry.mesh import Mesh

# Close columns follow a steep brim best, but can tangle where it crosses a crease. Fewer are tried next.
SPLITS = (8, 3, 1)
LIFTS_MM = range(0, 61, 3)  # added to the pedestal, in turn


@dataclass(frozen=True, eq=False)
class Shell(Value):
    mesh: Mesh  # upright on z = 0, with the fitting at the origin and the front towards -y
    frame: Frame  # rigid: `frame.place(mesh)` lies over the scan
    plan: Specification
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
    def topples(self) -> bool:
        """Whether the centre of its volume lies further out than its base reaches on that side."""
        vertices, faces = self.mesh.vertices, self.mesh.faces
        volumes = dot(self.mesh.area_vectors, vertices[faces[:, 0]])
        centre = (volumes @ vertices[faces, :2].sum(1)) / (4 * volumes.sum())
        return bool((vertices[vertices[:, 2] == 0, :2] @ centre).max() < centre @ centre)

    @property
    def vents(self) -> int:
        return sum(cut.name == "vent" for cut in self.cuts)


def make_shell(design: Design, settings: Fabrication | None = None) -> Shell:
    """The design as a socket to print. Raises `OutputError` rather than return one that isn't sound."""
    plan = Specification.of(design, settings or Fabrication())
    for most_splits in SPLITS[:-1]:
        with suppress(OutputError):
            return _shell(design, plan, most_splits)
    return _shell(design, plan, SPLITS[-1])


def _shell(design: Design, plan: Specification, most_splits: int) -> Shell:
    limb, review = design.limb, design.review
    wall = build_wall(review.socket, review.trim, plan.wall_mm, plan.flare_mm, most_splits)
    if wall.least_mm < plan.wall_mm - checks.WALL_TOLERANCE_MM:
        raise OutputError(
            f"the wall can't be made thicker than {wall.least_mm:.1f} mm everywhere. Smooth the socket."
        )
    bench, standing = _stood_up(design, wall, plan)
    wall, cuts = _opened(design, standing, bench.to_local(wall.outer), plan)
    blank = wall.mesh()
    mid_flare = wall.rings[
        (wall.below_flare + wall.below_edge) // 2
    ]  # above this, the flare lets the limb in
    gate = np.interp(np.arange(len(review.trim)), wall.spokes, mid_flare)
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


def _stood_up(design: Design, wall: Wall, plan: Specification) -> tuple[Frame, Wall]:
    """The bench's frame, and the wall in it on the lowest pedestal that takes the fitting."""
    spine = design.review.socket.spine
    for lift in LIFTS_MM:
        bench = bench_frame(wall.inner, plan, design.limb.side, lift)
        standing = wall.seen_from(bench)
        outer = with_pedestal(standing, spine.cap, bench.to_local(spine.centres[0]), plan.fitting)
        if outer is not None:
            return bench, replace(standing, outer=outer)
    raise OutputError(
        "the socket is too short to carry this fitting at this alignment. Reduce the angles and offsets, "
        "raise the trimline or choose a smaller fitting."
    )


def _opened(design: Design, wall: Wall, plain: Array, plan: Specification) -> tuple[Wall, list[holes.Cut]]:
    """The wall with any valve seat, and what is to be cut from it. `plain` is its outside as first built."""
    cuts = list(holes.fitting_cuts(plan.fitting, wall))
    if plan.valve:
        spoke = float(design.review.socket.spoke_of(np.radians(plan.valve_angle_deg)))
        outer, port = holes.valve_port(wall, plan.valve, spoke, len(design.review.trim))
        wall, cuts = replace(wall, outer=outer), [*cuts, port]
    if plan.vents:
        body = wall.rings[: wall.below_flare + 1]
        free = grid.look_up(holes.unshaped(design.review), body, wall.spokes[None]) > 0.5
        cuts += holes.vents(wall, plan.vent_diameter_mm, free, plain, cuts)
    return wall, cuts
