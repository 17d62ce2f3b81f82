"""From a rough pose to a precise one, with the landmarks near the joint and how sure each is."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from socketassist.fitting.pose import images, networks
from socketassist.fitting.pose.images import Pose
from socketassist.fitting.pose.networks import POSE_OUTPUTS
from socketassist.geometry.arrays import Array, Value, norm
from socketassist.population.population import Population

MARK_SD_MM = 2.0
# How far, on each axis, a landmark strays from where the others and the pose would put it.
ANATOMY_SD_MM = 3.0
# These were set on the public legs and casts (docs/accuracy.md).
SPREAD_TO_SD = 1.25
DISAGREEMENT_TO_SD = 0.35  # where the two networks differ, at least one is wrong
# The outline leads. Where the detail puts the joint well apart from it, that has seen something sharp.
APART_MM, DETAIL_WEIGHT = (6.0, 14.0), (0.0, 0.55)
DETAIL_SAY = "detail_say"  # among a level's weights: the least say that the detail has
UNSEEN_POSE_SD = np.array([4, 4, 8, 0.02, 0.02, 0.2])  # of a pose on the traced tube
# Averaging the answers of nudged windows removes most of what depends on the sampling.
_HALF = np.random.default_rng(0).normal(0, [2, 2, 4, 0.03, 0.03, 0.08, 0.03], (4, POSE_OUTPUTS))
ROUNDS = (0 * _HALF[:1],) * 4 + (np.vstack([_HALF[:2], -_HALF[:2]]),)


@dataclass(frozen=True, eq=False)
class Refined(Value):
    pose: Pose
    pose_sd: Array  # shift in mm, turn in radians
    landmarks: Mapping[str, Array]
    landmark_sd: Mapping[str, Array]  # on each axis
    marks_residual_mm: float = (
        0.0  # how far the worst mark is from the joint, once that has been moved to suit
    )


def refine(
    points: Array,
    pose: Pose,
    tip: Array,
    population: Population,
    names: list[str],
    marks: Mapping[str, Array],
) -> Refined:
    """Look through a window at the pose, correct the pose, and repeat until it has settled."""
    network = networks.trained(population)[1]
    usual = population.model.mean[[population.model.landmark_index(name) for name in names]]
    points = images.near_window(points, pose)
    marks = {name: at for name, at in marks.items() if name in names}
    if not population.refine:
        return _from_marks(pose, dict(zip(names, usual, strict=True)), marks)
    for nudges in ROUNDS:
        poses = [pose.corrected(nudge) for nudge in nudges]
        windows = np.stack([images.window_image(points, nudged, tip) for nudged in poses])
        changes, offsets, pose_sd, landmark_sd = _answers(network, windows, len(names))
        pairs = list(zip(poses, changes, offsets, strict=True))
        landmarks = np.mean([nudged.to_world(usual + offset) for nudged, _, offset in pairs], axis=0)
        change = np.mean([pose.change_to(nudged.corrected(own)) for nudged, own, _ in pairs], axis=0)
        found = Refined(
            pose.corrected(change),
            pose_sd * np.repeat([pose.scale, 1], 3),
            dict(zip(names, landmarks, strict=True)),
            dict(zip(names, landmark_sd * pose.scale, strict=True)),
        )
        found = _with_marks(found, marks) if marks else found
        pose = found.pose
    return found


def _from_marks(pose: Pose, usual: Mapping[str, Array], marks: Mapping[str, Array]) -> Refined:
    """With no network to look at the shape, the marks alone size the joint and move it."""
    if len(marks) > 1:
        spread, usual_spread = (np.std([points[name] for name in marks], axis=0) for points in (marks, usual))
        pose = Pose(pose.frame, float(norm(spread) / norm(usual_spread)))
    for _ in range(3):
        placed = {name: pose.to_world(at) for name, at in usual.items()}
        found = _with_marks(Refined(pose, UNSEEN_POSE_SD, placed, {}), marks)
        pose = found.pose
    return found


def _answers(network: networks.Trained, windows: Array, count: int) -> tuple[Array, Array, Array, Array]:
    """Each window's pose change and landmark offsets, and the pose's and the landmarks' uncertainty."""
    units = np.append(images.POSE_UNITS, np.full(3 * count, images.LANDMARK_UNIT_MM))
    broad = networks.outline(network, windows, len(units))
    fine, log_spreads = networks.detail(network, windows, len(units))
    apart_mm = abs(float((fine - broad)[:, 2].mean())) * units[2]
    say = max(np.interp(apart_mm, APART_MM, DETAIL_WEIGHT), network.weights.get(DETAIL_SAY, 0))
    answers = (broad + say * (fine - broad)) * units
    sd = (
        np.hypot(SPREAD_TO_SD * np.exp(log_spreads).mean(0), DISAGREEMENT_TO_SD * (fine - broad).mean(0))
        * units
    )
    offsets, landmark_sd = (
        answers[:, POSE_OUTPUTS:].reshape(-1, count, 3),
        sd[POSE_OUTPUTS:].reshape(count, 3),
    )
    return answers[:, :POSE_OUTPUTS], offsets, sd[:6], landmark_sd


def _with_marks(found: Refined, marks: Mapping[str, Array]) -> Refined:
    """The whole joint moved to agree with the marks, most along the axes that the shape left least sure."""
    frame = found.pose.frame
    local = {name: frame.to_local(at) for name, at in found.landmarks.items()}
    motion = {name: np.hstack([np.eye(3), np.cross(at, np.eye(3))]) for name, at in local.items()}
    rows = np.vstack([motion[name] for name in marks])
    gaps = np.concatenate([frame.to_local(at) - local[name] for name, at in marks.items()])
    prior, noise = np.diag(found.pose_sd**2), ANATOMY_SD_MM**2 * np.eye(len(gaps))
    misfit = float(np.sqrt(gaps @ np.linalg.solve(rows @ prior @ rows.T + noise, gaps) / len(marks)))
    # A shape that misleads does so in height and facing. Its tilt and its centre are plain to see.
    prior[[2, 5], [2, 5]] *= max(misfit, 2) ** 2
    gain = prior @ rows.T @ np.linalg.inv(rows @ prior @ rows.T + noise)
    change, covariance = gain @ gaps, prior - gain @ rows @ prior
    pose = found.pose.corrected(np.concatenate([change[:3] / found.pose.scale, change[3:], [0]]))

    def sd(name: str) -> Array:
        variance = np.diag(motion[name] @ covariance @ motion[name].T) + ANATOMY_SD_MM**2
        return np.full(3, MARK_SD_MM / np.sqrt(3)) if name in marks else np.sqrt(variance)

    moved = {name: pose.frame.to_world(at) for name, at in local.items()}
    residual = float(max(norm(moved[name] - at) for name, at in marks.items()))
    return Refined(
        pose, np.sqrt(np.diag(covariance)), {**moved, **marks}, {name: sd(name) for name in local}, residual
    )
