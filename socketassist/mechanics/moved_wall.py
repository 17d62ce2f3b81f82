"""An equilibrium's quick answer to a wall that has moved, with the tangent that it has already factorised."""

from dataclasses import replace

import numpy as np

from socketassist.geometry.arrays import TINY, Array, dot, norm
from socketassist.mechanics.contact import Contact
from socketassist.mechanics.equilibrium import Residual, Response, Solution, State
from socketassist.mechanics.wall import SocketWall

# Each correction of the contact costs one back-substitution. Those of the donning, which has no friction,
# cost a third as much and gain more: where the skin lies then is where friction holds it afterwards.
CORRECTIONS, CORRECTIONS_WITH_FRICTION = 8, 3
FLESH_SHARE = 0.1  # the flesh behind a contact point is about this much as stiff as the contact
FLESH_SHEAR_MPA_PER_MM = 0.015  # about how stiffly it holds a point that is dragged along the wall
DAMPING = 0.25  # of a correction where the skin touched, whose gain that share gives only roughly


def in_moved_wall(solved: Solution, wall: SocketWall, anchors_step: Array | float) -> tuple[Response, State]:
    """The outcome in another wall, and the state that has it, to first order from an equilibrium.

    The tangent holds each point against the wall, or leaves it free, as it was. A further pressure at each
    point makes up for that: it cancels a pull, and pushes back skin that has passed through the wall. A
    further shear does the same for friction, where skin that slipped now sticks, or the reverse.
    """
    from scipy.optimize import anderson  # slow to import

    problem, own, rates = solved.problem, solved.residual, solved.tangent.rates
    contact, touch = problem.contact, own.touch
    overlap, normals = wall(touch.points)
    stiffness = contact.stiffness * contact.engaged(touch)
    touching = stiffness > 0
    deepening = np.where(touching[:, None], rates.pressure / (stiffness + TINY)[:, None], normals)
    onset = touching * (touch.overlap - touch.pressure / contact.stiffness)
    gain = np.where(stiffness > contact.stiffness / 2, DAMPING / FLESH_SHARE, 1) * (contact.areas > 0)
    pressed = touch.pressure + stiffness * (overlap - touch.overlap)
    loosened = np.einsum("nij,nj->ni", rates.grip, np.broadcast_to(anchors_step, normals.shape))
    turned = touch.pressure[:, None] * (normals - touch.normals - contact.friction * loosened)
    found: list[tuple[Response, State]] = []

    def correction(unknowns: Array) -> Array:
        further, shear = unknowns[:, 0], unknowns[:, 1:] if contact.friction else 0.0
        along = (pressed + further)[:, None] * (touch.normals + contact.friction * touch.grip)
        forces = contact.areas[:, None] * (along + turned + shear)
        other = Residual.balancing(problem, solved.state, own.strained, replace(touch, forces=forces))
        (nodes,), (core,) = solved.tangent.steps(
            (other.nodes - own.nodes)[None], (other.core - own.core)[None]
        )
        step = own.points_step(problem, nodes, core)
        pressure = pressed + further + dot(rates.pressure, step)
        forces += np.einsum("nij,nj->ni", rates.forces, step)
        normal_forces = contact.areas * np.maximum(pressure, 0)
        state = solved.state.stepped(nodes, core)
        found.append((Response(touch.points + step, forces, normal_forces, state.shift), state))
        if contact.friction and len(found) == 1:  # the limb sinks far enough for the wall's curve to count
            overlap[:] = wall(touch.points + step)[0] - dot(deepening, step)
        through = contact.stiffness * (overlap - onset + dot(deepening, step)) - pressure
        closing = (gain * (np.maximum(pressure + FLESH_SHARE * through, 0) - pressure))[:, None]
        if not contact.friction or contact.anchors is None:
            return closing
        gripped = touch.pressure[:, None] * np.einsum("nij,nj->ni", rates.grip, step - anchors_step)
        linear = contact.friction * (pressure[:, None] * touch.grip + gripped) + shear
        moved = touch.points + step - contact.anchors - anchors_step
        return np.hstack([closing, _missing_friction(contact, pressure, moved, normals, linear)])

    start = np.zeros((len(overlap), 4 if contact.friction else 1))
    count = CORRECTIONS_WITH_FRICTION if contact.friction else CORRECTIONS
    anderson(correction, start, iter=count, alpha=1, M=count, line_search=None)
    return found[-1]


def _missing_friction(
    contact: Contact, pressure: Array, moved: Array, normals: Array, linear: Array
) -> Array:
    """(n, 3): a damped step from the `linear` friction towards that of skin which has `moved` this far."""
    slip = moved - dot(moved, normals)[:, None] * normals
    holding = contact.friction * np.maximum(pressure, 0) / np.hypot(norm(slip), contact.stick_mm)
    share = (contact.areas > 0) / (1 + holding / FLESH_SHEAR_MPA_PER_MM)
    return share[:, None] * (holding[:, None] * slip - linear)
