"""Non-rigid registration: a template's vertices drawn onto a mesh of any other topology."""

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array
from scipy.sparse.linalg import splu

from socketassist.geometry.arrays import Array, norm
from socketassist.geometry.closest import Proximity
from socketassist.geometry.mesh import Mesh

# As in Amberg's method, the template starts stiff and is loosened step by step.
STIFFNESS = (30, 10, 4, 1.5, 0.6, 0.25, 0.1)
SAMPLES_PER_VERTEX = 1.5  # of the target, so that nearly every face of the template is pulled


def warp(template: Mesh, target: Mesh) -> Array:
    """The template's vertices on a target that it roughly overlies.

    The target pulls as well as the template, so that the template reaches its ends and doesn't collapse.
    """
    start, count = template.vertices, len(template.vertices)
    surface, samples = Proximity(target), target.sample(int(SAMPLES_PER_VERTEX * count))
    membrane, rows, vertices = _membrane(template), np.repeat(np.arange(len(samples)), 3), start
    for stiffness in STIFFNESS:
        held = Proximity(Mesh(vertices, template.faces)).closest(samples)
        pull = csr_array(
            (held.weights.ravel(), (rows, template.faces[held.faces].ravel())), (len(samples), count)
        )
        wanted = surface.closest(vertices).points - start + pull.T @ (samples - pull @ start)
        system = eye_array(count) + pull.T @ pull + stiffness * membrane
        vertices = start + splu(system.tocsc()).solve(wanted)
    return vertices


def _membrane(mesh: Mesh) -> csr_array:
    """A Laplacian in which short edges are stiffer."""
    start, end = mesh.faces.ravel(), np.roll(mesh.faces, 1, axis=1).ravel()
    lengths = norm(mesh.vertices[start] - mesh.vertices[end])
    weights = 0.5 / (lengths / lengths.mean() + 0.1)
    links = csr_array((weights, (start, end)), shape=(len(mesh.vertices),) * 2)
    links = links + links.T
    return csr_array(diags_array(links.sum(0)) - links)
