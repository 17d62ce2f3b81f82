"""Sockets and later scans with known changes, made from upright meshes. No template is used."""

from dataclasses import replace

import numpy as np
import trimesh

from tests.support import spoil

SOUND = {
    "patellar_tendon": 6.5,
    "fibular_head": -2.5,
    "medial_paratibial": 4.0,
    "lateral_paratibial": 5.0,
    "distal_end": -5.0,
}


def dense(limb, edge_mm=3.0):
    return limb.with_mesh(limb.mesh.process().subdivide_to_size(edge_mm).process())


def on_skin(limb, point):
    return limb.vertices[np.linalg.norm(limb.vertices - point, axis=1).argmin()]


def sites(limb):
    """Each zone's middle and its Gaussian SDs along x, y and z."""
    marks, tip = limb.landmarks, limb.vertices[limb.vertices[:, 2].argmin()]
    tendon = marks["patellar_tendon"]
    crest = (
        (marks["tibial_tuberosity"] + marks["distal_tibia"]) / 2
        if "distal_tibia" in marks
        else tendon + np.array([0, 15, -85])
    )
    ring = limb.vertices[np.abs(limb.vertices[:, 2] - crest[2]) < 2]
    crest = ring[np.linalg.norm(ring - crest, axis=1).argmin()]
    beside = [
        side[np.abs(np.linalg.norm(side - crest, axis=1) - 33).argmin()]
        for side in (ring[ring[:, 0] > crest[0]], ring[ring[:, 0] < crest[0]])
    ]
    long = min(20, abs(crest[2] - tendon[2]) / 4.5)
    return {
        "patellar_tendon": (tendon, (14, 14, 8)),
        "fibular_head": (marks["fibular_head"], (12, 12, 12)),
        "medial_paratibial": (beside[0], (10, 10, long)),
        "lateral_paratibial": (beside[1], (10, 10, long)),
        "distal_end": (tip, (26, 26, 18)),
    }


def bump(limb, centre, sds, depth_mm):
    return depth_mm * np.exp(-0.5 * (((limb.vertices - on_skin(limb, centre)) / sds) ** 2).sum(1))


def pressed(limb, depth):
    normals = limb.mesh.vertex_normals
    return replace(limb, vertices=limb.vertices - depth[:, None] * normals)


def rectified(limb, depths=SOUND, extra=0.0):
    places = sites(limb)
    return pressed(limb, sum(bump(limb, *places[name], depth) for name, depth in depths.items()) + extra)


def trimmed(socket):
    """Open at a brim that is high at the sides and low behind."""
    x, y, z = (socket.vertices - socket.landmarks["patellar_tendon"] - [0, 50, 0]).T
    angle = np.arctan2(x, -y)
    return spoil.keep(socket, z < 32 + 13 * np.cos(angle) - 16 * np.cos(2 * angle))


def walled(socket, wall_mm=5.0):
    """A solid shell around an open inner surface."""
    inner = socket.mesh.process()
    inner.remove_unreferenced_vertices()
    count, edges = len(inner.vertices), inner.edges
    a, b = edges[trimesh.grouping.group_rows(np.sort(edges), require_count=1)].T
    rim = np.vstack([np.column_stack([a, b, b + count]), np.column_stack([a, b + count, a + count])])
    vertices = np.vstack([inner.vertices, inner.vertices + wall_mm * inner.vertex_normals])
    return replace(
        socket, vertices=vertices, faces=np.vstack([inner.faces[:, ::-1], inner.faces + count, rim])
    )


def remeshed(limb, rng, cell_mm=2.2):
    """Other vertices and other triangles: those in each cube of a grid in a random pose become one."""
    used = np.unique(limb.faces)
    cubes = np.floor(
        limb.vertices[used] @ trimesh.transformations.random_rotation_matrix(rng.random(3))[:3, :3] / cell_mm
    )
    _, first, group = np.unique(cubes, axis=0, return_index=True, return_inverse=True)
    faces = group.ravel()[np.searchsorted(used, limb.faces)]
    return replace(
        limb, vertices=limb.vertices[used[first]], faces=faces[(faces != np.roll(faces, 1, 1)).all(1)]
    )


def volume_below(limb, z):
    """By the divergence theorem, on the faces below the plane."""
    corners = limb.vertices[limb.faces]
    up = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2] / 2
    return abs((up * np.minimum(corners[..., 2] - z, 0).mean(1)).sum())


def shrunk(limb, percent, how="flesh"):
    """Smaller by this much below the patellar tendon: from the calf alone, or evenly all round."""
    z = limb.landmarks["patellar_tendon"][2]
    fade = np.clip((z + 25 - limb.vertices[:, 2]) / 50, 0, 1)
    behind = np.clip(0.4 + 0.6 * limb.mesh.vertex_normals[:, 1], 0, 1) if how == "flesh" else 1
    field, amount = fade**2 * (3 - 2 * fade) * behind, 1.0
    for _ in range(4):
        amount *= percent / (
            100 - 100 * volume_below(pressed(limb, amount * field), z) / volume_below(limb, z)
        )
    return pressed(limb, amount * field)


def faulty(limb, fault):
    """The sound socket, with one thing wrong with it."""
    tendon, (_, y, z) = limb.landmarks["patellar_tendon"], limb.vertices.T
    middle = (tendon[2] + z.min()) / 2
    if fault.endswith("bar"):
        bar = bump(limb, tendon + np.array([0, 0, 22 if fault == "high bar" else -22]), (14, 14, 8), 6.5)
        return rectified(limb, SOUND | {"patellar_tendon": 0}, bar)
    extra = {
        "void": lambda: bump(limb, (0, 120, middle - 5), 13, -7),
        "step": lambda: 3 * (z < middle) * np.clip((y - np.median(y[z < middle])) / 20, 0, 1),
    }.get(fault, float)()
    socket = rectified(limb, SOUND | ({"fibular_head": 4} if fault == "bone" else {}), extra)
    return socket.mirrored() if fault == "other side" else socket
