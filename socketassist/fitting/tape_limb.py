"""`limb_from_tape`: a limb with its anatomy from measures alone, with no scan."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from socketassist.core import registry
from socketassist.core.errors import InputError
from socketassist.core.evidence import Figure
from socketassist.core.level import LandmarkSpec, Level, spoken
from socketassist.core.limb import FitQuality, Landmark, Limb, ScanQuality
from socketassist.core.limb_record import LimbRecord
from socketassist.core.model_words import BUILTIN
from socketassist.core.patient import Patient
from socketassist.core.progress import Progress, silent
from socketassist.core.scan import Side, parse_side
from socketassist.core.tape import Tape
from socketassist.fitting.charting import model_chart
from socketassist.fitting.cloud import Cloud
from socketassist.fitting.fit import checked_and_flagged
from socketassist.fitting.landmarks import end_of
from socketassist.fitting.limb_from_skin import matched_anatomy
from socketassist.fitting.marks import named_marks
from socketassist.fitting.matching import Match
from socketassist.fitting.percentiles import population_flags
from socketassist.fitting.pose.images import Pose
from socketassist.fitting.registration import Registered
from socketassist.fitting.tape_matching import matched
from socketassist.fitting.tape_posterior import MARK_MM, Posterior, posterior
from socketassist.fitting.tape_refusals import (
    check_matched,
    check_readings,
    out_of_line_flags,
    unmeasured_top_flags,
)
from socketassist.formats.models import ModelChoice, load_model
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, norm, rms
from socketassist.geometry.chart import Chart
from socketassist.geometry.frames import Frame
from socketassist.population.limbmodel import LimbModel

DATUM_MM = Figure(4.0, "assumed", "a landmark is felt, and a tape is started from it, to about this")
TURN_DEG = Figure(3.0, "assumed", "the limb's axis is judged by eye")
OVERCONFIDENCE = Figure(1.25, "assumed", "real limbs vary in more ways than a model of synthetic ones")
ABOVE_DATUM_MM = 170.0  # of limb that is kept: more than any brim needs
FURTHEST_MARK_SDS, FURTHEST_MARK_MM = 3.0, 15.0  # from a landmark's likeliest place, together
NO_UNITS = "units are a scan's, and this limb has none. Give its measures in millimetres."
NOTHING_TO_COPY = "only a scan of a socket can be copied, and this limb is from measures. Choose a style."
NO_SCAN = ScanQuality("mm", "given", 0, 0, 0.0, 0, 0.0, 0.0, 0.0, 0.0)


def limb_from_tape(
    tape: Tape,
    level: str,
    side: str | None,
    *,
    landmarks: Mapping[str, Any] | None = None,
    patient: Patient | None = None,
    model: ModelChoice = BUILTIN,
    progress: Progress = silent,
) -> Limb:
    """The population's most likely limb that has a tape's measures. It needs the length and two girths.

    The limb stands with its datum at the origin, z up and -y in front. `landmarks` are marks in those
    coordinates, in mm. The `patient`'s details size the skeleton, and `model` is as for `fit_limb`.
    """
    if not isinstance(tape, Tape):
        raise InputError("give the measures as a `Tape`, as `load_tape` does.", argument="tape")
    if side is None:
        raise InputError("the side isn't known. Say whether it is left or right.", argument="side")
    spec = registry.get_level(level)
    said = sorted((reading.label, float(reading.mm)) for reading in tape.readings)
    record = LimbRecord(None, hashlib.sha256(repr(said).encode()).hexdigest()[:16])
    marks, population = named_marks(spec, landmarks or {}), load_model(model, spec.name)
    return fit_tape(record, spec, parse_side(side), marks, patient or Patient(), tape, population, progress)


def fit_tape(
    record: LimbRecord,
    level: Level,
    side: Side,
    marks: Mapping[str, Array],
    patient: Patient,
    tape: Tape | None,
    model: LimbModel,
    progress: Progress,
) -> Limb:
    """The one way from measures to a limb, for the first time and after every correction."""
    if tape is None:
        message = (
            "this limb is made from its measures, so they can't be removed. Change them, or give a scan."
        )
        raise InputError(message, code="too_few_measures", argument="tape")
    progress("Finding the likeliest limb", 0.0)
    check_readings(level, tape)
    readings, axes = (
        sorted(tape.of_skin, key=lambda r: r.label),
        np.diag([-1.0 if side == "left" else 1, 1, 1]),
    )
    offsets = {name: at @ axes for name, at in marks.items()}
    findings = [*out_of_line_flags(level, readings), *unmeasured_top_flags(level, readings)]
    found = posterior(level, readings, patient, {})
    if marks:
        _check_marks(level, found, offsets)
        found = posterior(level, readings, patient, offsets)

    progress("Matching the measures", 0.4)
    datum, likeliest = found.specimen.landmarks[level.datum], _charted(found)
    chart = matched(likeliest, datum[2], readings)
    check_matched(readings, chart.points, datum[2])
    places = {spec.name: _place(spec, found, chart, offsets) for spec in level.landmarks}
    frame = Frame(-places[level.datum] @ axes, axes)

    progress("Comparing with the population", 0.7)
    changed_mm = rms((chart.radii - likeliest.radii)[chart.heights < datum[2]])
    skin_sd_mm = float(np.hypot(OVERCONFIDENCE.value * found.skin_sd_mm, changed_mm))
    flexion_deg = found.specimen.flexion_deg if level.population().model.has_hinge else None
    limb = Limb(
        level=level,
        side=side,
        patient=patient,
        frame=frame,
        scale=found.scale,
        chart=chart,
        landmarks={name: _landmark(name, frame.to_world(at), found, marks) for name, at in places.items()},
        measures=level.measure(chart.points, datum[2]),
        scan=NO_SCAN,
        fit=FitQuality(skin_sd_mm, changed_mm, flexion_deg, DATUM_MM.value, TURN_DEG.value, 1.0, 0.0, 0.0),
        tape=tape,
        **matched_anatomy(level, chart, model, *_matches(found, chart, model, places)),
    )
    chosen = None if model.origin == "builtin" else model
    findings += population_flags(limb, model)
    return checked_and_flagged(
        replace(limb, record=LimbRecord(None, record.scan_id, marks, tuple(findings), chosen))
    )


def _charted(found: Posterior) -> Chart:
    limb = found.specimen
    whole, top = model_chart(limb.skin, limb.cap), limb.landmarks[found.level.datum][2] + ABOVE_DATUM_MM
    rings = int(np.searchsorted(whole.spine.heights(), top))
    return Chart(whole.spine.first(rings), whole.radii[:rings], np.minimum(whole.edge, rings - 1))


def _check_marks(level: Level, found: Posterior, offsets: Mapping[str, Array]) -> None:
    usual, datum = found.specimen.landmarks, spoken(level.datum)
    for name, offset in offsets.items():
        if name in (level.datum, level.tip):
            message = (
                f"the measures say where the {spoken(name)} is, so it can't be marked. Change them instead."
            )
            raise InputError(message, code="bad_marks", argument="landmarks")
        apart_mm = float(norm(usual[level.datum] + offset - usual[name])) - level.depth_mm(name)
        if (
            apart_mm
            > FURTHEST_MARK_SDS * np.sqrt(np.trace(found.landmark_covariance(name))) + FURTHEST_MARK_MM
        ):
            raise InputError(
                f"the {spoken(name)} is marked {apart_mm:.0f} mm from where such a limb has it. "
                f"Check the side, and that the measures were taken from the {datum}.",
                code="bad_marks",
                argument="landmarks",
            )


def _place(spec: LandmarkSpec, found: Posterior, chart: Chart, offsets: Mapping[str, Array]) -> Array:
    """A landmark in the limb's frame: on the corrected skin at its own height, unless it lies deep."""
    usual = found.specimen.landmarks
    if spec.outwards is None:
        return end_of(chart, 0.0)[0]
    at = usual[found.level.datum] + offsets[spec.name] if spec.name in offsets else usual[spec.name]
    if spec.depth_mm:
        return at
    ring, angle, _ = chart.spine.coordinates(at[None])
    return np.append(grid.look_up(chart.points, ring, chart.spoke_of(angle))[0, :2], at[2])


def _landmark(name: str, position: Array, found: Posterior, marks: Mapping[str, Array]) -> Landmark:
    """The datum was felt. The others are placed from it, so they have its error and the population's."""
    level, covariance = found.level, OVERCONFIDENCE.value**2 * found.landmark_covariance(name)
    if name == level.datum and not level.depth_mm(name):  # a deep one is felt only for its level
        return Landmark(position, DATUM_MM.value, "marked")
    if name in marks:
        return Landmark(position, float(np.hypot(MARK_MM.value, level.depth_mm(name) / 2)), "marked")
    covariance = covariance + np.diag([0, 0, DATUM_MM.value**2])
    variance = float(np.trace(covariance))
    return Landmark(
        position, variance**0.5, "marked" if name == level.datum else "fitted", covariance / variance
    )


def _matches(
    found: Posterior, chart: Chart, model: LimbModel, places: Mapping[str, Array]
) -> tuple[Match, Match]:
    """The limb in the terms of the built-in model, and of the chosen one."""
    level, skin = found.level, found.specimen.skin[:, ::2]
    covariance = OVERCONFIDENCE.value**2 * found.covariance[:-1, :-1]
    fitted = Registered(found.specimen, skin, np.ones(skin.shape[:2]), 0.0, {}, found.scores, covariance, 0.0)
    pose_sd = np.array([0, 0, DATUM_MM.value, *[np.radians(TURN_DEG.value)] * 3])
    own = Match.builtin(level, fitted, Pose(Frame(np.zeros(3), np.eye(3)), found.scale), pose_sd)
    if model.origin == "builtin":
        return own, own
    cloud = Cloud.of(grid.grid_mesh(chart.points, open_top=True))
    return own, own.with_model(
        model, cloud, (level.tip, places[level.tip]), {level.datum: places[level.datum]}
    )
