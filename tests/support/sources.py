"""The public limbs by the source of their shapes, each with as much truth as is known of it."""

import json
from dataclasses import replace

import numpy as np
import trimesh

from tests.support import arms, limbs
from tests.support.limbs import DATA, Known


def bodies(kind):
    """Smooth "legs" or "arms" cut from a body model. Their landmarks are model-labelled to about 20 mm."""
    level = {"legs": "transtibial", "arms": "transradial"}[kind]
    for folder in sorted((DATA / "bodies" / kind).iterdir()):
        mesh, truth = trimesh.load(folder / "skin.ply"), json.loads((folder / "truth.json").read_text())
        landmarks = {name: np.array(at) for name, at in truth["landmarks"].items()}
        known = Known(f"body-{kind[:-1]}-{folder.name}", None, None, landmarks, level=level)
        yield replace(known.with_mesh(mesh), flexion_deg=truth["flexion_deg"])


def bent_arms():
    """Scanned arms, bent by about 80 degrees. Their sides aren't stated, and they come with no landmarks.

    The olecranon is taken as the point furthest from the line between the tip and the middle of the rim.
    """
    for path in sorted((DATA / "real" / "arms").iterdir()):
        mesh = trimesh.load(path).apply_scale(1000)
        points = np.array(mesh.vertices)
        rim = points[mesh.edges[trimesh.grouping.group_rows(mesh.edges_sorted, require_count=1)]].mean((0, 1))
        tip = points[np.linalg.norm(points - rim, axis=1).argmax()]
        chord = trimesh.unitize(rim - tip)
        aside = points - tip - np.outer((points - tip) @ chord, chord)
        olecranon = points[np.argsort(-np.linalg.norm(aside, axis=1))[:10]].mean(0)
        proximal, hinge = trimesh.unitize(olecranon - tip), np.cross(olecranon - tip, chord)
        anterior = trimesh.unitize(np.cross(hinge, proximal))
        known = Known(
            path.stem, None, None, {"olecranon": olecranon}, anterior, proximal, level="transradial"
        )
        yield known.with_mesh(mesh).in_units(1000)


def scanned_leg(name):
    """`marked-left` or `small-cast`: left limbs in metres, with two model-labelled landmarks and no axes."""
    mesh = trimesh.load(DATA / "real" / f"{name}.{'ply' if name == 'marked-left' else 'obj'}", force="mesh")
    labels = json.loads((DATA / "real" / f"{name}.json").read_text())
    landmarks = {key: 1000 * np.array(at) for key, at in labels.items()}
    return Known(name, None, None, landmarks, None, None, "left", 1000).with_mesh(mesh)


def by_source():
    """Each source's limbs, in random poses. Where the side is known, every other one is a left limb."""
    legs, casts = list(limbs.public_legs()), map(limbs.public_cast, limbs.CAST_TENDONS)
    return {
        "shape-model legs": limbs.in_any_pose(known for known in legs if not known.name.startswith("cut")),
        "cut legs": limbs.in_any_pose(known for known in legs if known.name.startswith("cut")),
        "scanned legs": [*limbs.in_any_pose(casts), scanned_leg("marked-left"), scanned_leg("small-cast")],
        "body legs": limbs.in_any_pose(bodies("legs")),
        "cut arms": limbs.in_any_pose(arms.public_arms()),
        "scanned arms": list(bent_arms()),
        "body arms": limbs.in_any_pose(bodies("arms")),
    }
