"""Newton's method for a solid in contact, with the safeguards that large strains and friction need."""

from collections.abc import Callable

import numpy as np

from socketassist.geometry.arrays import norm
from socketassist.mechanics.contact import predicted
from socketassist.mechanics.equilibrium import Problem, Residual, Solution, State, Tangent

TOLERANCE_MM = 0.02  # of the last step; what is left after it is far less
TOLERANCE_N = 0.02  # of the force that is left unbalanced at any node, or on the core
MAX_STEP_MM = 6.0  # about the size of the wall's features, beyond which its tangent says nothing
NEAR_MM = 2.5  # after a step smaller than this, the whole tangent is tried
MAX_TRAVEL_MM = 60.0  # a core that moves further has left its socket
MIN_VOLUME_RATIO = 0.5  # an equilibrium with a brick crushed below this is no longer one of flesh
MAX_ITERATIONS = 30
MIN_INCREMENT, MAX_INCREMENTS = 1 / 8, 8


def newton(problem: Problem, state: State, *, near: bool = False) -> Solution | None:
    """The equilibrium that a first guess leads to, or None if none is reached. `near` says that it is close.

    Far from equilibrium the tangent's geometric part may be indefinite, and send a step anywhere. It is left
    out until the steps are small, and scaled down whenever it makes one grow.
    """
    at = Residual.of(problem, state)
    # The stresses in the tangent are predicted from step to step. Those of a trial shape are far too large
    # wherever a stiff constraint is missed by a little: the volume, or the wall.
    ratios, pressure, grip = at.strained.volume_ratios, at.touch.pressure, at.touch.grip
    geometric, trust, last = float(near), 1.0, NEAR_MM
    for _ in range(MAX_ITERATIONS):
        tangent = Tangent.of(problem, at, ratios, pressure, grip, geometric)
        (nodes,), (core,) = tangent.steps(at.nodes[None], at.core[None])
        points = at.points_step(problem, nodes, core)
        size = max(norm(nodes).max(), norm(points).max())
        if not np.isfinite(size) or norm(at.state.shift) > MAX_TRAVEL_MM:
            return None
        if geometric and size > max(2 * last, NEAR_MM / 2):
            geometric, trust = 0.0, trust / 2
            continue
        trust, last = min(1.0, trust * 1.3), size
        geometric, share = trust * (size < NEAR_MM), MAX_STEP_MM / max(size, MAX_STEP_MM)
        ratios = problem.solid.predicted_ratios(at.strained, share * nodes)
        pressure, grip = predicted(at.touch, tangent.rates, share * points)
        at = Residual.of(problem, at.state.stepped(share * nodes, share * core))
        if size < TOLERANCE_MM and at.largest_n < TOLERANCE_N:
            sound = at.strained.volume_ratios.min() > MIN_VOLUME_RATIO
            return Solution(problem, at, tangent) if sound else None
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
