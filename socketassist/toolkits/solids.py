"""Solids to build parts from, and the wall that they go on. `a + b` joins two, and `a - b` cuts."""

# ruff: noqa: F401
from socketassist.fabrication.bases import BASES, PLAIN
from socketassist.fabrication.bench import middle, true_hand
from socketassist.fabrication.build import EVERY_PART, Addition, End
from socketassist.fabrication.copying import copied_base, original_base
from socketassist.fabrication.hardware import DistalFitting, Hardware
from socketassist.fabrication.height import fitting_height_mm
from socketassist.fabrication.material import Material
from socketassist.fabrication.pad import pad_room
from socketassist.fabrication.parts import Shell
from socketassist.fabrication.proved_builder import ProvedShellBuilder
from socketassist.fabrication.solid import (
    Solid,
    bore,
    circle,
    enclosed_by,
    hull,
    loft,
    mesh_of,
    placed,
    rounded_box,
    slab,
)
from socketassist.fabrication.wall import CLEARANCE_MM, Wall
from socketassist.strength.structure import ProofLoad

__all__ = [name for name in dir() if not name.startswith("_")]  # so that `help` lists them
