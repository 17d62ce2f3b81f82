"""What clinics' scans suffer from, done to upright meshes. It shares no code with the training's scanner."""

from dataclasses import replace

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

KNEE = np.array([0, 0, 20.0])


def keep(limb, vertices):
    """Only the faces whose vertices are all chosen."""
    return replace(limb, faces=limb.faces[vertices[limb.faces].all(1)])


def thigh_axis(limb):
    angle = np.radians(limb.flexion_deg or 0)
    return np.array([0, np.sin(angle), np.cos(angle)])


def cropped(limb, top_mm, tilt=(0, 0), ragged_mm=0.0):
    """Cut off this far above the plateau, square to the thigh but for a tilt."""
    up = Rotation.from_euler("xy", tilt, degrees=True).apply(thigh_axis(limb))
    height = (limb.vertices - KNEE - (top_mm - KNEE[2]) * thigh_axis(limb)) @ up
    wobble = ragged_mm * np.sin(limb.vertices[:, 0] / 7) * np.cos(limb.vertices[:, 1] / 9)
    return keep(limb, (height < wobble) | (limb.vertices[:, 2] < min(top_mm, 0) - 50))


def capped(limb):
    edges = limb.mesh.edges
    rim = edges[trimesh.grouping.group_rows(np.sort(edges), require_count=1)]
    fan = np.column_stack([rim[:, ::-1], np.full(len(rim), len(limb.vertices))])
    centre = limb.vertices[rim[:, 0]].mean(0)
    return replace(limb, vertices=np.vstack([limb.vertices, centre]), faces=np.vstack([limb.faces, fan]))


def bent(limb, degrees):
    """The thigh swung back about the knee, over a band that leaves the landmarks where they are."""
    share = np.clip((limb.vertices[:, 2] + 10) / 75, 0, 1)
    angle = -np.radians(degrees) * (1 - np.cos(np.pi * share)) / 2
    pivot = KNEE + np.array([0, 10, 0])
    vertices = Rotation.from_rotvec(angle[:, None] * [1, 0, 0]).apply(limb.vertices - pivot) + pivot
    return replace(limb, vertices=vertices, flexion_deg=(limb.flexion_deg or 0) + degrees)


def noisy(limb, sd_mm, rng):
    return replace(
        limb,
        vertices=limb.vertices + limb.mesh.vertex_normals * rng.normal(0, sd_mm, (len(limb.vertices), 1)),
    )


def wrinkled(limb, height_mm, rng):
    """Ridges that run round the limb, as a bandage or a sock leaves."""
    waves = sum(
        np.sin(limb.vertices @ rng.normal([0, 0, 0.35], [0.06, 0.06, 0.12]) + rng.uniform(0, 7))
        for _ in range(4)
    )
    return replace(limb, vertices=limb.vertices + limb.mesh.vertex_normals * height_mm * waves[:, None] / 2.5)


def holed(limb, centres, radius_mm):
    return keep(limb, np.linalg.norm(limb.vertices[:, None] - centres, axis=2).min(1) > radius_mm)


def without_wall(limb, towards_deg, width_deg):
    x, y = limb.vertices[:, 0] - 2, limb.vertices[:, 1] - 10
    return keep(
        limb, np.abs((np.degrees(np.arctan2(-x, -y)) - towards_deg + 180) % 360 - 180) > width_deg / 2
    )


def beside(limb, *others):
    return limb.with_mesh(trimesh.util.concatenate([limb.mesh, *others]))


def debris(limb, rng, count=8):
    low, high = limb.mesh.bounds
    blobs = [trimesh.creation.icosphere(1, rng.uniform(2, 10)) for _ in range(count)]
    return [blob.apply_translation(rng.uniform(low - 60, high + 60)) for blob in blobs]


def stand(limb):
    """A pole on a plate, just under the limb's end."""
    tip = limb.vertices[limb.vertices[:, 2].argmin()]
    pole = trimesh.creation.cylinder(14, 160).apply_translation(tip - [0, 0, 84])
    return [pole, trimesh.creation.box([320, 320, 12]).apply_translation(tip - [0, 0, 170])]


def hand(limb):
    """A palm and four fingers, lying against the calf."""
    back = limb.vertices[np.abs(limb.vertices[:, 2] + 45) < 15, 1].max()
    palm = trimesh.creation.icosphere(2).apply_scale([42, 13, 45]).apply_translation([-60, back + 10, -45])
    across = trimesh.transformations.rotation_matrix(np.pi / 2, [0, 1, 0])
    finger = trimesh.creation.capsule(70, 8, count=[10, 10]).apply_transform(across)
    return [palm, *(finger.copy().apply_translation([5, back + 7, z]) for z in (-75, -55, -35, -15))]


def other_leg(limb):
    """A whole leg down to the ankle, on the medial side."""
    z = np.linspace(-390, 160, 70)
    radius = np.interp(z, [-390, -330, -250, -130, -50, 10, 60, 160], [38, 33, 40, 58, 52, 56, 60, 74])
    leg = trimesh.creation.revolve(np.column_stack([radius, z]), sections=48)
    return [leg.apply_translation([limb.vertices[limb.faces.ravel(), 0].max() + 80, 10, 0])]


def at_random(limb, rng):
    """A random mix of flexion, thigh length, noise, holes, debris, side, pose and units."""
    if limb.flexion_deg is None and rng.random() < 0.5:
        limb = bent(limb, rng.uniform(10, 55))
    scale = limb.landmarks["tibial_tuberosity"][2] / -37
    limb = cropped(
        limb, scale * rng.uniform(80, 300), rng.uniform(-20, 20, 2) * (rng.random() < 0.5), rng.choice([0, 8])
    )
    if rng.random() < 0.2:
        limb = capped(limb)
    if rng.random() < 0.3:
        limb = wrinkled(limb, rng.uniform(1, 2), rng)
    limb = noisy(limb, rng.choice([0, 0.2, 0.5, 1.0]), rng)
    if rng.random() < 0.5:
        limb = holed(
            limb, limb.vertices[rng.choice(limb.faces.ravel(), rng.integers(1, 6))], rng.uniform(5, 15)
        )
    if rng.random() < 0.15:
        limb = holed(limb, limb.landmarks["distal_end"][None], 14)
    others = debris(limb, rng) * (rng.random() < 0.5)
    if rng.random() < 0.5:
        others += (stand, hand, other_leg)[rng.integers(3)](limb)
    limb = beside(limb, *others)
    limb = limb.mirrored() if rng.random() < 0.5 else limb
    return limb.posed(rng).in_units(rng.choice([1, 1, 10, 1000, 25.4]))
