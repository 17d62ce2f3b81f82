import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
import trimesh

import socketassist as sa
from tests.support import cohorts, limbs


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def serve(monkeypatch):
    """Serves a folder on the loopback address."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    servers = []

    def start(folder):
        servers.append(server := HTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}/"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="module")
def openlimbtt(data):
    return sa.fetch_model("openlimbtt", data / "openlimbtt")


def test_a_download_gives_the_same_model_as_the_files_on_disk(openlimbtt, data, serve, capfd):
    model = sa.fetch_model("openlimbtt", serve(data / "openlimbtt" / "version-2025-04"))
    assert np.array_equal(model.shape.mean, openlimbtt.shape.mean)
    assert "CC BY-SA 4.0" in model.licence
    assert "10.1101/2024.11.27.24317622" in model.citation
    assert capfd.readouterr() == ("", "")


def test_a_missing_or_changed_file_is_refused(serve, tmp_path):
    url = serve(tmp_path)
    with pytest.raises(sa.InputError, match=r"404.*folder"):
        sa.fetch_model("openlimbtt", url)
    trimesh.creation.box().export(tmp_path / "Mean_Limb_Shape.stl")
    for source in (url, tmp_path):
        with pytest.raises(sa.InputError, match=r"Mean_Limb_Shape\.stl: its checksum"):
            sa.fetch_model("openlimbtt", source)


def test_its_two_modes_have_about_their_published_shares(openlimbtt):
    variances = openlimbtt.shape.variances
    assert 100 * variances[:2] / variances.sum() == pytest.approx([52.2, 16.7], abs=3)


def test_it_knows_its_own_long_extreme(openlimbtt):
    parts, _ = cohorts.public_parts("release-mode1-plus")
    skin = parts.pop("skin")
    limb = sa.fit_limb(sa.Scan(skin.vertices, skin.faces), "transtibial", "right", model=openlimbtt)
    assert limb.modes[0].percentile == pytest.approx(97.5, abs=2)
    assert limb.modes[0].words.startswith("Longer than 9")
    assert (
        cohorts.bone_error_mm(
            {name: limb.frame.place(bone) for name, bone in limb.local_bones.items()}, parts
        )
        < 3.3
    )
    assert "outside_population" not in limbs.codes(limb)
    assert "bone bridge" in next(flag.message for flag in limb.flags if flag.code == "model_exclusions")


def test_it_fits_a_real_cast_and_flags_a_limb_that_is_too_long(openlimbtt):
    sa.save_model(openlimbtt)
    cast = sa.fit_limb(limbs.public_cast("cast-1").scan(), "transtibial", "right", model="openlimbtt")
    assert trimesh.Trimesh(cast.mesh.vertices, cast.mesh.faces).contains(cast.bones.vertices[::20]).all()
    assert not limbs.codes(sa.propose_socket(cast), "alert")
    long = sa.fit_limb(
        limbs.typical(residual_fraction=0.72).scan(), "transtibial", "right", model="openlimbtt"
    )
    flag = next(flag for flag in long.flags if (flag.code, flag.subject) == ("outside_population", "tibia"))
    assert flag.expected == (0.18, 0.6)
    assert flag.value == pytest.approx(0.72, abs=0.08)
