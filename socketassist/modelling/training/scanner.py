"""A simulated scanner, which makes synthetic limbs as varied and as untidy as real scans.

Each distortion is there so that the networks can't lean on a regularity that only the generator has.
"""

from dataclasses import dataclass

import numpy as np

from socketassist.fitting.cloud import Cloud
from socketassist.fitting.pose.images import Pose
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, bell, dot, norm, random_field, smoothstep, unit, wrap
from socketassist.geometry.frames import Frame, rotation
from socketassist.population.specimen import Specimen, along_limb

CHILD_SCALE = (0.5, 0.88)
Rng = np.random.Generator


@dataclass(frozen=True)
class Habits:
    """How the scans of one level vary, beyond what its generator gives."""

    pivot: tuple[float, float, float]  # of a bend that is cruder than the generator's own
    most_bend_deg: float  # of that bend; positive swings the segment above the joint backwards
    sharp: bool = False  # as `Level.folds`
    child_share: float = 0.0
    blend_share: float = 0.0  # see `blends`
    plain_share: float = 0.0  # of featureless tubes, in which no joint can be found
    detail_say: float = 0.0  # more where the joint is bony enough for its detail to carry over to real limbs
    limbs: tuple[int, int] = (24_000, 30_000)  # for the search, and for the refinement


@dataclass(frozen=True, eq=False)
class Simulated:
    points: Array
    pose: Pose
    landmarks: dict[str, Array]
    tip: Array
    inside: Array  # the centres of the skin's rings


def simulate(limb: Specimen, usual_size_mm: float, top_mm: float, habits: Habits, rng: Rng) -> Simulated:
    """A scan of the limb that ends about `top_mm` above the joint, on an adult's scale."""
    growth = rng.uniform(*CHILD_SCALE) if rng.random() < habits.child_share else 1.0
    size = limb.size_mm / usual_size_mm
    if top_mm > 0:  # a scan reaches past the crease of a bent joint
        top_mm = max(top_mm, 0.9 * limb.flexion_deg)
    skin = limb.skin[: np.count_nonzero(along_limb(limb.skin) < top_mm * size + 70) + 1]
    skin = _reshaped(skin, limb, rng)
    anatomy = np.vstack([np.zeros(3), *limb.landmarks.values()])
    together = _warped(np.vstack([anatomy, skin.reshape(-1, 3)]), limb.flexion_deg, habits, rng) * growth
    anatomy, skin = together[: len(anatomy)], together[len(anatomy) :].reshape(skin.shape)
    return Simulated(
        points=scanned(skin, top_mm * size * growth, rng),
        pose=Pose(Frame(anatomy[0], np.eye(3)), size * growth),
        landmarks=dict(zip(limb.landmarks, anatomy[1:], strict=True)),
        tip=skin[0].mean(0),
        inside=skin[limb.cap :].mean(1),
    )


def _reshaped(skin: Array, limb: Specimen, rng: Rng) -> Array:
    """Detail smoothed away or exaggerated, and the dents and build-ups of a cast or a mould."""
    normals, width = grid.normals(skin), rng.uniform(1, 2.5)
    detail = dot(skin - grid.blur(skin, width, width), normals)
    detail[-4:] = detail[: limb.cap + 3] = 0
    lift = rng.uniform(-1.2, 0.7) * (detail - grid.blur(detail, 1.5 * width, 2 * width))
    if rng.random() < 0.35:
        for _ in range(rng.integers(1, 7)):
            centre = skin[rng.integers(len(skin)), rng.integers(skin.shape[1])]
            lift += rng.normal(-1, 3) * bell(norm((skin - centre) / rng.uniform(7, 22, 3)), 0, 1)
    if rng.random() < 0.15:
        for centre in limb.landmarks.values():
            lift += rng.normal(-0.5, 3) * bell(
                norm((skin - centre) / rng.uniform([10, 10, 7], [22, 22, 14])), 0, 1
            )
    return skin + lift[..., None] * normals


def _warped(points: Array, flexion_deg: float, habits: Habits, rng: Rng) -> Array:
    """Other proportions, and sometimes a bend that is cruder than the generator's own."""
    slide = np.stack([random_field(points, 80, rng, 10) for _ in range(3)], axis=1)
    points = points * np.exp(rng.normal(0, [0.055, 0.055, 0.05])) + slide * rng.uniform(0, 2.5)
    if abs(flexion_deg) < 20 and rng.random() < 0.3:
        pivot, span = rng.normal(habits.pivot, [0, 8, 10]), rng.uniform(28, 60)
        turn = np.radians(rng.random() * habits.most_bend_deg) * smoothstep(
            points[:, 2], pivot[2] - span, pivot[2] + span
        )
        points = np.einsum("ni,nij->nj", points - pivot, rotation(turn[:, None] * [-1, 0, 0])) + pivot
    return points


def scanned(skin: Array, top_mm: float, rng: Rng) -> Array:
    """Points of a skin grid, cut off along its centreline, with noise, holes and sometimes a lid."""
    centres = skin.mean(1)
    along = along_limb(skin)
    ring = int(np.clip(np.searchsorted(along, top_mm), 2, len(skin) - 1))
    axis = unit(centres[ring] - centres[ring - 2])
    rim = centres[ring] + (top_mm - along[ring]) * axis
    up = unit(
        axis
        + np.array([0, 0, rng.uniform(0, 2) * (top_mm < 110)])
        + rng.normal(0, rng.choice([0.02, 0.2]), 3)
    )
    if rng.random() < 0.25:  # clothing, a rolled liner, or the flared edge of a cast
        edge = (skin - rim) @ up + rng.uniform(10, 55) + 12 * random_field(skin, 45, rng)
        swell = smoothstep(edge, 0, rng.uniform(5, 35)) * (
            2 + rng.uniform(2, 7) * random_field(skin, 38, rng)
        )
        skin = skin + swell[..., None] * grid.normals(skin)

    points = Cloud.of(grid.grid_mesh(skin, open_top=True)).points
    height = (points - rim) @ up
    if rng.random() < 0.3:
        height += 6 * random_field(points, 20, rng, 6)
    beside_tip = (points[:, 2] < min(top_mm, 0) - 60) & (top_mm > 0)
    kept = np.flatnonzero((height < 0) | beside_tip)
    points, height = points.take(kept, axis=0), height[kept]
    edge = points[np.abs(height) < 5]
    if rng.random() < 0.15 and len(edge) > 50:
        share = np.sqrt(rng.random((3000, 1)))
        points = rng.permutation(
            np.vstack([points, edge.mean(0) + share * (rng.choice(edge, 3000) - edge.mean(0))])
        )
    if len(points) < 500:
        return points
    roughness = rng.choice([0, 0.15, 0.4, 1, 1.8], p=[0.25, 0.25, 0.2, 0.2, 0.1])
    if roughness:
        outwards = unit(points * [1, 1, 0.2])
        ripple = random_field(points * [1, 1, rng.uniform(1, 3)], rng.uniform(4, 14), rng, 16)
        points = points + roughness * (
            rng.random() * ripple[:, None] * outwards + rng.normal(0, 0.7 * rng.random(), points.shape)
        )
    holes = [(rng.choice(points), rng.uniform(4, 24)) for _ in range(rng.choice([0, 0, 2, 6]))]
    holes += [(centres[0], rng.uniform(8, 32))] * (rng.random() < 0.12)
    holes += [(rng.choice(points), rng.uniform(30, 60))] * (rng.random() < 0.04)
    whole = np.ones(len(points), bool)
    if rng.random() < 0.04:  # one side left out: to be refused, but the message has to name the side
        x, y, _ = (points - centres[len(centres) // 3]).T
        whole = np.abs(wrap(np.arctan2(y, x) - rng.uniform(0, 2 * np.pi))) > rng.uniform(0.5, 1.5)
    for centre, radius in holes:
        whole &= norm(points - centre) > radius
    return points.compress(whole, axis=0)
