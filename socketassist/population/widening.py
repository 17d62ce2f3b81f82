"""Lending the built-in model's variety to a model that has too few modes to fit a new limb."""

from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree

from socketassist.geometry.arrays import Array
from socketassist.population.model import ShapeModel
from socketassist.statistics.ridge import likeliest_scores

LENT_MODES = 50  # the main ones: each one more slows every fit
NEIGHBOURS = 3  # about the corners of one face
TOLERANCE = 3.0  # in mm and in degrees


def lent_modes(model: ShapeModel, lender: ShapeModel) -> tuple[Array, Array]:
    """The lender's main modes on the model's points, and the change in flexion for each.

    Each point takes them from the nearest points of the lender's instance that is most like the model's mean.
    """
    own, theirs = ([shape.landmark_index(name) for name in model.landmark_names] for shape in (model, lender))
    rows = np.vstack([lender.modes[:, theirs].reshape(len(lender.modes), -1).T, lender.flexion_deg[1:]])
    changes = np.append(model.mean[own] - lender.mean[theirs], model.flexion_deg[0] - lender.flexion_deg[0])
    alike = lender.mean + np.tensordot(likeliest_scores(rows, changes, TOLERANCE), lender.modes, 1)
    source = np.zeros((len(model.mean), NEIGHBOURS), int)
    source[own] = np.array(theirs)[:, None]
    for name, part in model.parts.items():
        their_part = lender.parts[name]
        source[part] = their_part.start + cKDTree(alike[their_part]).query(model.mean[part], NEIGHBOURS)[1]
    modes = np.mean([lender.modes[:LENT_MODES].take(column, axis=1) for column in source.T], axis=0)
    return modes, lender.flexion_deg[1 : LENT_MODES + 1]


def with_modes(model: ShapeModel, modes: Array, flexion_deg: Array | None = None) -> ShapeModel:
    """The model with more modes after its own. Its members score 0 on them."""
    return replace(
        model,
        modes=np.concatenate([model.modes, modes], dtype=np.float32),
        flexion_deg=np.append(
            model.flexion_deg, np.zeros(len(modes)) if flexion_deg is None else flexion_deg
        ),
        member_scores=np.pad(model.member_scores, ((0, 0), (0, len(modes)))),
    )
