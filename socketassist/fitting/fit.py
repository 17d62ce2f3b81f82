"""`fit_limb`: from a raw scan to a limb with its anatomy."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from socketassist.core import registry
from socketassist.core.errors import InputError
from socketassist.core.flags import ranked
from socketassist.core.limb import Limb
from socketassist.core.patient import Patient
from socketassist.core.progress import Progress, silent
from socketassist.core.scan import Scan, Side, parse_side
from socketassist.core.tape import Tape
from socketassist.fitting import marks as marking
from socketassist.fitting.charting import chart_skin
from socketassist.fitting.checks import check_limb, fit_flags
from socketassist.fitting.cleaning import ScanPieces
from socketassist.fitting.landmarks import place_landmarks
from socketassist.fitting.matching import Match
from socketassist.fitting.percentiles import mode_scores, population_flags
from socketassist.fitting.pose import refusals
from socketassist.fitting.pose.locate import locate
from socketassist.fitting.quality import scan_quality
from socketassist.fitting.similar import similar_limbs
from socketassist.formats.models import ModelChoice, load_model
from socketassist.geometry.frames import Frame
from socketassist.geometry.mesh import Mesh
from socketassist.population.limbmodel import BUILTIN

BONE_COVER_MM = 1.5


def fit_limb(
    scan: Scan,
    level: str,
    side: str | None = None,
    *,
    landmarks: Mapping[str, Any] | None = None,
    patient: Patient | None = None,
    tape: Tape | None = None,
    model: ModelChoice = BUILTIN,
    progress: Progress = silent,
) -> Limb:
    """Find a limb's pose, landmarks, bones and most similar limbs in a scan.

    `landmarks` are marked positions in the scan's own units. `side` may be left out only where the
    scan's file states it. `model` gives the bones and the population to compare with; the pose and the
    landmarks don't depend on it.
    """
    spec, known_side, patient = registry.get_level(level), _side(scan, side), patient or Patient()
    population, marked = spec.population(), marking.gather(spec, scan, landmarks or {})
    builtin, chosen = population.model, load_model(model, spec.name)
    # A left limb is mirrored here, and mirrored back by its frame.
    mirror = np.diag([-1.0 if known_side == "left" else 1.0, 1, 1])

    progress(f"Finding the {spec.joint}", 0.0)
    scene = ScanPieces.of(scan)
    located = locate(scene, scan, spec, known_side, marked, size_mm=spec.segment_length_mm(patient))
    joint, pose, fitted = located.joint, located.pose, located.fitted
    mesh, cloud, marks = located.mesh, located.cloud, located.marks
    progress("Charting the skin", 0.6)
    charted = chart_skin(Mesh(pose.frame.to_local(mesh.vertices), mesh.faces), fitted.skin, builtin.cap)
    refusals.check_wall(charted)

    progress("Comparing with the population", 0.85)
    own = Match.builtin(spec, fitted, pose, joint.pose_sd)
    match = own if chosen.shape is builtin else own.with_model(chosen, cloud, (spec.tip, located.tip), marks)
    boned = match if chosen.shape.bone_faces else own
    chart, frame = charted.chart, Frame(np.zeros(3), mirror).then(pose.frame)
    found = place_landmarks(spec, chart, frame, joint, fitted, marks)
    limb = Limb(
        level=spec,
        side=known_side,
        patient=patient,
        model=chosen.name,
        synthetic_model=chosen.shape.synthetic,
        frame=frame,
        scale=pose.scale,
        chart=chart,
        local_bones={
            name: Mesh(chart.moved_inside(bone.vertices, BONE_COVER_MM), bone.faces)
            for name, bone in boned.bones.items()
        },
        landmarks=found,
        measures=spec.measure(chart.points, float(frame.to_local(found[spec.datum].position)[2])),
        similar=similar_limbs(spec, chosen, match.fitted),
        scan=scan_quality(scan, scene, located.kept, located.units, charted),
        fit=located.quality(charted.rms_mm),
        modes=mode_scores(spec, chosen, match.scores),
        bone_estimate=boned.estimate,
        tape=tape,
    )
    flags = [*fit_flags(limb), *population_flags(limb, chosen), *check_limb(limb)]
    return replace(limb, flags=ranked(flags))


def _side(scan: Scan, given: str | None) -> Side:
    side = scan.side if given is None else parse_side(given)
    if side is None:
        raise InputError("the side isn't known. Say whether it is left or right.", argument="side")
    if scan.side not in (None, side):
        raise InputError(f"the file says that this is a {scan.side} limb, but {side} was given. Check both.")
    return side
