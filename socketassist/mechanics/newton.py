"""Newton's method for a solid in contact, with the safeguards that large strains and friction need."""

from collections.abc import Callable

import numpy as np

from socketassist.geometry.arrays import norm
from socketassist.mechanics.contact import predicted
from socketassist.mechanics.equilibrium import Problem, Residual, Solution, State, Tangent

TOLERANCE_MM = 0.02  # of the last step, at any node
TOLERANCE_N = 0.02  # of the force that is left unbalanced at any node, or on the core
MAX_STEP_MM = 6.0  # about the size of the wall's features, beyond which its tangent says nothing
NEAR_MM = 2.5  # after a step smaller than this, the whole tangent is tried
MAX_TRAVEL_MM = 60.0  # a core that moves further has left its socket
MIN_VOLUME_RATIO = 0.5  # an equilibrium with a brick crushed below this is no longer one of flesh
CONTRACTION = 0.7  # a reused tangent must shrink each step to this share of the last
MAX_DRIFT_MM = 0.4  # from where the last tangent was made, to the equilibrium
MAX_GROWTH = 2.0  # of a step, before the geometric part is blamed
TRUST_RECOVERY = 1.3  # of that part afterwards
MAX_FACTORISATIONS = 25
MIN_INCREMENT, MAX_INCREMENTS = 1 / 8, 8


def newton(problem: Problem, state: State, tangent: Tangent | None = None) -> Solution | None:
    """The equilibrium that a first guess leads to, or None if none is reached.

    A tangent is reused for as long as its steps shrink quickly, starting with that of a similar problem if
    one is given. The last one is always made close to the equilibrium, since the sensitivities come from it.

    Far from equilibrium the tangent's geometric part may be indefinite, and send a step anywhere. It is left
    out until the steps are small, and scaled down whenever it makes one grow.
    """
    at = Residual.of(problem, state)
    # The stresses in the tangent are predicted from step to step. Those of a trial shape are far too large
    # wherever a stiff constraint is missed by a little: the volume, or the wall.
    ratios, pressure, grip = at.strained.volume_ratios, at.touch.pressure, at.touch.grip
    geometric, trust, last, drift, factorisations = 0.0, 1.0, MAX_STEP_MM / CONTRACTION, np.inf, 0
    while factorisations < MAX_FACTORISATIONS:
        fresh = tangent is None
        if tangent is None:
            tangent, drift = Tangent.of(problem, at, ratios, pressure, grip, geometric), 0.0
            factorisations += 1
        (nodes,), (core,) = tangent.steps(at.nodes[None], at.core[None])
        points = at.points_step(problem, nodes, core)
        size = max(norm(nodes).max(), norm(points).max())
        if not fresh and not size < CONTRACTION * last:
            tangent = None
            continue
        if not np.isfinite(size) or norm(at.state.shift) > MAX_TRAVEL_MM:
            return None
        if fresh and geometric and size > max(MAX_GROWTH * last, NEAR_MM):
            tangent, geometric, trust = None, 0.0, trust / 2
            continue
        if fresh and MAX_STEP_MM < size < min(last - MAX_STEP_MM / 2, MAX_TRAVEL_MM):
            factorisations -= 1  # a soft thigh has far to go, so steady progress isn't counted
        share = MAX_STEP_MM / max(size, MAX_STEP_MM)
        ratios = problem.solid.predicted_ratios(at.strained, share * nodes)
        pressure, grip = predicted(at.touch, tangent.rates, share * points)
        at = Residual.of(problem, at.state.stepped(share * nodes, share * core))
        drift += size if geometric else np.inf
        if size < TOLERANCE_MM and at.largest_n < TOLERANCE_N and drift < MAX_DRIFT_MM:
            sound = at.strained.volume_ratios.min() > MIN_VOLUME_RATIO
            return Solution(problem, at, tangent) if sound else None
        # A tangent is spent after a long step, and once small steps have led too far from where it was made.
        if (fresh and size > NEAR_MM / 2) or size < (
            MAX_DRIFT_MM / 2 if drift > MAX_DRIFT_MM else TOLERANCE_MM / 10
        ):
            tangent = None
        trust, last = min(1.0, trust * TRUST_RECOVERY) if fresh else trust, size
        geometric = trust * (size < NEAR_MM)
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
