"""`make_shell`: from a design to parts that can be printed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from socketassist.core.errors import OutputError
from socketassist.core.flags import Flag, ranked
from socketassist.design.proposal import Design
from socketassist.fabrication import checks, openings
from socketassist.fabrication.bench import bench_frame
from socketassist.fabrication.build import (
    Addition,
    Build,
    End,
    Feature,
    Piece,
    build_shell,
    place_on_bench,
    shell_end,
)
from socketassist.fabrication.donning import donning
from socketassist.fabrication.parts import Dimension, Part, Shell
from socketassist.fabrication.pedestal import with_pedestal
from socketassist.fabrication.settings import Fabrication
from socketassist.fabrication.solid import GRAIN_MM, Solid, mesh_of, placed, sound_mesh, union
from socketassist.fabrication.specification import Specification
from socketassist.fabrication.wall import Wall, build_wall
from socketassist.geometry.arrays import Array, unit
from socketassist.geometry.frames import Frame, perpendicular
from socketassist.geometry.mesh import Mesh

__all__ = ["Shell", "make_shell"]

# Close columns follow a steep brim best, but can tangle where it crosses a crease. Fewer are tried next.
SPLITS = (8, 3, 1)
LIFTS_MM = range(0, 61, 3)  # added to the pedestal, in turn
BED_MM = 4000.0  # the side of a block under the bed, larger than any part
UP = (0.0, 0.0, 1.0)


def make_shell(design: Design, settings: Fabrication | None = None, *, version: int | None = None) -> Shell:
    """The design as parts to print, with the number of its `version` marked on the outside.

    Raises `OutputError` rather than return a part that isn't one sound solid.
    """
    specification = Specification(design, settings)
    for most_splits in SPLITS[:-1]:
        with suppress(OutputError):
            return _shell(specification, most_splits)
    return _shell(specification, SPLITS[-1])


def _shell(specification: Specification, most_splits: int) -> Shell:
    review, wall_mm = specification.design.review, specification.wall_mm
    wall = build_wall(review.socket, review.trim, wall_mm, specification.flare_mm, most_splits)
    if wall.least_mm < wall_mm - checks.WALL_TOLERANCE_MM:
        raise OutputError(
            f"the wall can't be made thicker than {wall.least_mm:.1f} mm everywhere. Smooth the socket."
        )
    build = _on_bench(specification, wall)
    build, additions = _additions(build, build.bench.to_local(wall.outer))
    features = [each for each in additions if isinstance(each, Feature)]
    pieces = {"shell": Piece("shell", "Shell", build.body)}
    pieces |= {each.name: each for each in additions if isinstance(each, Piece)}
    entry = donning(specification)
    shell = Shell(
        tuple(_part(build, piece, features) for piece in pieces.values()),
        specification,
        review.limb.frame.then(build.bench),
        {
            name: tuple(mesh_of(f.solid) for f in features if f.name == name)
            for name in {f.name: 0 for f in features}
        },
        {},
        wall.least_mm,
        wall.flare_length_mm,
        float(build.wall.inner[..., 2].min()),
        checks.overhang_mm2(build.wall.mesh()),
        entry.undercut_mm,
        tuple(each for each in additions if isinstance(each, Dimension)),
    )
    flags = [*entry.flags, *checks.setting_flags(specification), *checks.shell_flags(shell)]
    return replace(shell, flags=ranked([*flags, *(each for each in additions if isinstance(each, Flag))]))


def _on_bench(specification: Specification, wall: Wall) -> Build:
    """The wall aligned on the bench, with a plugin's end or on the lowest pedestal that takes the fitting."""
    side, spine = specification.design.limb.side, specification.design.review.socket.spine
    bench = next(iter(place_on_bench(specification)), None) or bench_frame(wall.inner, specification, side, 0)
    build = Build(specification, bench, wall.seen_from(bench))
    for end in shell_end(build):
        return replace(
            build, end=end, wall=build.wall if end.outer is None else replace(build.wall, outer=end.outer)
        )
    for lift in LIFTS_MM:
        lowered = bench.then(Frame(np.array([0, 0, -lift]), np.eye(3)))
        upright = wall.seen_from(lowered)
        outer = with_pedestal(upright, spine.cap, lowered.to_local(spine.centres[0]), specification.fitting)
        if outer is not None:
            return Build(specification, lowered, replace(upright, outer=outer), End(outer=outer))
    raise OutputError(
        "the socket is too short to carry this fitting at this alignment. Reduce the angles and offsets, "
        "raise the trimline or choose a smaller fitting."
    )


def _additions(build: Build, plain: Array) -> tuple[Build, list[Addition]]:
    """The build with any valve seat, and all that goes with it. `plain` is its outside as first built."""
    specification, review, wall = build.specification, build.design.review, build.wall
    additions: list[Addition] = list(_fitting(build))
    if specification.valve:
        spoke = float(review.socket.spoke_of(np.radians(specification.valve_angle_deg)))
        outer, port = openings.valve_port(wall, specification.valve, spoke, len(review.trim))
        build, additions = replace(build, wall=replace(wall, outer=outer)), [*additions, port]
    additions += build_shell(build)
    if specification.vents:
        free = build.on_wall(openings.unshaped(review))[: wall.below_flare + 1] > 0.5
        others = [each for each in additions if isinstance(each, Feature)]
        additions += openings.vents(build.wall, specification.vent_diameter_mm, free, plain, others)
    return build, additions


def _fitting(build: Build) -> Iterator[Feature]:
    if part := build.end.fitting_in:
        for hole in openings.fitting_cuts(build.specification.fitting, build.wall):
            yield replace(hole, part=part)


def _part(build: Build, piece: Piece, features: Sequence[Feature]) -> Part:
    """A piece with its features, proved sound and stood on the printer's bed."""
    own = [feature for feature in features if feature.part == piece.name]
    solid = union([piece.solid, *(feature.solid for feature in own if feature.action == "add")])
    cuts = [feature.solid for feature in own if feature.action == "cut"]
    cuts.append(Solid.cube((BED_MM,) * 3).translate((-BED_MM / 2, -BED_MM / 2, -BED_MM)))
    up = unit(np.array(piece.up, float))
    turned = (
        Frame(np.zeros(3), np.eye(3)) if piece.up == UP else Frame.facing(np.zeros(3), perpendicular(up), up)
    )
    solid, *cuts = (placed(each, turned.inverse) for each in (solid, *cuts))
    mesh = sound_mesh(solid, cuts, piece.label.lower())
    lowest = np.array([0, 0, np.round(mesh.vertices[:, 2].min() / GRAIN_MM) * GRAIN_MM])
    frame = build.design.limb.frame.then(build.bench).then(turned).then(Frame(lowest, np.eye(3)))
    density = build.specification.density_g_ml
    return Part(
        piece.name, piece.label, Mesh(mesh.vertices - lowest, mesh.faces), frame, piece.material, density
    )
