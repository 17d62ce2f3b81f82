"""How a design is to be made."""

from os import PathLike, fspath
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, Strict

from socketassist.core.template import Angle
from socketassist.fabrication.hardware import Checked, Fitting, Valve, built_in, load_hardware

Number = Annotated[float, Strict()]
Offset = Annotated[Number, Field(ge=-30, le=30)]
Room = Annotated[Number, Field(ge=50, le=2000)]
_PATH_AS_TEXT = BeforeValidator(lambda value: fspath(value) if isinstance(value, PathLike) else value)


class Fabrication(Checked):
    """The prosthetist's choices. None stands for the template's value, or else the usual one."""

    wall_mm: Annotated[Number, Field(ge=1.5, le=15)] | None = None
    flare_mm: Annotated[Number, Field(ge=0, le=6)] | None = None  # usually in step with the limb's size
    fitting: Annotated[str | Fitting | None, _PATH_AS_TEXT] = None
    valve: Annotated[Annotated[bool, Strict()] | str | Valve | None, _PATH_AS_TEXT] = None
    valve_angle_deg: Angle | None = None
    vents: Annotated[bool, Strict()] | None = None
    vent_diameter_mm: Annotated[Number, Field(ge=2, le=12)] | None = None
    flexion_deg: Annotated[Number, Field(ge=-20, le=45)] | None = None
    contracture_deg: Annotated[Number, Field(ge=0, le=45)] | None = None
    adduction_deg: Annotated[Number, Field(ge=-20, le=20)] | None = None
    anterior_mm: Offset | None = None  # of the fitting, from under the socket's end
    lateral_mm: Offset | None = None
    extension_mm: Annotated[Number, Field(ge=0, le=200)] | None = None
    density_g_ml: Annotated[Number, Field(ge=0.3, le=3)] | None = None
    printer_mm: tuple[Room, Room, Room] | None = None
    aop_spokes: Annotated[int, Strict(), Field(ge=24, le=720)] | None = None
    aop_slice_mm: Annotated[Number, Field(ge=0.5, le=10)] | None = None

    def changed(self, **changes: Any) -> Self:
        """These settings with some replaced, and checked again."""
        return self.model_validate(dict(self) | changes)

    def self_contained(self) -> Self:
        """With a user's own fitting and valve read in, so that a saved copy needs no other file."""
        parts: dict[str, Any] = {"fitting": Fitting, "valve": Valve}
        return self.changed(
            **{
                key: load_hardware(kind, choice)
                for key, kind in parts.items()
                if isinstance(choice := getattr(self, key), str) and choice.lower() not in built_in(kind)
            }
        )
