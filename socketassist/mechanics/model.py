"""One limb's finite-element model, and the two stages of a load: donning, then bearing."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from socketassist.core.evidence import Figure
from socketassist.geometry.arrays import Array, dot, norm, smoothstep
from socketassist.mechanics.banded import Band
from socketassist.mechanics.conditions import LoadCase, Tissue
from socketassist.mechanics.contact import Contact
from socketassist.mechanics.equilibrium import Problem, Solution, State, by_increments, newton
from socketassist.mechanics.facets import Facets
from socketassist.mechanics.meshing import LimbMesh
from socketassist.mechanics.solid import SHAPES, Solid, moduli
from socketassist.mechanics.wall import BRIM_REACH_MM, SocketWall

POISSON = Figure(0.49, "assumed", "flesh and liners are nearly incompressible")
LINER_KPA = Figure(200.0, "assumed", "Young's modulus of an elastomer liner")
CONTACT_KPA_PER_MM = Figure(200.0, "assumed", "a sock and the skin's texture give 0.5 mm under 100 kPa")
STICK_MM = Figure(0.3, "assumed", "a sock shears about this far before it slips")
ONSET_MM = 0.2
KPA = 1e-3  # in MPa


@dataclass(frozen=True, eq=False)
class LimbModel:
    mesh: LimbMesh
    tissue: Tissue

    @cached_property
    def band(self) -> Band:
        return Band(self.mesh.bricks.pairs, self.mesh.free)

    @cached_property
    def facets(self) -> Facets:
        return Facets(self.mesh.surface[self.mesh.quads], self.mesh.bricks.pairs)

    @cached_property
    def tendon_kpa(self) -> Array:
        """(bricks,): what the tendons add to the flesh's modulus."""
        points = SHAPES @ self.mesh.nodes(self.mesh.depth_mm)[self.mesh.bricks.corners]
        added = np.zeros(len(points))
        for tendon in self.tissue.tendons:
            offset, along = points - tendon.start_mm, np.subtract(tendon.end_mm, tendon.start_mm)
            apart = norm(offset - np.clip(offset @ along / dot(along, along), 0, 1)[..., None] * along)
            inside = 1 - smoothstep(apart / tendon.radius_mm, 0.7, 1.3)
            added += inside.mean(1) * (tendon.modulus_kpa.value - self.tissue.flesh_kpa.value)
        return added

    def solid_with(self, depth_mm: Array | float = 0.0, flesh: float = 1.0, tendon: float = 1.0) -> Solid:
        """The solid with this much more cover, and its moduli scaled."""
        young = flesh * self.tissue.flesh_kpa.value + tendon * self.tendon_kpa
        young = np.where(self.mesh.in_liner, LINER_KPA.value, young)
        nodes = self.mesh.nodes(self.mesh.depth_mm + depth_mm)
        return Solid(self.mesh.bricks, nodes, *moduli(KPA * young, POISSON.value))

    @cached_property
    def solid(self) -> Solid:
        return self.solid_with()

    def donning(self, wall: SocketWall) -> Problem:
        mesh = self.mesh
        above = self.facets.to_points @ mesh.sampled(wall.above_brim_mm).repeat(mesh.height)
        areas = self.facets.areas(self.solid.nodes)
        areas *= 1 - smoothstep(above, 0.75 * BRIM_REACH_MM, BRIM_REACH_MM)
        contact = Contact(wall, areas, KPA * CONTACT_KPA_PER_MM.value, ONSET_MM)
        return Problem(self.solid, self.band, self.facets, contact)

    def bearing(self, donning: Problem, anchors: Array, case: LoadCase) -> Problem:
        contact = replace(donning.contact, friction=self.tissue.friction.value, anchors=anchors, stick_mm=STICK_MM.value)
        load = -np.append(case.force_n, np.cross(case.through_mm, case.force_n))
        return replace(donning, contact=contact, load=load)


def don(problem: Problem) -> Solution | None:
    overlap = np.maximum(problem.contact.touch(problem.facets.to_points @ problem.solid.nodes).overlap, 0)
    return by_increments(
        lambda share: replace(problem, contact=replace(problem.contact, clearance_mm=(1 - share) * overlap)),
        State(np.zeros(problem.solid.nodes.shape)),
    )


def bear(problem: Problem, donned: Solution) -> Solution | None:
    return by_increments(
        lambda share: replace(problem, load=share * problem.load + (1 - share) * donned.residual.on_wall),
        donned.state,
    )
