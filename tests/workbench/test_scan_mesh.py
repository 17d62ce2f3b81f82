import numpy as np
import pytest
import trimesh

import socketassist as sa
from socketassist.core.texture import Texture
from socketassist.workbench import scan_mesh
from socketassist.workbench.scan_mesh import drawn_scan


def test_a_texture_shows_detail_that_is_finer_than_the_mesh():
    image = np.zeros((8, 8, 3), np.uint8)
    image[:, 3:5] = 255  # a stripe that touches no corner
    corners, faces = np.array([[0, 0], [1, 0], [1, 1], [0, 1.0]]), np.array([[0, 1, 2], [0, 2, 3]])
    texture = Texture(np.zeros((2, 3, 3), np.uint8), (image,), np.zeros(2, int), corners[faces])
    mesh, colours = drawn_scan(sa.Scan(np.column_stack([80 * corners, np.zeros(4)]), faces, texture=texture))
    assert mesh.areas.sum() == pytest.approx(80 * 80)
    assert np.array_equal(colours[:, 0] == 255, (mesh.vertices[:, 0] >= 30) & (mesh.vertices[:, 0] < 50))


def test_a_dense_inside_out_scan_is_thinned_and_keeps_its_colours(monkeypatch):
    monkeypatch.setattr(scan_mesh, "MAX_FACES", 4000)
    ball = trimesh.creation.icosphere(5, 50)
    paint = np.where(ball.vertices[:, 2:] > 0, [[255, 0, 0]], [[0, 0, 255]])
    mesh, colours = drawn_scan(sa.Scan(ball.vertices, ball.faces[:, ::-1], colours=paint))
    assert 2000 < len(mesh.faces) < 4400
    assert trimesh.Trimesh(mesh.vertices, mesh.faces).volume == pytest.approx(4 / 3 * np.pi * 50**3, rel=0.02)
    assert (colours[mesh.vertices[:, 2] > 5] == [255, 0, 0]).all()
