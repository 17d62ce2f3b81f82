"""A built shell under its level's test loads, and what that shows in the clinic's words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial import cKDTree

from socketassist.core.flags import Flag
from socketassist.core.level import spoken
from socketassist.core.patient import Patient
from socketassist.fabrication.bench import true_hand
from socketassist.fabrication.build import Build, Feature
from socketassist.fabrication.proved_builder import ProvedShellBuilder
from socketassist.fabrication.structure import base_of, structure_of
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, norm
from socketassist.socket.places import direction
from socketassist.strength.base import Base
from socketassist.strength.result import PASS_FACTOR, Strength, WeakPlace
from socketassist.strength.stresses import Stresses, stresses
from socketassist.strength.structure import ProofLoad, Structure
from socketassist.strength.wall_stress import ELEMENTS

NEAR_MM = 6.0  # a place is named after an edge or an opening that is this close
JOINS_BASE_MM = 22.0  # above the base or the socket's floor, the wall still runs into the pedestal
IN_ZONE = 0.5  # a zone's share
BASE_SHOWN_MM = 20.0  # on the map, each of the base's checks colours the end this far around it
CORNERS = (("front lateral", "back lateral"), ("front medial", "back medial"))
_SOURCE = "derived: finite elements, under test loads that are adapted from ISO 10328"


@dataclass(frozen=True, eq=False)
class Proof:
    """One shell, tested for a patient whose weight is known. Fewer `elements` give a quicker first look."""

    builder: ProvedShellBuilder
    build: Build
    features: Sequence[Feature]
    patient: Patient
    elements: int = ELEMENTS

    @cached_property
    def structure(self) -> Structure:
        return structure_of(self.build, self.features)

    @cached_property
    def base(self) -> Base:
        return base_of(self.build, self.features)

    @cached_property
    def loads(self) -> tuple[ProofLoad, ...]:
        return tuple(self.builder.proof_loads(self.build.specification, self.build.bench, self.patient))

    @cached_property
    def bearing(self) -> Array:
        """(rows, columns): how firm the limb is."""
        return self.on_nodes(self.builder.bearing(self.build.design))

    @cached_property
    def stresses(self) -> Stresses:
        material = self.build.specification.material
        figures = (material.poisson, material.across_layers, self.elements)
        return stresses(self.structure, self.base, self.bearing, self.loads, *figures)

    def on_nodes(self, field: Array) -> Array:
        """A field of the design's chart, at the structure's nodes."""
        return grid.look_up(field, self.structure.rings, self.structure.spokes[None])

    @cached_property
    def _tests(self) -> tuple[Array, Array]:
        """(2, loads) newtons and (2,) strengths in MPa: for one overload, and for fatigue."""
        material = self.build.specification.material
        forces = np.array([(load.overload_n, load.repeated_n) for load in self.loads]).T
        return forces, material.strength_mpa * np.array([1, material.fatigue])

    @cached_property
    def _hardest(self) -> Array:
        """(loads,): the share of the strength that is used by a stress of 1 MPa for each newton."""
        forces, strengths = self._tests
        return (forces / strengths[:, None]).max(0)

    @cached_property
    def wall_usage(self) -> Array:
        """(rows, columns): the share of its strength that the wall uses, at the worst."""
        return (self._hardest[:, None, None, None] * self.stresses.wall).max((0, 1))

    @cached_property
    def base_usage(self) -> Array:
        """(loads, n): the same, for each of the base's checks."""
        return self._hardest[:, None] * self.stresses.base

    def strength(self) -> Strength:
        """The result, with its flags."""
        weakest, fatigue = (self._weakest(*test) for test in zip(*self._tests, strict=True))
        weight_kg, activity = self.patient.weight_kg or 0.0, self.patient.activity or "moderate"
        name = self.build.specification.material.name
        strength = Strength(name, weight_kg, activity, weakest, fatigue, self._on_chart())
        return replace(strength, flags=tuple(self._flags(strength)))

    def _weakest(self, forces: Array, strength_mpa: float) -> WeakPlace:
        wall, base = forces[:, None, None, None] * self.stresses.wall, forces[:, None] * self.stresses.base
        if base.max(initial=0) > wall.max():
            load, check = np.unravel_index(base.argmax(), base.shape)
            stress_mpa, at = base.max(), self.stresses.base_places[load, check]
            place = self._in_the_base(at)
        else:
            load, side, row, column = np.unravel_index(wall.argmax(), wall.shape)
            stress_mpa, at = wall.max(), self.structure.sheets[side, row, column]
            place = self._in_the_wall(int(row), int(column))
        x, y, z = self.build.design.limb.frame.then(self.build.bench).to_world(at).tolist()
        factor, label = float(strength_mpa / stress_mpa), self.loads[load].label
        return WeakPlace(factor, (x, y, z), place, label, float(forces[load]), float(stress_mpa))

    def _in_the_base(self, at: Array) -> str:
        x, y, _ = true_hand(self.build.design.limb.side).to_local(at)
        if at[2] == self.base.seat_mm:
            return f"the base, beside the {CORNERS[int(x > 0)][int(y > 0)]} nut"
        return f"the base, {direction(np.arctan2(-x, -y))}"

    def _in_the_wall(self, row: int, column: int) -> str:
        structure, design = self.structure, self.build.design
        layout, at = design.review.layout, structure.inner[row, column]
        side = direction(2 * np.pi * structure.spokes[column] / len(design.review.trim))
        above_mm = self.on_nodes(layout.skin.heights)[row, column] - layout.datum_z
        datum = spoken(design.limb.level.datum)
        level = f"{abs(above_mm):.0f} mm {'above' if above_mm > 0 else 'below'} the {datum}"
        if structure.clearance[row, column] < NEAR_MM:
            return f"the edge of the opening {side}, {level}"
        from_bores = norm(structure.bores[:, :3] - structure.sheets[:, None, row, column])
        if (from_bores < structure.bores[:, 3] / 2 + NEAR_MM).any():
            return f"the edge of the hole {side}, {level}"
        if norm(structure.inner[-1] - at).min() < NEAR_MM:
            return f"the brim {side}, {level}"
        if (
            structure.outer[row, column, 2]
            < max(self.base.top_mm, structure.inner[..., 2].min()) + JOINS_BASE_MM
        ):
            return f"the socket's end {side}, where the wall meets the base"
        for name, share in layout.shares.items():
            if self.on_nodes(share)[row, column] > IN_ZONE:
                return f"the wall at the {design.template.zones[name].label.lower()}"
        return f"the wall {side}, {level}"

    def _on_chart(self) -> Array:
        structure, usage = self.structure, self.wall_usage.copy()
        low = structure.outer[..., 2] <= self.base.top_mm
        for share, at in zip(self.base_usage.ravel(), self.stresses.base_places.reshape(-1, 3), strict=True):
            near = low & (norm(structure.outer[..., :2] - at[:2]) < BASE_SHOWN_MM)
            usage[near] = np.maximum(usage[near], share)
        nodes = np.stack(np.broadcast_arrays(structure.rings, structure.spokes), -1).reshape(-1, 2)
        chart = np.moveaxis(np.indices(self.build.inside.radii.shape), 0, -1)
        nearest = cKDTree(nodes, balanced_tree=False).query(chart, eps=0.5)[1]
        return np.round(usage.ravel()[nearest], 2)

    def _flags(self, strength: Strength) -> Iterator[Flag]:
        specification = self.build.specification
        if not strength.passes:
            worst = strength.worst
            how = "under one overload" if strength.safety_factor < PASS_FACTOR else "with years of walking"
            if worst.place.startswith("the base"):
                remedy = "Choose a stronger base or material, or bring the adapter under the limb."
            elif self.builder.reinforces(specification):
                remedy = "Choose a stronger material, or leave out the windows and vents there."
            else:
                remedy = (
                    "Turn on the setting that reinforces it, thicken the wall or choose a stronger material."
                )
            yield Flag(
                "too_weak",
                "alert",
                "shell",
                f"At {strength.weight_kg:.4g} kg, the socket may break {how}: its safety factor is "
                f"{worst.shown}. It is weakest at {worst.place}. Material: {specification.material.title}.",
                remedy,
                _SOURCE,
                round(worst.safety_factor, 2),
                position=worst.position,
            )
        if not len(self.base.bolts):
            yield Flag(
                "joint_not_checked",
                "warning",
                "fitting",
                "The adapter has no bolts with nuts, so the strength estimate leaves out how it is fixed.",
                "Printed sockets often break there. Test the joint, or choose a bolted adapter.",
                _SOURCE,
            )
