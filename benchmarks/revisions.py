"""A simulated clinic: do two revisions lower the worst pressure on bone?

    python -m benchmarks.revisions [PATIENTS]

Each patient is one of the public legs in SOCKETASSIST_DATA. The design sees only the skin. The patient has
the true bones and landmarks, and points to where the load model, run on that truth, has its highest peak on
bone. The patient shares the load model and its tissue values with the product, so this tests the rules
against errors of anatomy, and says nothing about how real limbs feel.
"""

import sys
from dataclasses import replace

import numpy as np

import socketassist as sa
from socketassist.case.sites import finding_at
from socketassist.socket.layout import Layout
from tests.support import limbs

WEIGHT_KG_PER_MM = 0.23  # of girth at the tendon, which gives the mean public leg 78 kg
REVISIONS = 2


def true_limb(limb, known):
    files = {name: limbs.DATA / "legs" / known.name / f"{name}.ply" for name in limb.local_bones}
    scans = {name: sa.load_scan(path) for name, path in files.items() if path.exists()}  # some lack a femur
    bones = {
        name: sa.Mesh(limb.chart.moved_inside(limb.frame.to_local(bone.vertices), 1.5), bone.faces)
        for name, bone in scans.items()
    }
    marks = {name: sa.Landmark(at, 2.0, "marked") for name, at in known.landmarks.items()}
    return replace(limb, local_bones={**limb.local_bones, **bones}, landmarks={**limb.landmarks, **marks})


def felt(design, truth):
    """The worst peak on the true bones, and where the patient points."""
    load = sa.estimate_load(sa.Review.of(truth, design.review.socket, design.review.trim))
    where = truth.limb.frame.to_world(truth.skin.points[load.zones[load.worst_bone].peak_node])
    return load.bone_peak_kpa, where


def treated(known):
    """The worst peak on bone in the first socket and in the last."""
    limb = known.fit()
    weight = sa.Patient(weight_kg=WEIGHT_KG_PER_MM * limb.measures["girth_tendon_mm"])
    case = sa.Case(sa.propose_socket(replace(limb, patient=weight)))
    truth = Layout.of(true_limb(case.design.limb, known), case.design.template, 0)
    first, where = felt(case.design, truth)
    for _ in range(REVISIONS):
        case = sa.revise(case, sa.FittingVisit(findings=[finding_at("pain", where, case.design)])).apply()
        last, where = felt(case.design, truth)
    return first, last


def main(count):
    patients = {known.name: known for known in limbs.public_legs()}
    ratios = []
    for name in list(patients)[:: max(len(patients) // count, 1)]:
        try:
            first, last = treated(patients[name])
        except sa.SocketAssistError as error:
            print(f"{name}: {error}")
            continue
        ratios.append(last / first)
        print(f"{name}: {first:.0f} to {last:.0f} kPa", flush=True)
    found = np.array(ratios)
    print(
        f"Simulated, {len(found)} patients: lower for {(found < 1).sum()}, over 10 % higher for "
        f"{(found > 1.1).sum()}; the median change is {100 * (np.median(found) - 1):+.0f} %"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 38)
