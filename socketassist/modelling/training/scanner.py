"""A simulated scanner, which makes synthetic limbs as varied and as untidy as real scans.

Each distortion is there so that the networks can't lean on a regularity that only the generator has.
"""

from dataclasses import dataclass, field

import numpy as np

from socketassist.fitting.cloud import Cloud
from socketassist.fitting.pose.images import Pose
from socketassist.fitting.pose.networks import Kind
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, bell, dot, norm, random_field, smoothstep, unit, wrap
from socketassist.geometry.frames import Frame, rotation
from socketassist.geometry.mesh import Mesh
from socketassist.population.specimen import Specimen, along_limb

CHILD_SCALE = (0.5, 0.88)
ADULT_FROM = 0.85  # of the usual size: a smaller limb is a child's already
Rng = np.random.Generator


@dataclass(frozen=True)
class ScanVariety:
    """How the scans of one level vary, beyond what its sources of shape give."""

    pivot: tuple[float, float, float]  # of a bend that is cruder than the generator's own
    most_bend_deg: float  # of that bend; positive swings the segment above the joint backwards
    child_share: float = 0.0


@dataclass(frozen=True, eq=False)
class Simulated:
    """A scan with its truth. Only a limb has a pose and landmarks."""

    points: Array
    kind: Kind
    tip: Array
    inside: Array  # points along its centreline, from the tip upwards
    pose: Pose | None = None
    landmarks: dict[str, Array] = field(default_factory=dict)


def simulate(
    limb: Specimen, usual_size_mm: float, top_mm: float, variety: ScanVariety, rng: Rng
) -> Simulated:
    """A scan of the limb that ends about `top_mm` above the joint, on an adult's scale."""
    size = limb.size_mm / usual_size_mm
    growth = rng.uniform(*CHILD_SCALE) if size > ADULT_FROM and rng.random() < variety.child_share else 1.0
    if top_mm > 0:  # a scan reaches past the crease of a bent joint
        top_mm = max(top_mm, 0.9 * limb.flexion_deg)
    along = along_limb(limb.skin)
    skin = _reshaped(limb.skin[: np.count_nonzero(along < top_mm * size + 70) + 1], limb, rng)
    anatomy = np.vstack([np.zeros(3), *limb.landmarks.values()])
    together = _warped(np.vstack([anatomy, skin.reshape(-1, 3)]), limb.flexion_deg, variety, rng) * growth
    anatomy, skin = together[: len(anatomy)], together[len(anatomy) :].reshape(skin.shape)
    return Simulated(
        points=_scanned(skin, min(top_mm * size, along[-1]) * growth, rng),
        kind=Kind.JOINT if top_mm > 0 else Kind.NO_JOINT,
        tip=skin[0].mean(0),
        inside=skin[limb.cap :].mean(1),
        pose=Pose(Frame(anatomy[0], np.eye(3)), size * growth),
        landmarks=dict(zip(limb.landmarks, anatomy[1:], strict=True)),
    )


def of_grid(skin: Array, kind: Kind, rng: Rng) -> Simulated:
    """A scan of a skin grid that has no joint to find."""
    return Simulated(_scanned(skin, rng.uniform(60, 300), rng), kind, skin[0].mean(0), skin.mean(1))


def of_mesh(mesh: Mesh, inside: Array, kind: Kind, rng: Rng) -> Simulated:
    """The same of a mesh, given points along its inside."""
    return Simulated(_spoiled(Cloud.of(mesh).points, inside, rng), kind, inside[0], inside)


def _reshaped(skin: Array, limb: Specimen, rng: Rng) -> Array:
    """Detail smoothed away or exaggerated, lumps, and the dents and build-ups of a cast or a mould."""
    normals, width = grid.normals(skin), rng.uniform(1, 2.5)
    detail = dot(skin - grid.blur(skin, width, width), normals)
    detail[-4:] = detail[: limb.cap + 3] = 0
    lift = rng.uniform(-1.2, 0.7) * (detail - grid.blur(detail, 1.5 * width, 2 * width))
    if rng.random() < 0.15:  # a liner bridges all but the broadest relief
        lift = (
            rng.uniform(0, 6)
            - detail * rng.uniform(0.5, 1) * smoothstep(np.arange(len(skin)), limb.cap, limb.cap + 8)[:, None]
        )
    elif rng.random() < 0.25:  # a phone's scan, or scarred and wasted skin
        lift += rng.uniform(0.4, 2) * random_field(skin, rng.uniform(7, 20), rng)
    if rng.random() < 0.3:
        for _ in range(rng.integers(1, 7)):
            centre = skin[rng.integers(len(skin)), rng.integers(skin.shape[1])]
            lift += rng.normal(-1, 3) * bell(norm((skin - centre) / rng.uniform(7, 22, 3)), 0, 1)
    if rng.random() < 0.15:
        for centre in limb.landmarks.values():
            lift += rng.normal(-0.5, 3) * bell(
                norm((skin - centre) / rng.uniform([10, 10, 7], [22, 22, 14])), 0, 1
            )
    return skin + lift[..., None] * normals


def _warped(points: Array, flexion_deg: float, variety: ScanVariety, rng: Rng) -> Array:
    """Other proportions, and sometimes a bend that is cruder than the generator's own."""
    slide = np.stack([random_field(points, 80, rng, 10) for _ in range(3)], axis=1)
    points = points * np.exp(rng.normal(0, [0.055, 0.055, 0.05])) + slide * rng.uniform(0, 2.5)
    if abs(flexion_deg) < 20 and rng.random() < 0.3:
        pivot, span = rng.normal(variety.pivot, [0, 8, 10]), rng.uniform(28, 60)
        turn = np.radians(rng.random() * variety.most_bend_deg) * smoothstep(
            points[:, 2], pivot[2] - span, pivot[2] + span
        )
        points = np.einsum("ni,nij->nj", points - pivot, rotation(turn[:, None] * [-1, 0, 0])) + pivot
    return points


def _scanned(skin: Array, top_mm: float, rng: Rng) -> Array:
    """Points of a skin grid that is cut off this far along its centreline, with an open or a closed top."""
    centres, along = skin.mean(1), along_limb(skin)
    ring = int(np.clip(np.searchsorted(along, top_mm), 2, len(skin) - 1))
    axis = unit(centres[ring] - centres[ring - 2])
    rim = centres[ring] + (top_mm - along[ring]) * axis
    level = np.array([0, 0, rng.uniform(0, 2) * (top_mm < 110)])  # a short scan is often cut level
    up = unit(axis + level + rng.normal(0, rng.choice([0.02, 0.2]), 3))
    if rng.random() < 0.3:
        skin = _clothed(skin, (skin - rim) @ up, top_mm, rng)
    if rng.random() < 0.13:
        return _spoiled(Cloud.of(grid.grid_mesh(_domed(skin[: ring + 1], up, rng))).points, centres, rng)

    points = Cloud.of(grid.grid_mesh(skin, open_top=True)).points
    height = (points - rim) @ up
    if rng.random() < 0.35:  # ragged, or torn
        torn_mm = rng.uniform(4, 4 + 0.12 * max(top_mm - 40, 0))
        height += torn_mm * random_field(points, rng.uniform(10, 30), rng, 6)
    beside_tip = (points[:, 2] < min(top_mm, 0) - 60) & (top_mm > 0)
    kept = np.flatnonzero((height < 0) | beside_tip)
    points, height = points.take(kept, axis=0), height[kept]
    edge = points[np.abs(height) < 5]
    if rng.random() < 0.15 and len(edge) > 50:  # a flat lid
        lid = edge.mean(0) + np.sqrt(rng.random((3000, 1))) * (rng.choice(edge, 3000) - edge.mean(0))
        points = _among(points, lid, rng)
    return _spoiled(points, centres, rng)


def _clothed(skin: Array, above_rim: Array, top_mm: float, rng: Rng) -> Array:
    """With clothing, a rolled liner or a cast's flared edge at its top. A longer scan has room for more."""
    room = max(top_mm - 110, 0)
    covered = above_rim + rng.uniform(10, 55 + 0.7 * room) + 12 * random_field(skin, 45, rng)
    folds = rng.uniform(2, 7) * random_field(skin, rng.uniform(14, 40), rng)
    thickness = 2 + rng.uniform(0, min(0.25 * room, 22)) + folds
    return skin + (smoothstep(covered, 0, rng.uniform(5, 35)) * thickness)[..., None] * grid.normals(skin)


def _domed(skin: Array, up: Array, rng: Rng) -> Array:
    """With its top rounded over, as a plaster cast's is, or as scanning software closes it."""
    polar, spokes = np.linspace(0.25, 1.45, 6)[:, None, None], skin[-1] - skin[-1].mean(0)
    height = rng.uniform(0.15, 0.9) * norm(spokes).mean()
    return np.concatenate([skin, skin[-1].mean(0) + spokes * np.cos(polar) + height * np.sin(polar) * up])


def _spoiled(points: Array, centres: Array, rng: Rng) -> Array:
    """With noise, ripples, holes and clutter."""
    if len(points) < 500:
        return points
    if roughness := rng.choice([0, 0.15, 0.4, 1, 1.8], p=[0.35, 0.2, 0.2, 0.17, 0.08]):
        ripple = random_field(points * [1, 1, rng.uniform(1, 3)], rng.uniform(4, 14), rng, 12)
        noise = rng.random() * ripple + 0.7 * rng.random() * rng.standard_normal(len(points), np.float32)
        points = points + roughness * noise[:, None] * unit(points * [1, 1, 0.2])
    holes = [(rng.choice(points), rng.uniform(4, 24)) for _ in range(rng.choice([0, 0, 0, 2, 5]))]
    holes += [(centres[0], rng.uniform(8, 32))] * (rng.random() < 0.1)
    holes += [(rng.choice(points), rng.uniform(30, 60))] * (rng.random() < 0.04)
    whole = np.ones(len(points), bool)
    # These two are to be refused, but the limb has to be found for the message to name what is missing.
    if rng.random() < 0.04:
        x, y, _ = (points - centres[len(centres) // 3]).T
        whole = np.abs(wrap(np.arctan2(y, x) - rng.uniform(0, 2 * np.pi))) > rng.uniform(0.5, 1.5)
    elif rng.random() < 0.03:
        whole = points[:, 2] > centres[0, 2] * rng.uniform(0.6, 0.9)
    for centre, radius in holes:
        whole &= norm(points - centre) > radius
    points = points.compress(whole, axis=0)
    return (
        _among(points, _clutter(points, centres[0], rng), rng)
        if rng.random() < 0.1 and whole.any()
        else points
    )


def _clutter(points: Array, tip: Array, rng: Rng) -> Array:
    """Points of a table under the tip, of a liner's pin, or of fingers that lie on the skin."""
    turn, along = np.exp(2j * np.pi * rng.random(2500)), rng.random(2500)
    around = np.column_stack([turn.real, turn.imag, 0 * along])
    match rng.integers(3):
        case 0:
            return tip + around * rng.uniform(50, 90) * np.sqrt(along)[:, None] + [0, 0, rng.uniform(0, 6)]
        case 1:
            return (tip + 5 * around - along[:, None] * [0, 0, rng.uniform(20, 50)])[:400]
    touched = rng.choice(points)
    outwards = unit(touched * [1, 1, 0] + 1e-6)
    fingers = 8 * (turn.real[:, None] * outwards + turn.imag[:, None] * [0, 0, 1]) + 6 * outwards
    return (
        touched
        + fingers
        + 70 * (along[:, None] - 0.5) * np.cross(outwards, [0, 0, 1])
        + rng.integers(4, size=(2500, 1)) * [0, 0, 19]
    )


def _among(points: Array, more: Array, rng: Rng) -> Array:
    return np.vstack([points, more]).take(rng.permutation(len(points) + len(more)), axis=0)
