"""A synthetic clinic: generated limbs, and a prosthetist with habits. No figure here is a clinical one."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from socketassist.clinic.notes import Notes
from socketassist.core import registry
from socketassist.core.edits import BrimMove, ZoneMove
from socketassist.core.errors import FitError
from socketassist.core.level import Level
from socketassist.core.limb import Landmark, Limb
from socketassist.core.scan import Scan, Side
from socketassist.core.template import Zone
from socketassist.fitting.fit import fit_limb
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, Value, bell, random_field
from socketassist.geometry.frames import Frame
from socketassist.geometry.mesh import Mesh
from socketassist.population.specimen import along_limb
from socketassist.socket import trimline as brim
from socketassist.socket.layout import Layout
from socketassist.socket.styles import lay_out

FIRST_MEMBER, MEMBERS_PER_SEED = 1_000_000, 10_000  # none of these limbs is in a built-in model
ABOVE_JOINT_MM, SOCKET_RINGS = 130.0, 110
# A habit is a multiple of the template's depth, which changes with the limb's shape by a share of itself.
DEEPER, SHALLOWER, DEEPER_ODDS, SHAPE_SHARE = (1.4, 1.9), (0.2, 0.5), 0.65, 0.2
SHIFT_MM, SIZES, ZONE_SD = 4.0, (0.85, 1.2), 0.38  # a zone is a Gaussian with this share of its size as SD
GROSS_MM, GROSS_PER_SD_MM, BRIM_LIFT_MM = 2.0, 0.8, 6.0
# How one socket differs from the habit.
ZONE_NOISE_MM, PLACE_NOISE_MM, GROSS_NOISE_MM, HAND_NOISE_MM, HAND_MM = 0.5, 1.5, 0.25, 0.15, 25.0
CAUSES = ("vascular", "trauma", "infection")


@dataclass(frozen=True, eq=False)
class SyntheticPair(Value):
    """A synthetic limb and its socket, in millimetres."""

    limb: Mesh
    socket: Mesh  # its inner surface, open at the trimline
    side: Side
    notes: Notes
    landmarks: Mapping[str, Array]  # the true ones


@dataclass(frozen=True, eq=False)
class Habit(Value):
    """How the synthetic prosthetist always treats one zone."""

    factor: float
    lean: Array  # the direction, among the limb's measures, in which the zone deepens
    move: Mapping[str, float]

    @classmethod
    def of(cls, seed: int, zone: str, measures: int) -> "Habit":
        """The same for one seed and zone. `measures` is how many the level has."""
        rng = np.random.default_rng([seed, *zone.encode()])
        factor, lean = rng.uniform(*(DEEPER if rng.random() < DEEPER_ODDS else SHALLOWER)), np.zeros(measures)
        lean[rng.integers(measures)] = rng.choice((-1, 1))
        move = (*rng.normal(0, SHIFT_MM, 2), *rng.uniform(*SIZES, 2))
        return cls(factor, lean, dict(zip(ZoneMove.model_fields, move, strict=True)))


def synthetic_pairs(level: str, seed: int = 0) -> Iterator[SyntheticPair]:
    """One prosthetist's patients, without end. The seed chooses both."""
    spec, numbers = registry.get_level(level), count(1)
    for member in count(FIRST_MEMBER + seed * MEMBERS_PER_SEED):
        try:
            skin, limb = _palpated(spec, member)
        except FitError:
            continue
        if any(flag.subject == spec.joint and flag.severity == "alert" for flag in limb.flags):
            continue  # a clinic would scan so bent a joint again
        rng = np.random.default_rng(member)
        layout = lay_out(limb, None, 0)
        depth, slip = _rectified(layout, seed, rng)
        notes = Notes(
            patient=f"synthetic-{next(numbers):03d}",
            style=layout.template.name,
            prosthetist="synthetic",
            cause=rng.choice(CAUSES),
            k_level=int(rng.integers(1, 5)),
            years_since_amputation=round(min(rng.exponential(4.5), 40), 1),
            comfort=round(np.clip(8 - 1.2 * abs(slip) + rng.normal(0, 0.7), 0, 10)),
            synthetic=True,
        )
        side: Side = "left" if rng.random() < 0.5 else "right"
        mirror = Frame(np.zeros(3), np.diag([-1.0 if side == "left" else 1.0, 1, 1]))
        marks = {name: mirror.to_world(mark.position) for name, mark in limb.landmarks.items()}
        yield SyntheticPair(mirror.place(skin), mirror.place(_cup(layout, depth)), side, notes, marks)


def _palpated(level: Level, member: int) -> tuple[Mesh, Limb]:
    """A limb as a prosthetist knows it: with its true landmarks, which an import can only estimate."""
    specimen = level.synthetic(member)
    scanned = specimen.skin[along_limb(specimen.skin) < ABOVE_JOINT_MM]
    skin = grid.grid_mesh(grid.refine(scanned, 2), open_top=True)
    limb = fit_limb(Scan(skin.vertices, skin.faces, "mm", "right"), level.name)
    marks = {name: Landmark(specimen.landmarks[name], 0.0, "marked") for name in limb.landmarks}
    return skin, replace(limb, landmarks=marks)


def _rectified(layout: Layout, seed: int, rng: np.random.Generator) -> tuple[Array, float]:
    """The depth field, and by how many SDs its sizing missed the habit."""
    limb, zones, slip = layout.limb, layout.template.zones, rng.normal()
    sds = np.clip([(limb.measures[key] - m.mean) / m.sd for key, m in limb.level.measures.items()], -2.5, 2.5)
    habits = {name: Habit.of(seed, name, len(sds)) for name in zones}

    def placed(habit: Habit) -> ZoneMove:
        return ZoneMove(
            **{k: v + rng.normal(0, PLACE_NOISE_MM) * k.endswith("mm") for k, v in habit.move.items()}
        )

    def deep(zone: Zone, habit: Habit) -> float:
        by_shape = 1 + SHAPE_SHARE * habit.lean @ sds
        return zone.depth_mm * habit.factor * by_shape + rng.normal(0, ZONE_NOISE_MM)

    own = layout.moved({name: placed(habit) for name, habit in habits.items() if not zones[name].over_bone})
    depth = (GROSS_MM + GROSS_PER_SD_MM * sds[0] + GROSS_NOISE_MM * slip) * own.soft
    for name, zone in sorted(zones.items(), key=lambda item: item[1].over_bone):
        reach = bell(own.distances[name] ** (2 if zone.over_bone else 1), 0, ZONE_SD)  # flat over bone
        depth = depth + reach * (deep(zone, habits[name]) - depth)
    return depth + HAND_NOISE_MM * random_field(layout.skin.points, HAND_MM, rng), slip


def _cup(layout: Layout, depth: Array) -> Mesh:
    raised = brim.moved(
        layout,
        brim.template_trimline(layout),
        [BrimMove(angle_deg=0, up_mm=BRIM_LIFT_MM, half_width_deg=120)],
    )
    trim = brim.lowered_to_scan(layout, raised)[0]
    rings = np.linspace(0, 1, SOCKET_RINGS)[:, None] * trim
    points = grid.look_up(layout.surface(depth).points, rings, np.arange(len(trim), dtype=float)[None])
    return layout.limb.frame.place(grid.grid_mesh(points, open_top=True))
