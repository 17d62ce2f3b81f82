"""Labelled images for the two networks, from a level's generator alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from socketassist.core.level import LandmarkSpec
from socketassist.fitting.pose import images
from socketassist.fitting.pose.networks import POSE_OUTPUTS
from socketassist.geometry.arrays import Array, bell, norm, unit, wrap
from socketassist.geometry.tubes import TRACED_POINTS, Tube, trace
from socketassist.modelling.training.blends import blend
from socketassist.modelling.training.scanner import Habits, Rng, Simulated, scanned, simulate
from socketassist.population.decoys import plain_tube
from socketassist.population.specimen import Generator, Specimen

NOT_A_LIMB, NO_JOINT, JOINT = 0, 1, 2
CELLS = (images.TUBE_SHAPE[0] // 2, images.TUBE_SHAPE[1] // 2)
# How far off a window's pose is, as standard deviations: wider than the search's own errors.
WINDOW_ERROR = np.array([5, 5, 12, 0.09, 0.09, 0.22, 0.09])
WINDOWS_PER_SCAN = 4
BLENDED_LIMBS, BLENDED_FLEXION_DEG = 5, 30


@dataclass(frozen=True)
class Curriculum:
    generate: Generator
    decoy: Callable[[Rng], Array]  # the skin grid of something that must be refused
    habits: Habits
    usual_size_mm: float
    landmarks: tuple[LandmarkSpec, ...]
    usual: Array  # (n, 3): the mean positions of those near the joint

    def limbs(self, rng: Rng) -> Iterator[Specimen]:
        straight: list[Specimen] = []
        while True:
            if len(straight) > BLENDED_LIMBS and rng.random() < self.habits.blend_share:
                chosen = rng.choice(len(straight), BLENDED_LIMBS, replace=False)
                yield blend([straight[index] for index in chosen], self.landmarks, rng)
            else:
                yield (limb := self.generate(rng))
                straight += [limb] * (abs(limb.flexion_deg) < BLENDED_FLEXION_DEG)


def _top_mm(rng: Rng) -> float:
    return float(rng.uniform(*((35, 60), (55, 110), (110, 340))[rng.choice(3, p=[0.12, 0.48, 0.4])]))


def windows(course: Curriculum, seed: int, limbs: int) -> tuple[Array, Array]:
    """Window images, and the pose corrections and landmarks that go with them."""
    rng, pictures, answers = np.random.default_rng([2, seed]), [], []
    for limb in islice(course.limbs(rng), limbs):
        scan = simulate(limb, course.usual_size_mm, min(_top_mm(rng), 130), course.habits, rng)
        truth = np.array([scan.landmarks[spec.name] for spec in course.landmarks if spec.near_joint])
        for _ in range(WINDOWS_PER_SCAN):
            pose = scan.pose.corrected(rng.normal(0, WINDOW_ERROR))
            pictures.append(
                images.window_image(scan.points, pose, scan.tip + rng.normal(0, 3, 3)).astype(np.float16)
            )
            offsets = (pose.to_local(truth) - course.usual) / images.LANDMARK_UNIT_MM
            answers.append(np.append(pose.change_to(scan.pose) / images.POSE_UNITS, offsets))
    return np.array(pictures), np.array(answers, np.float32)


def tubes(course: Curriculum, seed: int, limbs: int) -> tuple[Array, ...]:
    """Tube images, with each one's kind, the joint's heat map and the poses of the cells near it."""
    rng, rows = np.random.default_rng([3, seed]), []
    for limb in islice(course.limbs(rng), limbs):
        kind = rng.choice(3, p=[0.14, 0.05, 0.81])
        scan = None
        plain = rng.random() < course.habits.plain_share
        if plain or kind == NOT_A_LIMB:
            radius = float(norm(limb.skin[limb.cap + 5] - limb.skin[limb.cap + 5].mean(0)).mean())
            skin, kind = (plain_tube(radius, rng), NO_JOINT) if plain else (course.decoy(rng), kind)
            points, inside = scanned(skin, rng.uniform(60, 300), rng), skin.mean(1)
        else:
            top = _top_mm(rng) if kind == JOINT else rng.uniform(-70, -5)
            scan = simulate(limb, course.usual_size_mm, top, course.habits, rng)
            points, inside = scan.points, scan.inside
        tube = _traced(points, inside, rng)
        if tube is not None and scan and course.habits.sharp and (hooked := tube.hooked(points)):
            # Of the two readings of this end, only the one that reaches the tip is the limb.
            tube, other = sorted([tube, hooked], key=lambda t, tip=scan.tip: norm(t.path[0] - tip))  # type: ignore[misc]
            if norm(other.path[0] - scan.tip) > norm(tube.path[0] - scan.tip) + 0.5 * tube.radii[0]:
                rows.append(_labelled(points, other, NOT_A_LIMB, None))
        if tube is not None:
            rows.append(_labelled(points, tube, kind, scan))
            if rng.random() < 0.2:
                wrong_end = (course.habits.sharp and tube.reversed().hooked(points)) or tube.reversed()
                rows.append(_labelled(points, wrong_end, NOT_A_LIMB, None))
    return tuple(np.array(column) for column in zip(*rows, strict=True))


def _traced(points: Array, inside: Array, rng: Rng) -> Tube | None:
    if len(points) < 3000:
        return None
    ring = int(np.clip(norm(inside - points.mean(0)).argmin(), 1, len(inside) - 2))
    axis = unit(unit(inside[ring + 1] - inside[ring - 1]) + rng.normal(0, 0.1, 3))
    return trace(points[:TRACED_POINTS], inside[ring], axis, 1.15 * norm(points - inside[ring]).min())


def _labelled(
    points: Array, tube: Tube, kind: int, scan: Simulated | None
) -> tuple[Array, int, Array, Array]:
    spine, picture = images.tube_image(points[:40_000], tube)
    heat, poses = np.zeros(CELLS, np.float32), np.zeros((POSE_OUTPUTS, *CELLS), np.float16)
    if scan is not None and kind == JOINT:
        (ring, angle), (rings, angles) = images.place_on(spine, scan.pose), images.cell_places()
        heat[:] = bell(rings, ring, 0.9)[:, None] * bell(wrap(angles - angle), 0, 0.4 * angles[1])
        heat[heat < 0.004 * heat.max()] = 0
        heat /= heat.sum()
        for row, column in np.argwhere(heat):
            poses[:, row, column] = (
                images.cell_pose(spine, row, column).change_to(scan.pose) / images.POSE_UNITS
            )
    return picture.astype(np.float16), kind, heat, poses
