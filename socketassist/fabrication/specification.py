"""Fabrication settings with every blank filled in."""

from dataclasses import dataclass

import numpy as np

from socketassist.core.evidence import Figure
from socketassist.design.proposal import Design
from socketassist.fabrication.hardware import Fitting, Valve, load_hardware
from socketassist.fabrication.settings import Fabrication
from socketassist.geometry.sections import curve_at

VALVE_ANGLE_DEG = Figure(-135.0, "assumed", "medial and behind, away from bone and from knocks")
VENT_MM = Figure(5.0, "assumed", "small enough that skin doesn't swell into it")
DENSITY_G_ML = Figure(1.25, "assumed", "solid PLA or PETG")
FLARE_SHARE = Figure(0.05, "assumed", "the brim turns out by this share of the socket's radius")
USUAL_FLARE_MM = (1.5, 3.0)
PRINTER_MM = (300.0, 300.0, 400.0)
USUAL_VALVE = "plain"


@dataclass(frozen=True)
class Specification:
    """The fields of `Fabrication` that a shell is made from."""

    wall_mm: float
    flare_mm: float
    fitting: Fitting
    valve: Valve | None
    valve_angle_deg: float
    vents: bool
    vent_diameter_mm: float
    flexion_deg: float
    contracture_deg: float
    adduction_deg: float
    anterior_mm: float
    lateral_mm: float
    extension_mm: float
    density_g_ml: float
    printer_mm: tuple[float, float, float]

    @classmethod
    def of(cls, design: Design, settings: Fabrication) -> "Specification":
        making, review = design.template.making, design.review
        radius = curve_at(review.socket.radii, review.trim).mean()
        usual = {
            "wall_mm": making.wall_mm,
            "flare_mm": round(float(np.clip(FLARE_SHARE.value * radius, *USUAL_FLARE_MM)), 1),
            "valve_angle_deg": VALVE_ANGLE_DEG.value,
            "vents": False,
            "vent_diameter_mm": VENT_MM.value,
            "flexion_deg": making.flexion_deg,
            "adduction_deg": making.adduction_deg,
            "density_g_ml": DENSITY_G_ML.value,
            "printer_mm": PRINTER_MM,
        } | dict.fromkeys(("contracture_deg", "anterior_mm", "lateral_mm", "extension_mm"), 0.0)
        chosen = {key: value for key, value in settings if value is not None}
        valve = USUAL_VALVE if settings.valve is True else settings.valve
        return cls(
            fitting=load_hardware(Fitting, chosen.get("fitting", making.fitting)),
            valve=load_hardware(Valve, valve) if valve else None,
            **{key: chosen.get(key, value) for key, value in usual.items()},
        )
