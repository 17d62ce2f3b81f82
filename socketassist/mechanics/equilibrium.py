"""The equilibrium of a solid on a rigid core, pressed against a rigid wall, by Newton's method.

The solid is followed in its core's frame, where turning the core strains nothing. Under a load, the core's six
freedoms border the band of the solid's stiffness.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from socketassist.geometry.arrays import Array, Value, norm
from socketassist.geometry.frames import rotation
from socketassist.mechanics.banded import Band, Factors
from socketassist.mechanics.contact import Contact, Touch, TouchRates, predicted
from socketassist.mechanics.facets import Facets
from socketassist.mechanics.solid import Solid, Strained

LEVER_MM = 100.0  # turns a moment into a force, and an angle into a distance, to judge them alike
TOLERANCE_MM = 0.02  # of the last Newton step; what is left after it is far less
TOLERANCE_N = 0.02  # of the force that is left unbalanced at any node, or on the core
MAX_STEP_MM = 6.0  # about the size of the wall's features, beyond which its tangent says nothing
MAX_TRAVEL_MM = 60.0  # a core that moves further has left its socket
MAX_ITERATIONS = 40
DAMPING_N_PER_MM = 0.5  # in the tangent alone, so that a core that touches nothing yet still has a step
MIN_INCREMENT, MAX_INCREMENTS = 1 / 16, 1
DEBUG = False
NEAR = 2.5
COUNT = [0]


@dataclass(frozen=True, eq=False)
class Problem(Value):
    """A solid, the nodes of it that can touch the wall, and what acts on its core."""

    solid: Solid
    band: Band
    facets: Facets
    contact: Contact
    # (6,): the force and the moment at the core's origin, in the wall's frame. Without it, the core is held.
    load: Array | None = None


@dataclass(frozen=True, eq=False)
class State(Value):
    """A solid's displacements in its core's frame, and that frame's place in the wall's."""

    displacements: Array  # (nodes, 3)
    turn: Array = field(default_factory=lambda: np.eye(3))  # applied to row vectors
    shift: Array = field(default_factory=lambda: np.zeros(3))

    def stepped(self, nodes: Array, core: Array) -> "State":
        return State(self.displacements + nodes, self.turn @ rotation(core[3:]), self.shift + core[:3])


@dataclass(frozen=True, eq=False)
class Residual(Value):
    """A problem's unbalanced forces in one state."""

    state: State
    strained: Strained
    touch: Touch
    nodes: Array  # (unknowns,)
    on_wall: Array  # (6,): the contact's force, and its moment about the core's origin
    core: Array  # (6,)

    @classmethod
    def of(cls, problem: Problem, state: State) -> "Residual":
        positions = problem.solid.nodes + state.displacements
        strained, arms = problem.solid.strained(positions), problem.facets.to_points @ positions @ state.turn
        touch = problem.contact.touch(arms + state.shift)
        forces = strained.forces + problem.facets.to_nodes @ (touch.forces @ state.turn.T)
        on_wall = np.append(touch.forces.sum(0), np.cross(arms, touch.forces).sum(0))
        core = np.zeros(6) if problem.load is None else on_wall - problem.load
        return cls(state, strained, touch, forces[problem.band.free], on_wall, core)

    @property
    def largest_n(self) -> float:
        return float(np.abs(np.concatenate([self.nodes, self.core[:3], self.core[3:] / LEVER_MM])).max())


@dataclass(frozen=True, eq=False)
class Tangent(Value):
    """A factorised stiffness, with the core's freedoms eliminated through their Schur complement."""

    free: Array
    factors: Factors
    rates: TouchRates
    following: Array  # (unknowns, 6): how the nodes give way as the core moves
    coupling: Array  # (6, unknowns): the force on the core as the nodes move
    core_compliance: Array  # (6, 6)

    @classmethod
    def of(cls, problem: Problem, at: Residual, ratios: Array, pressure: Array, grip: Array, geometric: float) -> "Tangent":
        rates, turn, free = problem.contact.rates(at.touch, pressure, grip, geometric), at.state.turn, problem.band.free
        blocks = problem.solid.stiffness(at.strained, ratios, geometric)
        turned = rates.forces.reshape(-1, 9) @ np.kron(turn, turn).T
        blocks += (problem.facets.to_pairs @ turned).reshape(-1, 3, 3)
        factors = problem.band.factorise(blocks)
        if problem.load is None:
            none = np.zeros((int(free.sum()), 6))
            return cls(free, factors, rates, none, none.T, np.zeros((6, 6)))

        arms, forces = _skew(at.touch.points - at.state.shift), _skew(at.touch.forces)
        same = np.broadcast_to(np.eye(3), arms.shape)
        moving = np.concatenate([same, -arms], axis=2)  # (n, 3, 6): each node, as the core moves
        loading = np.concatenate([rates.forces, arms @ rates.forces - forces], axis=1)  # (n, 6, 3)
        own = np.einsum("nij,njk->ik", loading, moving, optimize=True)
        own[3:, :3] += forces.sum(0)  # moments are about the core's origin, which shifts with it
        own += DAMPING_N_PER_MM * np.diag(np.repeat([1, LEVER_MM**2], 3))
        pushing, coupling = (
            turn @ (problem.facets.to_nodes @ part.reshape(-1, 18)).reshape(-1, 3, 6)
            for part in (rates.forces @ moving + np.concatenate([0 * forces, forces], axis=2), loading.swapaxes(1, 2))
        )
        following = factors.solve(pushing[free])
        schur = own - coupling[free].T @ following
        return cls(free, factors, rates, following, coupling[free].T, np.linalg.inv(schur))

    def steps(self, nodes: Array, core: Array) -> tuple[Array, Array]:
        """The (m, nodes, 3) and (m, 6) steps that cancel (m, unknowns) and (m, 6) residuals."""
        held = -self.factors.solve(nodes.T)
        moves = -self.core_compliance @ (core.T + self.coupling @ held)
        steps = np.zeros((len(nodes), *self.free.shape))
        steps[:, self.free] = (held - self.following @ moves).T
        return steps, moves.T


def _skew(vectors: Array) -> Array:
    """(n, 3, 3): the matrices that take the cross product with these vectors."""
    return np.cross(np.eye(3), vectors[:, None])


@dataclass(frozen=True, eq=False)
class Solution(Value):
    """A problem in equilibrium, with its tangent there."""

    problem: Problem
    residual: Residual
    tangent: Tangent

    @property
    def state(self) -> State:
        return self.residual.state

    def nearby(self, problems: Sequence[Problem]) -> list[State]:
        """The equilibria of slightly different problems, to first order."""
        own, others = self.residual, [Residual.of(problem, self.state) for problem in problems]
        nodes, core = self.tangent.steps(
            np.array([other.nodes - own.nodes for other in others]),
            np.array([other.core - own.core for other in others]),
        )
        return [self.state.stepped(*step) for step in zip(nodes, core, strict=True)]


def newton(problem: Problem, state: State, warm: bool = False) -> Solution | None:
    """The equilibrium nearest to a first guess, or None if it isn't reached."""
    at = Residual.of(problem, state)
    # The stresses in the tangent are predicted from step to step. Those of a trial shape are far too large
    # wherever a stiff constraint is missed by a little: the volume, or the wall.
    ratios = at.strained.volume_ratios
    pressure, grip = at.touch.pressure * state.displacements.any(), at.touch.grip
    geometric, trust, last = float(warm), 1.0, MAX_STEP_MM / 3
    for _ in range(MAX_ITERATIONS):
        tangent = Tangent.of(problem, at, ratios, pressure, grip, geometric)
        COUNT[0] += 1
        (nodes,), (core,) = tangent.steps(at.nodes[None], at.core[None])
        arms = at.touch.points - at.state.shift
        surface = problem.facets.to_points @ nodes @ at.state.turn + core[:3] + np.cross(core[3:], arms)
        size = max(norm(nodes).max(), norm(surface).max())
        if DEBUG: print(f" g {geometric:.2f}  {at.largest_n:.3f} step {size:.3f} at {(c:=int(norm(nodes).argmax()//4))} {divmod(c-1,32)} u {norm(at.state.displacements).max():.1f} core {np.round(core[:3],2)} J {at.strained.volume_ratios.min():.2f} n {(at.touch.pressure>0).sum()}")
        if not np.isfinite(size) or norm(at.state.shift) > MAX_TRAVEL_MM:
            return None
        if geometric and size > max(2 * last, 1.0):
            geometric, trust = 0.0, trust / 2
            continue
        last = size
        trust = min(1.0, trust * 1.3)
        geometric = trust * (size < NEAR)
        share = MAX_STEP_MM / max(size, MAX_STEP_MM)
        ratios = problem.solid.predicted_ratios(at.strained, share * nodes)
        pressure, grip = predicted(at.touch, tangent.rates, share * surface)
        at = Residual.of(problem, at.state.stepped(share * nodes, share * core))
        if size < TOLERANCE_MM and at.largest_n < TOLERANCE_N:
            return Solution(problem, at, tangent)
    return None


def by_increments(problem_at: Callable[[float], Problem], state: State) -> Solution | None:
    """The equilibrium of `problem_at(1)`, from that of `problem_at(0)`, in smaller increments if need be."""
    done, increment = 0.0, 1.0
    for _ in range(MAX_INCREMENTS):
        solution = newton(problem_at(min(done + increment, 1)), state)
        if solution and done + increment >= 1:
            return solution
        if solution:
            done, state = done + increment, solution.state
        elif (increment := increment / 2) < MIN_INCREMENT:
            break
    return None
