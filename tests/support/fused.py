"""Things that a scanner fuses to an upright limb, made by solid modelling."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import trimesh
from manifold3d import Manifold, Mesh

from tests.support import spoil


def solid(limb):
    mesh = spoil.capped(limb.with_mesh(limb.mesh.process())).mesh
    mesh.remove_unreferenced_vertices()
    return Manifold(Mesh(np.array(mesh.vertices, np.float32), np.array(mesh.faces, np.uint32)))


def as_limb(limb, shape):
    assert not shape.is_empty()
    mesh = shape.to_mesh()
    return replace(
        limb, vertices=np.array(mesh.vert_properties[:, :3], float), faces=np.array(mesh.tri_verts, int)
    )


def tip(limb):
    used = limb.vertices[np.unique(limb.faces)]
    low = used[:, 2].min()
    return np.array([*used[used[:, 2] < low + 3, :2].mean(0), low])


def on_table(limb, sunk_mm=8, width_mm=600):
    table = Manifold.cube([width_mm, width_mm, 25], True).translate(
        tip(limb) + np.array([0, 20, sunk_mm - 12.5])
    )
    return as_limb(limb, solid(limb) + table)


def on_stool(limb, sunk_mm=6):
    seat = Manifold.cylinder(15, 62, 62, 48).translate(tip(limb) + np.array([0, 0, sunk_mm - 15]))
    return as_limb(limb, solid(limb) + seat.refine_to_length(6))


def capped_end(limb, short_mm=12, tilt=0.15):
    """The end cut off obliquely, and closed flat."""
    up = np.array([tilt, 0, 1]) / np.hypot(tilt, 1)
    return as_limb(limb, solid(limb).trim_by_plane(up, up @ tip(limb) + short_mm))


def open_end(limb, short_mm=12):
    return spoil.keep(limb, limb.vertices[:, 2] > tip(limb)[2] + short_mm)


def with_pin(limb, umbrella_mm=24):
    end = tip(limb)
    umbrella = Manifold.cylinder(17, 11, umbrella_mm, 48).translate(end - [0, 0, 9])
    pin = Manifold.cylinder(45, 4.5, 4.5, 24).translate(end - [0, 0, 48])
    return as_limb(limb, solid(limb) + (umbrella + pin).refine_to_length(4))


def skin_at(limb, angle_deg, z):
    """The point of the skin in this direction from the middle of the section; 0 is the front."""
    ring = trimesh.intersections.mesh_plane(limb.mesh, [0, 0, 1], [0, 0, z])[:, 0]
    ring = ring[np.linalg.norm(ring[:, :2] - tip(limb)[:2], axis=1) < 100]
    x, y, _ = (ring - (ring.min(0) + ring.max(0)) / 2).T
    return ring[np.cos(np.arctan2(-x, -y) - np.radians(angle_deg)).argmax()]


def held(limb, towards_deg=180, count=3, radius_mm=8.5):
    """Fingers that lie round the limb, each a chain of three segments."""
    shape = solid(limb)
    for finger in range(count):
        z = tip(limb)[2] + 45 + 2.2 * radius_mm * finger
        joints = [skin_at(limb, towards_deg + turn, z) for turn in (-36, -12, 12, 36)]
        balls = [Manifold.sphere(radius_mm, 20).translate(joint) for joint in joints]
        for pair in pairwise(balls):
            shape += Manifold.batch_hull(list(pair)).refine_to_length(4)
    return as_limb(limb, shape)


def with_thumb(limb, towards_deg=90, radius_mm=9):
    """One digit that lies along the limb, as the shaft of a bone does."""
    joints = [skin_at(limb, towards_deg, tip(limb)[2] + up_mm) for up_mm in (40, 90)]
    thumb = Manifold.batch_hull([Manifold.sphere(radius_mm, 20).translate(joint) for joint in joints])
    return as_limb(limb, solid(limb) + thumb.refine_to_length(4))


def with_dog_ears(limb, radius_mm=10):
    """A sharply bounded lump on each side of the end."""
    shape = solid(limb)
    for side in (90, 270):
        shape += Manifold.sphere(radius_mm, 24).translate(skin_at(limb, side, tip(limb)[2] + 22))
    return as_limb(limb, shape)


def with_scar(limb, depth_mm=5):
    """A sunken scar that runs over the end from side to side."""
    off = limb.vertices - tip(limb)
    groove = depth_mm * np.exp(-0.5 * (off[:, 1] / 2.5) ** 2 - (off[:, 2] / 35) ** 4)
    return replace(limb, vertices=limb.vertices - groove[:, None] * limb.mesh.vertex_normals)


def hollow_cast(limb, wall_mm=5, joined=True):
    """The skin as the inside of a cast, with a rim between the walls unless they are to be two pieces."""
    inner = limb.mesh.process()
    inner.remove_unreferenced_vertices()
    count, edges = len(inner.vertices), inner.edges
    a, b = edges[trimesh.grouping.group_rows(np.sort(edges), require_count=1)].T
    rim = [np.column_stack([a, b, b + count]), np.column_stack([a, b + count, a + count])] * joined
    vertices = np.vstack([inner.vertices, inner.vertices + wall_mm * inner.vertex_normals])
    return replace(
        limb, vertices=vertices, faces=np.vstack([inner.faces[:, ::-1], inner.faces + count, *rim])
    )


def skin_error_mm(limb, clean):
    """The largest distance between two fitted limbs' skins, below the joint."""
    below = limb.frame.to_world(limb.chart.points[limb.chart.heights < -15])
    return float(np.abs(clean.chart.depth_of(clean.frame.to_local(below))).max())
