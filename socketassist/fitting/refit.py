"""`refit_limb`: a limb as it would be if other inputs had been given first."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from socketassist.core import registry
from socketassist.core.deferred import Deferred
from socketassist.core.errors import InputError
from socketassist.core.level import Level
from socketassist.core.limb import Limb
from socketassist.core.limb_record import KeptScan, LimbRecord
from socketassist.core.model_words import BUILTIN
from socketassist.core.patient import Patient
from socketassist.core.progress import Progress, silent
from socketassist.core.scan import parse_side
from socketassist.core.tape import Tape
from socketassist.fitting.fit import checked_and_flagged, fit_kept_scan, length_to_deep_datum, record_for
from socketassist.fitting.marks import named_marks
from socketassist.fitting.patient_checks import stated_size_mm
from socketassist.fitting.tape_limb import NO_UNITS, fit_tape
from socketassist.fitting.tape_posterior import expected_size
from socketassist.formats.models import ModelChoice, load_model
from socketassist.geometry.arrays import Array
from socketassist.population.limbmodel import LimbModel

LIMB_INPUTS = ("scan", "units", "level", "side", "landmarks", "patient", "tape", "model")


def record_of(limb: Limb) -> LimbRecord:
    """What a limb was fitted from."""
    if limb.record is None:
        raise InputError("this limb wasn't fitted to a scan. Use `fit_limb`.", code="no_scan")
    return limb.record


def refit_limb(limb: Limb, progress: Progress = silent, **changes: Any) -> Limb:
    """With some of `LIMB_INPUTS` changed. None clears the units, the landmarks, the tape or the model.

    The scan is searched again only if the change can move what is found in it. Marks belong to one scan and
    one level, and a model to one level, so those go when that changes, unless they are given anew.
    """
    record, level = record_of(limb), registry.get_level(changes.get("level") or limb.level.name)
    same_level, side = level.name == limb.level.name, parse_side(changes.get("side") or limb.side)
    patient, tape = changes.get("patient") or limb.patient, changes.get("tape", limb.tape)
    searched = record_for(changes["scan"]) if changes.get("scan") else record
    model = changes.get("model", (record.model or limb.model) if same_level else None) or BUILTIN
    same_model = model is record.model or (isinstance(model, str) and model.lower() == limb.model.lower())
    if searched.scan is None:
        marks = _marks_without_scan(limb, level, side, changes)
        same_size = expected_size(level, patient) == expected_size(level, limb.patient)
        if (
            same_level
            and same_model
            and same_size
            and (side, tape) == (limb.side, limb.tape)
            and _same(marks, record.marks)
        ):
            return _with_details(limb, patient, tape)
        loaded = _model(model, level.name, given="model" in changes)
        return fit_tape(record, level, side, marks, patient, tape, loaded, progress)
    kept = searched.scan
    if "units" in changes and changes["units"] != kept.value.scan.units:
        kept = Deferred.of(replace(kept.value, scan=replace(kept.value.scan, units=changes["units"])))
        searched = replace(searched, scan=kept)
    marks = changes.get("landmarks", searched.marks if same_level else None) or {}
    if "landmarks" in changes:
        marks = named_marks(level, marks)
    if (
        (searched.scan, same_level, side) == (record.scan, True, limb.side)
        and _same(marks, record.marks)
        and stated_size_mm(level, patient) == stated_size_mm(level, limb.patient)
        and length_to_deep_datum(level, tape) == length_to_deep_datum(level, limb.tape)
        and (tape == limb.tape or not _takes_scale_from_tape(kept.value))
        and same_model
    ):
        return _with_details(limb, patient, tape)
    loaded = _model(model, level.name, given="model" in changes)
    return fit_kept_scan(searched, level, side, marks, patient, tape, loaded, progress)


def _same(marks: Mapping[str, Array], others: Mapping[str, Array]) -> bool:
    return marks.keys() == others.keys() and all(np.array_equal(marks[name], others[name]) for name in marks)


def _with_details(limb: Limb, patient: Patient, tape: Tape | None) -> Limb:
    if (patient, tape) == (limb.patient, limb.tape):
        return limb
    return checked_and_flagged(replace(limb, patient=patient, tape=tape), earlier=limb.patient)


def _marks_without_scan(limb: Limb, level: Level, side: str, changes: Mapping[str, Any]) -> dict[str, Array]:
    """With no scan to stay on, marks go over to the other side with the limb."""
    if changes.get("units"):
        raise InputError(NO_UNITS, code="no_scan")
    if "landmarks" in changes:
        return named_marks(level, changes["landmarks"] or {})
    mirror = np.array([1 if side == limb.side else -1, 1, 1])
    return {name: at * mirror for name, at in record_of(limb).marks.items() if level.name == limb.level.name}


def _takes_scale_from_tape(kept: KeptScan) -> bool:
    return not (kept.scan.units or kept.repaired)


def _model(choice: ModelChoice, level: str, *, given: bool) -> LimbModel:
    try:
        return load_model(choice, level)
    except InputError:
        if given:
            raise
        raise InputError(
            f"this limb was fitted with the model {choice!r}, which isn't installed here. Give its file, or "
            "the built-in model.",
            code="model_needed",
            argument="model",
        ) from None
