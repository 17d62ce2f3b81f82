"""Folders of training scans with known anatomy, as `model build` reads them."""

import json
from dataclasses import replace

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

import socketassist as sa
from socketassist.geometry.closest import Proximity
from socketassist.geometry.grid import grid_mesh, refine
from socketassist.geometry.mesh import join
from socketassist.population.model import ShapeModel, points_of
from socketassist_transtibial.generator import generate
from tests.support import limbs


def public_parts(name):
    """A public leg's meshes by name, and its tibia's length if that is known."""
    folder = limbs.DATA / "legs" / name
    meshes = {path.stem: trimesh.load(path, process=False) for path in sorted(folder.glob("*.ply"))}
    return meshes, json.loads((folder / "truth.json").read_text()).get("tibia_length_mm")


def specimen_parts(limb):
    meshes = {"skin": grid_mesh(refine(limb.skin, 2), open_top=True), **limb.bones}
    return {
        name: trimesh.Trimesh(m.vertices, m.faces, process=False) for name, m in meshes.items()
    }, limb.size_mm


def remeshed(mesh, rng):
    """The same surface with other vertices, in another order."""
    fine, turn = mesh.subdivide(), Rotation.random(rng=rng).as_matrix()
    coarse = sa.Mesh(fine.vertices @ turn, np.array(fine.faces)).clustered(rng.uniform(2.2, 3.2))
    return trimesh.Trimesh(coarse.vertices @ turn.T, rng.permutation(coarse.faces), process=False)


def write_cohort(folder, people, seed=0):
    """Write each {id: (meshes, tibia length)} remeshed, in its own pose, and every other one as a left."""
    rng, rows = np.random.default_rng(seed), ["id,side,tibia_length_mm"]
    for index, (name, (meshes, size_mm)) in enumerate(people.items()):
        matrix = np.eye(4)
        matrix[:3, :3] = Rotation.random(rng=rng).as_matrix() * [(-1) ** index, 1, 1]
        matrix[:3, 3] = rng.normal(0, 300, 3)
        (folder / name).mkdir(parents=True)
        for part, mesh in meshes.items():
            remeshed(mesh, rng).apply_transform(matrix).export(folder / name / f"{part}.ply")
        rows.append(f"{name},{'left' if index % 2 else 'right'},{size_mm or ''}")
    (folder / "people.csv").write_text("\n".join(rows))
    return folder


def variance_shares(shapes):
    """Percent, by a plain SVD of (limbs, vertices, 3)."""
    values = np.linalg.svd((shapes - shapes.mean(0)).reshape(len(shapes), -1), compute_uv=False) ** 2
    return 100 * values / values.sum()


def true_shares(people):
    """Of legs that share one topology, scaled to one tibia."""
    return variance_shares(
        np.array(
            [
                np.vstack([mesh.vertices for mesh in meshes.values()]) / size
                for meshes, size in people.values()
            ]
        )
    )


def bone_error_mm(estimated, true, samples=1500):
    """The RMS surface distance both ways between upright {name: mesh}, up to the height that both reach."""
    sets = [
        join(sa.Mesh(np.array(bones[name].vertices), np.array(bones[name].faces)) for name in true)
        for bones in (estimated, true)
    ]
    top = min(bones.vertices[:, 2].max() for bones in sets)
    points = [bones.sample(samples) for bones in sets]
    gaps = [
        Proximity(other).distances(own[own[:, 2] < top])
        for own, other in zip(points, sets[::-1], strict=True)
    ]
    return float(np.sqrt(np.mean(np.concatenate(gaps) ** 2)))


def generated(count, first=0):
    """Synthetic limbs with nearly straight knees, up to 125 mm above the joint."""
    made = (
        generate(np.random.default_rng([77, seed]), flexion_deg=8) for seed in range(first, first + count)
    )
    return [replace(limb, skin=limb.skin[:-6]) for limb in made]


def planted(count, sds_mm=(9, 5, 2.5), noise_mm=0.2, seed=0, odd=(0, 0, 0)):
    """Copies of one limb, each changed by known modes: a stretch, a swelling and a bend. Also those modes.

    The modes are orthogonal by area, and the sample's scores have exactly the given SDs, until `odd` is
    added to those of limb 7.
    """
    rng, limb = np.random.default_rng(seed), generated(1)[0]
    template = ShapeModel.build("template", generated(2), 1, synthetic=True, by_area=True)
    template = replace(template, mean=points_of(limb), size_mm=limb.size_mm)
    (x, y, z), root = template.mean.T, np.sqrt(template.weights + 1e-12)[:, None]
    fields = np.array([[0 * x, 0 * y, np.minimum(z, 0)], [x, y, 0 * z], [z**2, 0 * y, 0 * z]]).transpose(
        0, 2, 1
    )
    modes = np.linalg.qr((fields * root).reshape(3, -1).T)[0].T.reshape(fields.shape) / root
    scores = rng.normal(size=(count, 3))
    scores = np.linalg.qr(scores - scores.mean(0))[0] * np.sqrt(count - 1) * sds_mm
    scores[7] += odd
    shapes = (
        template.mean
        + np.tensordot(scores, modes, 1)
        + rng.normal(0, noise_mm, (count, *template.mean.shape))
    )
    return [replace(template, mean=shape).instance(np.zeros(1)) for shape in shapes], modes
