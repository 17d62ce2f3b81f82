"""Write the synthetic files of format 1. Run it with commit 21b93b0 installed, never with a later one."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np

import socketassist as sa

folder, expected = Path(sys.argv[1]), {}
work = Path(tempfile.mkdtemp())

library = sa.Library(folder / "clinic.library", create=True)
sa.simulate_clinic(work / "clinic", "transtibial", 24)
library.add_pairs(work / "clinic" / "pairs.csv")
sa.write_template(library, folder / "ours.toml")

patient = sa.Patient("Synthetic patient", 172, 54, "male")
leg = sa.fit_limb(sa.synthetic_scan("transtibial", 3), "transtibial", patient=patient)
design = sa.propose_socket(leg, "ptb", liner_mm=3, library=library).adjust(patellar_tendon=8.0)
design = design.move_zone("popliteal", up_mm=-5, width=1.2).add_patch("scar", -3.0, angle_deg=150, up_mm=-80)
design = design.resize(percent=-1.0, sock_ply=3).lengthen(4).smooth(1).move_trimline(180, up_mm=-6)
leg_case = sa.Case(design, sa.Fabrication(wall_mm=7, vents=True), note="A check socket")
leg_case = leg_case.acknowledge(design.flags[0], "Seen on the patient")
library.add(leg_case, patient="Synthetic patient", comfort=8)

scan = sa.synthetic_scan("transradial")
arm = sa.fit_limb(sa.Scan(scan.vertices * [-1, 1, 1], scan.faces, synthetic=True), "transradial", "left")
for name, case in (("leg", leg_case), ("arm", sa.Case(sa.propose_socket(arm)))):
    sa.save_case(case, folder / f"{name}.socketcase")
    expected[name] = {
        "zones": dict(case.design.zones),
        "every_500th_vertex": np.round(case.design.socket.vertices[::500], 4).tolist(),
        "trimline": np.round(case.design.trimline[::8], 4).tolist(),
    }

sa.write_samples(sa.load_model("builtin", "transtibial"), work / "cohort", 5)
sa.save_model(sa.build_model(work / "cohort", "transtibial", "five").model, folder / "five.socketmodel")
expected["library"] = {case.id: dict(case.zones) for case in library.cases()}
(folder / "expected.json").write_text(json.dumps(expected))
