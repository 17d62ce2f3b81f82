"""Arms with known anatomy, public and synthetic, and measures of their sockets that use trimesh alone."""

import json

import numpy as np
import trimesh

from socketassist.geometry.grid import grid_mesh, refine
from socketassist.population.specimen import along_limb
from socketassist_transradial.generator import generate
from socketassist_transradial.parameters import PARAMETERS
from tests.support.limbs import DATA, Known

BONY = ("olecranon", "medial_epicondyle", "lateral_epicondyle")
STYLES = ("northwestern", "three_quarter", "otto_bock", "muenster")


def synthetic(seed, top_mm=150, **fixed):
    """Its seeds are not those of the model or of the training."""
    arm = generate(np.random.default_rng([99, seed]), **fixed)
    mesh = grid_mesh(refine(arm.skin[along_limb(arm.skin) < top_mm], 2), open_top=True)
    return Known(
        f"synthetic-arm-{seed}",
        mesh.vertices,
        mesh.faces,
        dict(arm.landmarks),
        flexion_deg=arm.flexion_deg,
        level="transradial",
    )


def typical(top_mm=150, **fixed):
    usual = {name: parameter.mean for name, parameter in PARAMETERS.items()}
    return synthetic(0, top_mm, **usual | {"residual_fraction": 0.5, "flexion_deg": 40} | fixed)


def public_arms():
    for folder in sorted((DATA / "arms").iterdir()):
        mesh, truth = trimesh.load(folder / "skin.ply"), json.loads((folder / "truth.json").read_text())
        landmarks = {name: np.array(at) for name, at in truth["landmarks"].items()}
        yield Known(
            f"arm-{folder.name}",
            np.array(mesh.vertices),
            np.array(mesh.faces),
            landmarks,
            level="transradial",
        )


def crude(flexion_deg, length_mm=130, radius_mm=37, knobs_mm=6):
    """A tapering tube with three knobs, bent by skinning. It shares nothing with the generator."""
    polar, z = np.linspace(0.02, np.pi / 2, 14), np.arange(-length_mm + 0.8 * radius_mm + 2, 170, 2.5)
    radii = radius_mm * np.interp(z, [z[0], -35, 0, 60, 170], [0.8, 1, 0.95, 1.05, 1.15])
    end = 0.8 * radius_mm
    tube = trimesh.creation.revolve(
        np.vstack(
            [
                [0, -length_mm],
                np.column_stack([end * np.sin(polar), end - length_mm - end * np.cos(polar)]),
                np.column_stack([radii, z]),
            ]
        ),
        sections=72,
    )
    places = {"medial_epicondyle": (0.92, 0.25, 0), "lateral_epicondyle": (-0.92, 0.25, 0)}
    # The olecranon belongs to the forearm, so it starts as far down the tube as the bend will swing it up.
    places["olecranon"] = (0, 0.95, 0.1 - 0.005 * max(flexion_deg - 25, 0))
    nodes = {
        name: np.linalg.norm(tube.vertices - radius_mm * np.array(at), axis=1).argmin()
        for name, at in places.items()
    }
    lift = sum(
        size * np.exp(-0.5 * (np.linalg.norm(tube.vertices - tube.vertices[node], axis=1) / 10) ** 2)
        for node, size in zip(nodes.values(), (1.2, 0.8, 0.5), strict=True)
    )
    x, y, z = (tube.vertices + knobs_mm * lift[:, None] * tube.vertex_normals).T
    angle = np.radians(flexion_deg) * (1 + np.tanh(z / 28)) / 2
    vertices = np.column_stack(
        [x, y * np.cos(angle) - z * np.sin(angle), y * np.sin(angle) + z * np.cos(angle)]
    )
    landmarks = {name: vertices[node] for name, node in nodes.items()}
    return Known(
        f"crude-{flexion_deg}",
        vertices,
        np.array(tube.faces),
        landmarks,
        flexion_deg=flexion_deg,
        level="transradial",
    )
