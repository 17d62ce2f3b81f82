"""Measures of an arm's printed parts that use only their meshes, trimesh and manifold."""

import numpy as np
import trimesh
from scipy.spatial import cKDTree

from tests.fabrication.measuring import as_manifold, crossings, reloaded
from tests.support.arms import BONY

ON_SOCKET = ("flexor_electrode", "extensor_electrode", "pull_sock_hole", "strap_anchor", "cable_anchor")


def as_trimesh(mesh):
    return trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)


def is_sound(part, slowly=False):
    """As a slicer sees its file: one closed, outward solid. `slowly`, also that it doesn't cross itself."""
    mesh = reloaded(part)
    return mesh.is_volume and mesh.body_count == 1 and not (slowly and crossings(mesh))


def assembled(shell):
    """Each part as a manifold, over the scan."""
    return [as_manifold(part.frame.place(part.mesh)) for part in shell.parts]


def forearm_mm(limb, shell):
    """The olecranon's height over the wrist's face, on which the last part is printed."""
    part = shell.parts[-1]
    assert np.count_nonzero(part.mesh.vertices[:, 2] == 0) > 50
    return part.frame.to_local(limb.landmarks["olecranon"].position)[2]


def intrusion_mm3(design, shell):
    """How much of the parts lies more than 0.3 mm inside the socket."""
    mould = as_trimesh(design.socket)
    mould.vertices = mould.vertices - 0.3 * mould.vertex_normals
    return sum((part ^ as_manifold(mould)).volume() for part in assembled(shell))


def clearances_mm(design, shell):
    """The least distance from any window, hole or anchor to a bony point, and to the trimline."""
    features = [mesh for name in ON_SOCKET for mesh in shell.features.get(name, ())]
    if not features:
        return np.inf, np.inf
    points = cKDTree(shell.bench.to_world(np.vstack([mesh.sample(3000) for mesh in features])))
    bones = [design.limb.landmarks[name].position for name in BONY]
    return points.query(bones)[0].min(), points.query(design.trimline)[0].min()


def grip_slope(design):
    """The steepest rise of the wall into the skin, from each epicondyle up the humerus to the brim."""
    limb, steps = design.limb, np.arange(0, 30, 3.0) * design.limb.scale
    skin, mould = (as_manifold(limb.frame.inverse.place(mesh)) for mesh in (limb.mesh, design.socket))
    flexion, slopes = np.radians(limb.fit.flexion_deg), []
    for name, side in (("medial_epicondyle", 1), ("lateral_epicondyle", -1)):
        line = limb.local(name) + steps[:, None] * [0, -np.sin(flexion), np.cos(flexion)]
        found = [
            [solid.ray_cast((side * 150, y, z), (0, y, z))[:1] for _, y, z in line] for solid in (skin, mould)
        ]
        met = [(on_skin[0], wall[0]) for on_skin, wall in zip(*found, strict=True) if on_skin and wall]
        at, walls = (np.array([hit.position for hit in hits]) for hits in zip(*met, strict=True))
        depths = ((at - walls) * [hit.normal for hit, _ in met]).sum(1)
        slopes.append((np.diff(depths) / np.linalg.norm(np.diff(at, axis=0), axis=1)).max())
    return max(slopes)


def intact_arm(length_mm, flexion_deg, bulge_mm=0.0):
    """A right arm of tubes with a palm, and the distance from its olecranon to the narrowest of its wrist.

    `length_mm` is from the elbow's axis. A `bulge_mm` stands out laterally at the forearm's middle.
    """
    z = np.arange(-length_mm - 70, 150, 4.0)
    profile = [(-length_mm - 70, 36), (-length_mm - 30, 34), (-length_mm, 24), (-90, 39), (0, 36), (150, 42)]
    radii, around = np.interp(z, *zip(*profile, strict=True))[:, None], np.radians(np.arange(0, 360, 7.5))
    z = z[:, None] + 0 * around
    radii = radii + bulge_mm * np.exp(-(((z + length_mm / 2) / 40) ** 2)) * np.maximum(np.sin(around), 0) ** 2
    x, y = -radii * np.sin(around), -radii * np.cos(around)
    turn = np.radians(flexion_deg) * (1 + np.tanh(z / 25)) / 2
    points = np.stack([x, y * np.cos(turn) - z * np.sin(turn), y * np.sin(turn) + z * np.cos(turn)], axis=-1)
    node = np.arange(z.size).reshape(z.shape)
    beside = np.roll(node, -1, axis=1)
    quads = np.stack([node[:-1], node[1:], beside[1:], beside[:-1]], axis=-1).reshape(-1, 4)
    mesh = trimesh.Trimesh(points.reshape(-1, 3), trimesh.geometry.triangulate_quads(quads))
    near = mesh.vertices[np.linalg.norm(mesh.vertices, axis=1) < 60]
    olecranon = near[(near @ [0, np.cos(np.radians(25)), np.sin(np.radians(25))]).argmax()]
    return mesh, length_mm + olecranon[2]
