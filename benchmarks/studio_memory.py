"""What the workspace's server holds in a day: `python -m benchmarks.studio_memory [PATIENTS] [EDITS]`.

Each patient's public limb is uploaded and fitted, edited with the pressure in view, built and exported. The
levels take turns.
"""

import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice

import psutil

from socketassist.core.memory import TRIM_EVERY_S
from tests.support import arms, limbs, thighs
from tests.support.studio_client import Client

PAUSE_EVERY = 17  # edits, after which the estimate and the shell are waited for
ZONES = {"transtibial": "popliteal", "transfemoral": "lateral_shaft", "transradial": "cubital_fold"}


def public_limbs():
    """Legs, thighs and arms in turn."""
    some_thighs = map(thighs.public, ("standing-210", "standing-270"))
    in_threes = zip(list(limbs.public_legs())[3:], cycle(some_thighs), cycle(arms.public_arms()))
    return (pair for three in in_threes for pair in zip(ZONES, three, strict=True))


def see_patient(page, level, known, edits):
    page.do("show_patient", patient=None)
    assert "error" not in page.upload({"Model.stl": known.mesh.export(file_type="stl")})
    page.do("add_patient", texts={"name": known.name, "weight_kg": "80"}, namesake=True)
    page.do("set_limb", texts={"level": level, "side": "right"})
    page.do("fit_scan")
    start = page.state["mould/handles"][ZONES[level]]
    for step in range(edits):
        page.view = {"colouring": "pressure", "paused": step % PAUSE_EVERY == 0}
        if page.view["paused"]:
            page.settle()
        if step % 5:
            page.do("set_control", key=ZONES[level], value=5 + step / edits)
        else:
            page.do("brush", kind="carve", points=[start], radius_mm=15, depth_mm=0.1)
    page.view = {"step": "make", "layers": ["shell"]}
    page.settle()
    page.do("export")


def main(patients=10, edits=50):
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-m", "socketassist", "studio", "--no-browser"]
        server = psutil.Popen(
            command, stdout=subprocess.PIPE, text=True, env=os.environ | {"SOCKETASSIST_HOME": home}
        )
        try:
            page = Client(server.stdout.readline().strip())
            for number, (level, known) in enumerate(islice(public_limbs(), int(patients)), 1):
                see_patient(page, level, known, int(edits))
                time.sleep(3 * TRIM_EVERY_S)  # the pause between two patients
                held_mb = server.memory_info().rss / 1e6
                print(f"{number} patients, {number * int(edits)} edits: {held_mb:.0f} MB", flush=True)
        finally:
            server.terminate()
            server.wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
