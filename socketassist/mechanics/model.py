"""One limb's finite-element model, and the two stages of a load: donning, and then bearing.

Donning closes the socket on the flesh without friction, with the bones where the design has them. Bearing
frees the bones, and applies the load with friction from where donning left the skin.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np

from socketassist.core.errors import SocketAssistError
from socketassist.core.evidence import Figure
from socketassist.core.interface import Interface
from socketassist.core.limb import Limb
from socketassist.geometry.arrays import Array, dot, norm, smoothstep
from socketassist.geometry.grid import look_up
from socketassist.mechanics.banded import Band
from socketassist.mechanics.conditions import LoadCase, Tissue
from socketassist.mechanics.contact import Contact, Wall
from socketassist.mechanics.equilibrium import Problem, Response, Solution, State, Tangent
from socketassist.mechanics.facets import FACET_SHAPES, Facets
from socketassist.mechanics.meshing import LimbMesh, mesh_limb
from socketassist.mechanics.moved_wall import in_moved_wall
from socketassist.mechanics.newton import by_increments, newton
from socketassist.mechanics.solid import SHAPES, ElasticBody, moduli
from socketassist.mechanics.wall import BRIM_REACH_MM, SocketWall
from socketassist.socket.layout import Layout
from socketassist.socket.measurement import Review

POISSON = Figure(0.49, "assumed", "flesh and liners are nearly incompressible")
LINER_KPA = Figure(200.0, "assumed", "Young's modulus of an elastomer liner")
CONTACT_KPA_PER_MM = Figure(200.0, "assumed", "a sock and the skin's texture give 0.5 mm under 100 kPa")
STICK_MM = Figure(0.3, "assumed", "a sock shears about this far before it slips")
ONSET_MM = 0.2  # well under the error of making a socket
KPA = 1e-3  # in MPa
TENDON_EDGE = (0.7, 1.3)  # of its radius: it fades into the flesh over about one brick
USUAL_TOP_MM = 90.0  # above the datum, for a limb of the usual size; a higher brim gets the whole chart
PREVIEWED_MM = 3.0  # after an edit that presses in by less, the preview is the better first guess
KEPT_MODELS = 1  # it holds about 100 MB, and is built again in a few tenths of a second


class LoadError(SocketAssistError):
    """No load can be estimated. The `code` is "no_bones", "no_limb", "no_load_model" or "not_converged"."""

    usual_code = "not_converged"


@dataclass(frozen=True)
class Variant:
    """A load that differs a little from one that is solved: in its solid, its wall or its friction."""

    solid: ElasticBody | None = None
    wall: Wall | None = None
    friction_factor: float = 1.0


@dataclass(frozen=True, eq=False)
class Loaded:
    """A limb in equilibrium in a socket."""

    model: "LimbMechanics"
    wall: SocketWall
    donned: Solution
    bearing: Solution

    def responses(self, variants: Sequence[Variant]) -> list[Response]:
        """The outcome of each variant, through both stages, to first order."""

        def varied(problem: Problem, variant: Variant, anchors: Array | None) -> Problem:
            contact = replace(
                problem.contact,
                wall=variant.wall or self.wall,
                friction=problem.contact.friction * variant.friction_factor,
                anchors=anchors,
            )
            return replace(problem, solid=variant.solid or problem.solid, contact=contact)

        donned = self.donned.responses([varied(self.donned.problem, variant, None) for variant in variants])
        return self.bearing.responses(
            [varied(self.bearing.problem, v, d.points) for v, d in zip(variants, donned, strict=True)]
        )


@dataclass(eq=False)
class LimbMechanics:
    """What doesn't change between edits: the mesh, its matrices' patterns and its materials.

    `last` holds the latest equilibrium, and is only ever a first guess. It is immutable and replaced whole,
    so threads may share a model.
    """

    mesh: LimbMesh
    tissue: Tissue
    last: Mapping[str | None, Solution] = field(default_factory=dict)  # by load case; None for the donning

    @cached_property
    def band(self) -> Band:
        return Band(self.mesh.bricks.pairs, self.mesh.free)

    @cached_property
    def facets(self) -> Facets:
        return Facets(self.mesh.surface[self.mesh.quads], self.mesh.bricks.pairs)

    @cached_property
    def _tendon_kpa(self) -> Array:
        """(bricks,): what the tendons add to the flesh's modulus."""
        points = SHAPES @ self.mesh.nodes(self.mesh.depth_mm)[self.mesh.bricks.corners]
        added = np.zeros(len(points))
        for tendon in self.tissue.tendons:
            offset, along = points - tendon.start_mm, np.subtract(tendon.end_mm, tendon.start_mm)
            apart = norm(offset - np.clip(offset @ along / dot(along, along), 0, 1)[..., None] * along)
            inside = 1 - smoothstep(apart / tendon.radius_mm, *TENDON_EDGE)
            added += inside.mean(1) * (tendon.modulus_kpa.value - self.tissue.flesh_kpa.value)
        return added

    def solid_with(
        self, more_mm: Array | float = 0.0, flesh: float = 1.0, tendon: float = 1.0
    ) -> ElasticBody:
        """The solid with this much more cover in each column, and its moduli scaled by these factors."""
        young = flesh * self.tissue.flesh_kpa.value + tendon * self._tendon_kpa
        young = np.where(self.mesh.in_liner, LINER_KPA.value, young)
        nodes = self.mesh.nodes(self.mesh.depth_mm + more_mm)
        return ElasticBody(self.mesh.bricks, nodes, *moduli(KPA * young, POISSON.value))

    @cached_property
    def solid(self) -> ElasticBody:
        return self.solid_with()

    @cached_property
    def _from_chart(self) -> Array:
        """(2, contact points): the chart's fractional ring and spoke at each."""
        return (self.mesh.corner_places @ FACET_SHAPES.T).reshape(2, -1)

    def at_points(self, field: Array) -> Array:
        """(contact points,): a field on the chart, at each."""
        return look_up(field, *self._from_chart)

    def loaded(self, review: Review, case: LoadCase) -> Loaded:
        """The limb in this socket under this load. Raises `LoadError` if no equilibrium is reached."""
        if self.solid.tangled:
            raise LoadError(
                "the load estimate can't converge, because this limb folds too sharply to be divided into "
                "elements. There are no figures. A scan with the joint less bent would help.",
                stage="meshing",
            )
        wall, last = SocketWall.of(review), self.last
        earlier, guess = last.get(None), None
        if earlier:
            guess = in_moved_wall(earlier, wall, 0.0)[1], earlier.tangent
        donned, guess = self._don(wall, guess), None
        if earlier and (before := last.get(case.name)):
            if _deepest_closing_mm(earlier, wall) < PREVIEWED_MM:
                state = in_moved_wall(before, wall, donned.outcome.points - earlier.outcome.points)[1]
            else:
                change = donned.state.displacements - earlier.state.displacements
                state = replace(before.state, displacements=before.state.displacements + change)
            guess = state, before.tangent
        bearing = self._bear(donned, case, guess)
        self.last = {None: donned, case.name: bearing}
        return Loaded(self, wall, donned, bearing)

    def _don(self, wall: SocketWall, guess: tuple[State, Tangent] | None) -> Solution:
        above = smoothstep(self.at_points(wall.above_brim_mm) / BRIM_REACH_MM, 0.75, 1)
        areas = self.facets.areas(self.solid.nodes) * (1 - above)
        contact = Contact(wall, areas, KPA * CONTACT_KPA_PER_MM.value, ONSET_MM, stick_mm=STICK_MM.value)
        problem = Problem(self.solid, self.band, self.facets, contact)
        if guess and (solution := newton(problem, *guess)):
            return solution
        overlap = np.maximum(wall(self.facets.to_points @ self.solid.nodes)[0], 0)
        if solution := by_increments(
            lambda share: replace(problem, contact=replace(contact, clearance_mm=(1 - share) * overlap)),
            State(np.zeros(self.solid.nodes.shape)),
        ):
            return solution
        raise LoadError(
            "the load estimate didn't converge as the limb was put into the socket, so there are no "
            f"figures. The socket presses in by up to {overlap.max():.0f} mm: it may be too tight.",
            stage="donning",
        )

    def _bear(self, donned: Solution, case: LoadCase, guess: tuple[State, Tangent] | None) -> Solution:
        held, anchors = donned.residual.on_wall, donned.residual.touch.points
        contact = replace(donned.problem.contact, friction=self.tissue.friction.value, anchors=anchors)
        load = load_on_core(case)
        problem = replace(donned.problem, contact=contact, load=load)
        if guess and (solution := newton(problem, *guess)):
            return solution
        if solution := by_increments(
            lambda share: replace(problem, load=share * load + (1 - share) * held), donned.state
        ):
            return solution
        raise LoadError(
            f"the load estimate didn't converge under the load ({case.label.lower()}), so there are no "
            "figures. The socket may be too loose to hold the limb, or the load too great for its tissue.",
            stage="bearing",
        )


def _deepest_closing_mm(solved: Solution, wall: SocketWall) -> float:
    """The most by which this wall lies further into the skin than the earlier one."""
    touch = solved.residual.touch
    return float((wall(touch.points)[0] - touch.overlap)[solved.problem.contact.areas > 0].max())


def load_on_core(case: LoadCase) -> Array:
    """(6,): the force and the moment that the wall must take."""
    return -np.append(case.force_n, np.cross(case.through_mm, case.force_n))


@dataclass(frozen=True)
class _Recipe:
    """Whatever a model depends on. Layouts of one limb and liner have the same skin, so any will do."""

    limb: Limb
    interface: Interface
    top_ring: int
    tissue: Tissue
    layout: Layout = field(compare=False)


@lru_cache(maxsize=KEPT_MODELS)
def _model(recipe: _Recipe) -> LimbMechanics:
    return LimbMechanics(mesh_limb(recipe.layout, recipe.top_ring, core=recipe.tissue.core), recipe.tissue)


def model_for(review: Review, tissue: Tissue) -> LimbMechanics:
    """The model of a socket's limb. The last one is kept."""
    layout = review.layout
    return _model(_Recipe(review.limb, layout.interface, top_ring(review), tissue, layout))


def top_ring(review: Review) -> int:
    """The chart's ring at which the mesh ends. It is the same for most edits of the trimline."""
    layout = review.layout
    heights = layout.skin.spine.heights()
    brim = np.interp(review.trim.max(), np.arange(len(heights)), heights)
    usual = layout.datum_z + USUAL_TOP_MM * review.limb.scale
    top = usual if brim + BRIM_REACH_MM / 2 < usual else np.inf
    return min(int(np.searchsorted(heights, top)), len(heights) - 1)
