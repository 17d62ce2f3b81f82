"""Virtual patients: synthetic limbs from any model, at random or by their scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from socketassist.core.errors import InputError
from socketassist.core.evidence import Figure
from socketassist.core.progress import Progress, silent
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, Value, dot, norm, unit
from socketassist.geometry.closest import Proximity
from socketassist.geometry.mesh import Mesh
from socketassist.geometry.spine import interpolate
from socketassist.population.limbmodel import LimbModel
from socketassist.population.model import ShapeModel
from socketassist.population.specimen import Specimen

MAX_SDS = Figure(3.0, "assumed", "further out, a linear model's shapes stop looking like limbs")
USUAL_PERCENT = (2.5, 97.5)  # random scores and sizes stay within these percentiles of the members'
MAX_SAMPLES, TRIES, NEIGHBOURS = 1000, 30, 15  # bounds on memory and time; enough members to average
COVER_MM, MAX_PROTRUSION_MM = 1.0, 4.0  # a bone is eased under the skin, unless that would deform it
MAX_PLEAT_MM = 3.0  # smoothing out a deeper one leaves a ledge
MAX_FOLDED = 0.002  # of the skin's nodes
MIN_COSINE = -0.2  # between a node's normal and the mean limb's; below this, the skin has folded


@dataclass(frozen=True, eq=False)
class VirtualPatient(Value):
    """A synthetic right limb in millimetres, with its joint at the origin, z proximal and -y anterior."""

    limb: Specimen
    scores: Array

    @property
    def skin(self) -> Mesh:
        """As a mesh that is open at the top."""
        return _skin(self.limb)


def sample_model(
    model: LimbModel,
    count: int = 1,
    *,
    seed: int = 0,
    scores: Sequence[float] | None = None,
    progress: Progress = silent,
) -> list[VirtualPatient]:
    """Random limbs; the same seed gives the same ones. `scores`, in SDs, fix the first modes.

    One limb with `scores` is exactly that shape: at the mean size, with 0 for every other mode.
    Where that is no limb, the other modes are as in the members that have the nearest scores.
    """
    shape, fixed = model.shape, np.array([] if scores is None else scores, float)
    if not 1 <= count <= MAX_SAMPLES or seed < 0:
        raise InputError(f"give a count from 1 to {MAX_SAMPLES}, and a seed of 0 or more.")
    if len(fixed) > len(shape.modes):
        raise InputError(
            f"the model has {len(shape.modes)} modes, and {len(fixed)} scores were given. Give fewer."
        )
    if not (np.abs(fixed) <= MAX_SDS.value).all():
        raise InputError(f"a score isn't plausible. Keep each within {MAX_SDS.value:g} SD of the mean.")
    exact, patients = scores is not None and count == 1, []
    for index in range(count):
        progress("Drawing virtual patients", index / count)
        rng = np.random.default_rng([seed, index])
        draws = (_draw(shape, rng) for _ in range(TRIES))
        for own, scale in _exact_scores(shape, fixed) if exact else draws:
            own[: len(fixed)] = fixed
            if limb := _plausible(shape, shape.instance(own, scale)):
                patients.append(VirtualPatient(limb, own))
                break
        else:
            raise InputError(
                "no plausible limb can be made: its skin folds, or a bone comes through it. Give scores "
                f"nearer 0. The model's own limbs mostly lie at {_usual_scores(shape, len(fixed))}."
            )
    return patients


def _usual_scores(shape: ShapeModel, modes: int) -> str:
    ranges = np.percentile(shape.member_scores[:, : max(modes, 1)], USUAL_PERCENT, axis=0).T
    return ", ".join(f"{low:.1f} to {high:.1f} on mode {mode}" for mode, (low, high) in enumerate(ranges, 1))


def _exact_scores(shape: ShapeModel, fixed: Array) -> Iterator[tuple[Array, float]]:
    """Far out on one mode, real limbs need the others too: a straight line there folds the skin."""
    yield np.zeros(len(shape.modes)), 1.0
    nearest = norm(shape.member_scores[:, : len(fixed)] - fixed).argsort()[:NEIGHBOURS]
    yield shape.member_scores[nearest].mean(0, dtype=float), 1.0


def _draw(shape: ShapeModel, rng: np.random.Generator) -> tuple[Array, float]:
    """Each score follows the members' own spread, which needn't be symmetric."""
    table = np.sort(np.column_stack([shape.member_scores, shape.member_scales]), axis=0)
    ranks = np.linspace(0, 100, len(table))
    *scores, scale = (np.interp(rng.uniform(*USUAL_PERCENT), ranks, column) for column in table.T)
    return np.array(scores), float(scale)


def _even(skin: Array) -> Array:
    """With its rings evenly spaced. Crowded ones have normals that point anywhere."""
    along = np.append(0, np.cumsum(norm(np.diff(skin, axis=0)).mean(1)))
    rings = interpolate(np.linspace(0, along[-1], len(skin)), along, skin.reshape(len(skin), -1))
    return rings.reshape(skin.shape)


def _skin(limb: Specimen) -> Mesh:
    return grid.grid_mesh(grid.refine(_even(limb.skin), 2), open_top=True)


def _unpleated(skin: Array, usual: Array) -> tuple[Array, float]:
    """The skin without nodes that double back, as crowded rings do in a short limb; and how far they did."""
    steps = dot(np.diff(skin, axis=0), unit(np.diff(usual, axis=0)))
    along, rings = np.cumsum(np.pad(steps, ((1, 0), (0, 0))), axis=0), np.arange(len(skin))
    behind = np.maximum.accumulate(along) - along
    spokes = [interpolate(rings, rings[kept], skin[kept, spoke]) for spoke, kept in enumerate(behind.T == 0)]
    return np.stack(spokes, axis=1), float(behind.max())


def _plausible(shape: ShapeModel, limb: Specimen) -> Specimen | None:
    """The limb with its bones eased inside its skin, or None if that would take much."""
    usual = shape.mean[shape.parts["skin"]].reshape(limb.skin.shape)
    smooth, pleat_mm = _unpleated(limb.skin, usual)
    folded = (dot(grid.normals(_even(smooth)), grid.normals(_even(usual))) < MIN_COSINE).mean()
    if pleat_mm > MAX_PLEAT_MM or folded > MAX_FOLDED:
        return None
    limb = replace(limb, skin=smooth)
    rim, skin, bones = limb.skin[-1], Proximity(_skin(limb)), {}
    up = np.linalg.svd(rim - rim.mean(0))[2][2]
    up *= np.sign(up @ (rim - limb.skin[-2]).mean(0))
    for name, bone in limb.bones.items():
        over = np.maximum(bone.vertices @ up - (rim @ up).min() + COVER_MM, 0)
        points = bone.vertices - over[:, None] * up
        for _ in range(2):  # the first move can bring another part of the skin nearer
            found = skin.closest(points)
            outwards = skin.normals(found)
            proud = dot(points - found.points, outwards)
            if proud.max() > MAX_PROTRUSION_MM:
                return None
            points = points - np.maximum(proud + COVER_MM, 0)[:, None] * outwards
        bones[name] = Mesh(points, bone.faces)
    return replace(limb, bones=bones)
