"""The prosthetist's changes to a proposal, as data. Places are anatomical, so they suit a later scan too."""

from collections.abc import Container, Iterator
from typing import Annotated, Any

from pydantic import Field, ValidationError

from socketassist.core.errors import InputError
from socketassist.core.level import spoken
from socketassist.core.template import MAX_CARVE_MM, MAX_DEPTH_MM, FrozenModel

Depth = Annotated[float, Field(ge=-MAX_DEPTH_MM, le=MAX_CARVE_MM)]
Shift = Annotated[float, Field(ge=-80, le=80)]
Angle = Annotated[float, Field(ge=-360, le=360)]
Factor = Annotated[float, Field(ge=0.3, le=3)]
HalfSize = Annotated[float, Field(ge=5, le=150)]


class ZoneMove(FrozenModel):
    up_mm: Shift = 0
    around_mm: Shift = 0  # towards larger angles
    width: Factor = 1
    height: Factor = 1


class Patch(FrozenModel):
    """A carve or a relief that is added to whatever is there."""

    depth_mm: Depth
    angle_deg: Angle
    up_mm: Annotated[float, Field(ge=-600, le=200)]  # from the level's datum
    half_width_mm: HalfSize = 20
    half_height_mm: HalfSize = 20


class BrimMove(FrozenModel):
    angle_deg: Angle
    up_mm: Shift
    half_width_deg: Annotated[float, Field(ge=10, le=360)] = 50  # 360 moves the whole brim


class Edits(FrozenModel):
    depths: dict[str, Depth] = {}
    moves: dict[str, ZoneMove] = {}
    patches: Annotated[
        dict[Annotated[str, Field(min_length=1, max_length=80)], Patch], Field(max_length=60)
    ] = {}
    volume_percent: Annotated[float, Field(ge=-15, le=15)] = 0
    sock_ply: Annotated[int, Field(ge=-15, le=15)] = 0  # positive makes room for socks
    lengthen_mm: Annotated[float, Field(ge=-10, le=40)] = 0
    smooth_mm: Annotated[float, Field(ge=0, le=15)] = 0
    brim: Annotated[tuple[BrimMove, ...], Field(max_length=60)] = ()

    def __bool__(self) -> bool:
        return any(value for _, value in self)

    def but(self, **changes: Any) -> "Edits":
        try:
            return Edits.model_validate(dict(self) | changes)
        except ValidationError as errors:
            error = errors.errors()[0]
            name = next(str(part) for part in reversed(error["loc"]) if not isinstance(part, int))
            rule = error["msg"].replace("Input", "It", 1)
            raise InputError(f"the {spoken(name)} can't be {error['input']!r:.40}. {rule}.") from None

    def for_zones(self, zones: Container[str]) -> "Edits":
        """Without the edits to any other zone."""
        depths = {name: depth for name, depth in self.depths.items() if name in zones}
        return self.but(
            depths=depths, moves={name: move for name, move in self.moves.items() if name in zones}
        )

    def described(self) -> Iterator[str]:
        """Each edit in words."""
        for name, depth in self.depths.items():
            yield f"{spoken(name).capitalize()}: depth set to {depth:g} mm."
        for name, move in self.moves.items():
            yield (
                f"{spoken(name).capitalize()}: moved {move.up_mm:g} mm up and {move.around_mm:g} mm around, "
                f"at {move.width:.0%} of its width and {move.height:.0%} of its height."
            )
        for name, patch in self.patches.items():
            yield (
                f"{name}: a {'carve' if patch.depth_mm > 0 else 'relief'} of {abs(patch.depth_mm):g} mm, "
                f"{2 * patch.half_width_mm:.0f} by {2 * patch.half_height_mm:.0f} mm, at "
                f"{patch.angle_deg:.0f} degrees "
                f"and a height of {patch.up_mm:.0f} mm."
            )
        for value, words in (
            (self.volume_percent, "Volume changed by {:+g} %."),
            (self.sock_ply, "Room changed by {:+g} sock ply."),
            (self.lengthen_mm, "Length changed by {:+g} mm."),
            (self.smooth_mm, "Smoothed over {:g} mm."),
        ):
            if value:
                yield words.format(value)
        for brim in self.brim:
            where = "all round" if brim.half_width_deg == 360 else f"at {brim.angle_deg:g} degrees"
            yield f"Trimline {'raised' if brim.up_mm > 0 else 'lowered'} by {abs(brim.up_mm):g} mm {where}."
