"""Synthetic prosthetists who work on the mesh, from its true landmarks. They use no template and no fit."""

from functools import cache

import numpy as np

import socketassist as sa
from socketassist.clinic.record import record_of
from socketassist.clinic.store.database import transaction
from socketassist.geometry.arrays import random_field, smoothstep
from socketassist.geometry.grid import grid_mesh, node_areas, refine
from socketassist_transtibial.generator import generate
from tests.support import limbs, plant, spoil

# Each zone's usual depth, and its change for one SD of the limb's length and of its bulbousness.
HABITS = {
    "patellar_tendon": (9.0, 1.5, 0.0),
    "fibular_head": (-4.0, 0.0, -1.0),
    "medial_paratibial": (3.0, 0.0, 1.0),
    "lateral_paratibial": (6.5, 1.5, 0.0),
    "distal_end": (-8.0, 0.0, -2.5),
}
CALF = (1.5, 0.8, 0.6)
ZONE_NOISE_MM, CALF_NOISE_MM, HAND_NOISE_MM = 0.6, 0.25, 0.15
# Dickinson et al. 2021: Table 2's prevalence, and Table 3's median with its 10th and 90th percentiles.
PUBLISHED = {
    "patellar_tendon": (1.0, (4.2, 6.7, 9.0)),
    "fibular_head": (0.82, (0.4, -1.0, -4.2)),
    "medial_paratibial": (0.94, (0.9, 4.3, 6.9)),
    "lateral_paratibial": (0.97, (1.5, 4.9, 7.8)),
    "distal_end": (0.91, (0.0, -4.2, -15.4)),
}
MIN_PLANTED_MM = 1.0


@cache
def patient(number):
    limb = generate(np.random.default_rng([99, 500 + number]))
    mesh = grid_mesh(refine(limb.skin, 3), open_top=True)
    whole = limbs.Known(f"synthetic-{number}", mesh.vertices, mesh.faces, dict(limb.landmarks))
    return whole.with_mesh(spoil.cropped(whole, 130).mesh.process())


def shape(known):
    """1, then the limb's length and bulbousness in SDs of Table 3."""
    tendon = known.landmarks["patellar_tendon"][2]
    length = tendon - known.vertices[:, 2].min()
    top, low = (known.mesh.section([0, 0, 1], [0, 0, tendon - share * length]).length for share in (0, 0.75))
    return np.array([1, (length - 156) / 29, (low / top - 0.85) / 0.07])


def _socket(known, depths, calf_mm, rng):
    below = smoothstep(known.landmarks["patellar_tendon"][2] - known.vertices[:, 2], -20, 30)
    calf = calf_mm * below * smoothstep(known.mesh.vertex_normals[:, 1], -0.2, 0.8)
    return plant.rectified(known, depths, calf + HAND_NOISE_MM * random_field(known.vertices, 25, rng))


def habitual(known, rng):
    """A socket, and its zones' depths, by habits that depend on the limb's shape."""
    own = shape(known)
    depths = {name: own @ habit + rng.normal(0, ZONE_NOISE_MM) for name, habit in HABITS.items()}
    return _socket(known, depths, own @ CALF + rng.normal(0, CALF_NOISE_MM), rng), depths


def erratic(known, rng):
    """By no habit at all."""
    depths = {name: rng.normal(0, 3) for name in HABITS}
    return _socket(known, depths, rng.normal(0, 1), rng), depths


def as_published(known, rng):
    """With each zone as often, and about as deep, as the paper found it."""
    depths = {}
    for name, (prevalence, (least, median, most)) in PUBLISHED.items():
        sds = rng.normal() / 1.2816
        depth = median + sds * (most - median if sds > 0 else median - least)
        if rng.random() < prevalence:
            depths[name] = np.sign(median) * np.clip(np.sign(median) * depth, MIN_PLANTED_MM, 20)
    return _socket(known, depths, rng.normal(1, 0.5), rng), depths


def error_mm(design, made):
    """The RMS distance, by area below the trimline, from a proposal to the review of the socket made."""
    layout = design.review.layout
    areas = node_areas(layout.base.points) * made.inside
    gap = layout.depth(design.review.body) - layout.depth(made.body)
    return float(np.sqrt(np.average(gap**2, weights=areas)))


def reviewed(limb, socket):
    return sa.check_socket(limb, socket.scan("mm"))


def library_of(path, reviews, notes=None):
    """Stored in one transaction, which is quicker than learning again after each. Every limb is trusted."""
    with transaction(path, write=True, create=True) as stored:
        for review, own in zip(reviews, notes or [{}] * len(reviews), strict=True):
            stored.insert(record_of(review, sa.Notes(**own)).trusted())
    library = sa.Library(path)
    library.add_pairs([])
    return library


def classified(discovery, planted):
    """For each case's id and planted depths: how many zones were found, missed, invented and left out."""
    found = {cluster.name: cluster.depths for cluster in discovery.clusters}
    calls = [(name in depths, case in found.get(name, ())) for case, depths in planted for name in PUBLISHED]
    return [calls.count(call) for call in ((True, True), (True, False), (False, True), (False, False))]
