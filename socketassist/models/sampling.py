"""Virtual patients: synthetic limbs from any model, at random or by their scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from socketassist.errors import InputError
from socketassist.evidence import Figure
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, Value, dot
from socketassist.geometry.closest import Proximity
from socketassist.geometry.mesh import Mesh
from socketassist.population.limbmodel import LimbModel
from socketassist.population.model import ShapeModel
from socketassist.population.specimen import Specimen
from socketassist.progress import Progress, silent

MOST_SDS = Figure(3.0, "assumed", "further out, a linear model's shapes stop looking like limbs")
USUAL_PERCENT = (2.5, 97.5)  # random scores and sizes stay within these percentiles of the members'
MOST_SAMPLES, TRIES = 1000, 30
COVER_MM, WORST_PROTRUSION_MM = 1.0, 4.0
MOST_FOLDED = 0.002  # of the skin's nodes
LEAST_COSINE = -0.2  # between a node's normal and the mean limb's; below this, the skin has folded


@dataclass(frozen=True, eq=False)
class VirtualPatient(Value):
    """A synthetic right limb in millimetres, with its joint at the origin, z proximal and -y anterior."""

    limb: Specimen
    scores: Array

    @property
    def skin(self) -> Mesh:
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
    """
    shape, fixed = model.shape, np.array([] if scores is None else scores, float)
    if not 1 <= count <= MOST_SAMPLES or seed < 0:
        raise InputError(f"give a count from 1 to {MOST_SAMPLES}, and a seed of 0 or more.")
    if len(fixed) > len(shape.modes):
        raise InputError(
            f"the model has {len(shape.modes)} modes, and {len(fixed)} scores were given. Give fewer."
        )
    if not (np.abs(fixed) <= MOST_SDS.value).all():
        raise InputError(f"a score isn't plausible. Keep each within {MOST_SDS.value:g} SD of the mean.")
    exact, patients = scores is not None and count == 1, []
    for index in range(count):
        progress("Drawing virtual patients", index / count)
        rng = np.random.default_rng([seed, index])
        for _ in range(1 if exact else TRIES):
            own, scale = (np.zeros(len(shape.modes)), 1.0) if exact else _draw(shape, rng)
            own[: len(fixed)] = fixed
            if limb := _plausible(shape, shape.instance(own, scale)):
                patients.append(VirtualPatient(limb, own))
                break
        else:
            raise InputError(
                "no plausible limb can be made: its skin folds, or a bone comes through it. Give scores "
                "nearer "
                f"0. The model's own limbs mostly lie at {_usual_scores(shape, len(fixed))}."
            )
    return patients


def _usual_scores(shape: ShapeModel, modes: int) -> str:
    ranges = np.percentile(shape.member_scores[:, : max(modes, 1)], USUAL_PERCENT, axis=0).T
    return ", ".join(f"{low:.1f} to {high:.1f} on mode {mode}" for mode, (low, high) in enumerate(ranges, 1))


def _draw(shape: ShapeModel, rng: np.random.Generator) -> tuple[Array, float]:
    """Each score follows the members' own spread, which needn't be symmetric."""
    table = np.sort(np.column_stack([shape.member_scores, shape.member_scales]), axis=0)
    ranks = np.linspace(0, 100, len(table))
    *scores, scale = (np.interp(rng.uniform(*USUAL_PERCENT), ranks, column) for column in table.T)
    return np.array(scores), float(scale)


def _skin(limb: Specimen) -> Mesh:
    return grid.grid_mesh(grid.refine(limb.skin, 2), open_top=True)


def _plausible(shape: ShapeModel, limb: Specimen) -> Specimen | None:
    """The limb with its bones eased inside its skin, or None if that would take much."""
    usual = grid.normals(shape.mean[shape.parts["skin"]].reshape(limb.skin.shape))
    if (dot(grid.normals(limb.skin), usual) < LEAST_COSINE).mean() > MOST_FOLDED:
        return None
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
            if proud.max() > WORST_PROTRUSION_MM:
                return None
            points = points - np.maximum(proud + COVER_MM, 0)[:, None] * outwards
        bones[name] = Mesh(points, bone.faces)
    return replace(limb, bones=bones)
