"""Population models' accuracy and speed: `python -m benchmarks.models [accuracy|outside|speed]`.

Errors from skin alone are RMS surface distances, both ways, up to the height that both sets of bones reach.
They can't be compared with the 6.66 mm of Sunderland et al., a median vertex-to-vertex error on 33 real
people:

- A surface distance ignores sliding along the bone, and is about half the vertex error here.
- The draws come from a linear model of 11 people, so 29 of them all but determine the thirtieth.
- The releases are smooth shapes from a later version of that model.
- The cut legs are one body, whose skin was modelled apart from its bones.
"""

import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

import socketassist as sa
from benchmarks.speed import reference, seconds
from socketassist.geometry.arrays import rms
from socketassist.modelling.build import model_of
from socketassist.population.model import ShapeModel
from tests.support import cohorts, limbs

LEVEL = "transtibial"
DRAWS = [f"draw-{number:02}" for number in range(1, 31)]
NEW_LIMBS = 200


def members(model):
    return list(map(model.shape.instance, model.shape.member_scores, model.shape.member_scales))


def accuracy(folder):
    model, openlimbtt = (
        sa.build_model(folder, LEVEL, "draws").model,
        sa.fetch_model("openlimbtt", limbs.DATA / "openlimbtt"),
    )
    result, true = (
        sa.validate_model(model),
        cohorts.true_shares({name: cohorts.public_parts(name) for name in DRAWS}),
    )
    print(
        "Variance of the first modes, %:",
        np.round(result["variance"]["percent"][:3], 1),
        "true:",
        true[:3].round(1),
    )
    print(
        "\nLeft out and aligned, RMS in mm\n\n| Method | Surface | Vertex | Distal tissue "
        "|\n|---|---|---|---|"
    )
    for name, errors in result["bones"]["methods"].items():
        cells = (
            f"{errors[key]['rms']:.1f}"
            for key in ("bones_surface_mm", "bones_vertex_mm", "distal_thickness_mm")
        )
        print(f"| {name} | {' | '.join(cells)} |")
    for test in result["bones"]["wilcoxon"]:
        print("{on}: {first} against {second}, p = {p:.4f}".format(**test))

    training, rng, rows = members(model), np.random.default_rng(0), {}
    for known in limbs.public_legs():
        rest = [limb for name, limb in zip(DRAWS, training, strict=True) if name != known.name]
        own = (
            model_of("draws", sa.levels()[LEVEL], rest, synthetic=False) if len(rest) < len(DRAWS) else model
        )
        for name, chosen in (
            ("draws", own),
            ("builtin", sa.load_model("builtin", LEVEL)),
            ("openlimbtt", openlimbtt),
        ):
            rows.setdefault((known.name.split("-")[0], name), []).append(bone_errors(known, chosen, rng))
    print(
        "\nFrom a scan, RMS in mm\n\n| Legs | Model | Bones | Mean bones | Expected | Outside |\n"
        + "|---" * 6
        + "|"
    )
    for (group, name), table in rows.items():
        *errors, outside = np.array(table).T
        print(
            f"| {group} | {name} | {' | '.join(f'{rms(column):.1f}' for column in errors)} | "
            f"{outside.sum():.0f} of {len(table)} |"
        )


def bone_errors(known, model, rng):
    """Of the estimated bones and the model's mean ones in that pose, the expected error, and the flag."""
    true = {name: mesh for name, mesh in cohorts.public_parts(known.name)[0].items() if name != "skin"}
    turn = Rotation.random(rng=rng).as_matrix()
    limb = sa.fit_limb(known.mapped(turn).scan(), LEVEL, "right", model=model)
    scale = limb.scale * limb.level.population().model.size_mm / model.shape.size_mm
    mean = model.shape.instance(np.zeros(len(model.shape.modes)), scale).bones
    errors = (
        cohorts.bone_error_mm(
            {
                name: sa.Mesh(limb.frame.to_world(bone.vertices) @ turn.T, bone.faces)
                for name, bone in bones.items()
            },
            true,
        )
        for bones in (limb.local_bones, mean)
    )
    return *errors, limb.bone_estimate.sd_mm, "outside_population" in limbs.codes(limb)


def outside(folder):
    """How often new limbs from the generator are called outside the models made from it."""
    small = ShapeModel.build(
        "small",
        [replace(limb, skin=limb.skin[:-6]) for limb in map(sa.levels()[LEVEL].synthetic, range(40))],
        39,
        synthetic=True,
    )
    for model in (sa.load_model("builtin", LEVEL), sa.LimbModel(small, LEVEL, "built")):
        flagged = []
        for known in map(limbs.synthetic, range(NEW_LIMBS)):
            with suppress(sa.FitError):
                flagged.append(
                    "outside_population"
                    in limbs.codes(sa.fit_limb(known.scan("mm"), LEVEL, "right", model=model))
                )
        print(
            f"{model.name}, of {len(model.shape.member_scales)} limbs: {sum(flagged)} of {len(flagged)} "
            "flagged"
        )


def speed(folder):
    large = model_of("large", sa.levels()[LEVEL], cohorts.generated(300), synthetic=True)
    path, cast = (
        sa.save_model(
            sa.fetch_model("openlimbtt", limbs.DATA / "openlimbtt"), folder.parent / "a.socketmodel"
        ),
        limbs.public_cast("cast-1").scan(),
    )
    times = {
        "build_model, 30 limbs with bones": seconds(lambda: sa.build_model(folder, LEVEL, "draws"), 1),
        "write_validation, 300 limbs with bones": seconds(
            lambda: sa.write_validation(large, folder.parent / "out"), 1
        ),
        "fit_limb, builtin": seconds(lambda: sa.fit_limb(cast, LEVEL, "right")),
        "fit_limb, reading and using openlimbtt": seconds(
            lambda: sa.fit_limb(cast, LEVEL, "right", model=path)
        ),
    }
    baseline = reference()
    print(f"nricp_amberg: {baseline:.1f} s\n\n| Job | Seconds | In registrations |\n|---|---|---|")
    for name, time_s in times.items():
        print(f"| {name} | {time_s:.2f} | {time_s / baseline:.3f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        cohort = cohorts.write_cohort(
            Path(scratch, "draws"), {name: cohorts.public_parts(name) for name in DRAWS}
        )
        for part in (accuracy, outside, speed):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part(cohort)
