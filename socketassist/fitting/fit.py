"""`fit_limb`: from a raw scan to a limb with its anatomy."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from socketassist.core import registry
from socketassist.core.deferred import Deferred
from socketassist.core.errors import InputError
from socketassist.core.flags import WORST_FIRST, Flag
from socketassist.core.level import Level
from socketassist.core.limb import Limb, ScanQuality
from socketassist.core.limb_record import KeptScan, LimbRecord
from socketassist.core.model_words import BUILTIN
from socketassist.core.patient import Patient
from socketassist.core.progress import Progress, silent, within
from socketassist.core.scan import Scan, Side, parse_side
from socketassist.core.tape import Tape
from socketassist.fitting.cleaning import ScanPieces
from socketassist.fitting.kept_scan import ABOUT_THE_SCAN, limb_alone, scan_id
from socketassist.fitting.limb_flags import flagged
from socketassist.fitting.limb_from_skin import limb_from_skin
from socketassist.fitting.mark_checks import mark_flags, naming_swapped_marks, shape_alone
from socketassist.fitting.marks import gather
from socketassist.fitting.patient_checks import patient_flags, stated_size_mm
from socketassist.fitting.percentiles import population_flags
from socketassist.fitting.rectified import stated_mould_flags
from socketassist.fitting.removal.removal import removal_flags
from socketassist.fitting.skin import SkinSearch, cleared, scan_quality
from socketassist.fitting.socket_scan import SocketSearch, read_as_socket, shell_search
from socketassist.fitting.tape_checks import scaled_by_tape
from socketassist.formats.models import ModelChoice, load_model
from socketassist.geometry.arrays import Array
from socketassist.population.limbmodel import LimbModel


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

    `landmarks` are marked positions in the scan's own units; dots and ink on the skin count as marks too.
    `side` may be left out only where the scan's file states it. The marks, the `patient`'s details and the
    `tape` are each checked against the shape, and the tape scales a scan that has no units. `model` gives the
    bones and the population to compare with; the pose and the landmarks don't depend on it.
    """
    spec, known_side = registry.get_level(level), _side(scan, side)
    marks, population = gather(spec, scan, landmarks or {}), load_model(model, spec.name)
    own = {name: marks[name] for text in landmarks or {} if (name := spec.landmark_named(text))}
    return fit_kept_scan(
        record_for(scan), spec, known_side, own, patient or Patient(), tape, population, progress
    )


def record_for(scan: Scan) -> LimbRecord:
    """The record of a scan that has just been read."""
    return LimbRecord(Deferred.of(KeptScan(scan)), scan_id(scan.vertices))


def fit_kept_scan(
    record: LimbRecord,
    level: Level,
    side: Side,
    own_marks: Mapping[str, Array],
    patient: Patient,
    tape: Tape | None,
    model: LimbModel,
    progress: Progress,
) -> Limb:
    """The one way from a record's scan to a limb, for a first fit and for every later one."""
    assert record.scan, "a limb with no scan is made by `fit_tape`"
    kept = record.scan.value
    scan, marks = kept.scan, gather(level, kept.scan, own_marks)

    progress(f"Finding the {level.joint}", 0.0)
    raw = SkinSearch(
        scan,
        ScanPieces.of(scan),
        level,
        _side(scan, side),
        marks,
        stated_size_mm(level, patient),
        length_mm=length_to_deep_datum(level, tape),
    )
    with naming_swapped_marks(raw):
        raw = shell_search(raw)
        if kept.repaired and kept.whole and not scan.units:
            raw, findings = replace(raw, mm_per_unit=kept.whole.mm_per_unit), list[Flag]()
        else:
            raw, findings = scaled_by_tape(raw, tape)
        raw = _knowing_rest_of_body(raw)
        progress("Charting the skin", 0.45)
        undotted, removals = (raw, []) if isinstance(raw, SocketSearch) else cleared(raw)
    if raw.located.estimate.rest_of_body and not kept.whole:
        # Only the limb is kept. The first fit uses no more than that, so that later ones agree with it.
        whole = KeptScan(raw.scan, scan_quality(raw, undotted, removals), tuple(removal_flags(removals)))
        alone = replace(record, scan=Deferred.of(limb_alone(whole, side, raw.located.surface.cloud)))
        return fit_kept_scan(alone, level, side, own_marks, patient, tape, model, within(progress, 0.5, 1))

    progress("Reading the marks on the skin", 0.7)
    skin, colours, colour_flags = undotted, None, list[Flag]()
    unmarked = shape_alone(undotted.with_marks({})) if marks else undotted
    if undotted.scan.coloured:
        from socketassist.fitting.colour.skin_marks import with_skin_marks  # slow to import

        skin, colours, colour_flags = with_skin_marks(undotted, unmarked)

    def limb_of(search: SkinSearch) -> Limb:
        quality = _of_whole_scan(scan_quality(raw, search, removals), kept)
        return limb_from_skin(search, marks.keys(), patient, model, quality)

    progress("Comparing with the population", 0.85)
    limb = replace(limb_of(skin), colours=colours)
    if not kept.repaired and (socket := read_as_socket(raw, skin, removals, limb, limb_of)):
        limb, removals, findings = socket[0], [], [*findings, *socket[1]]
    limb = replace(limb, tape=tape)
    findings += skin.located.estimate.findings
    findings += [*mark_flags(limb, unmarked), *colour_flags, *removal_flags(removals)]
    findings += [*population_flags(limb, model), *stated_mould_flags(scan), *_missing_colour(scan)]
    findings = _with_those_of_whole_scan(findings, kept)
    chosen = None if model.origin == "builtin" else model
    fitted = LimbRecord(record.scan, record.scan_id, own_marks, tuple(findings), chosen)
    return checked_and_flagged(replace(limb, record=fitted))


def length_to_deep_datum(level: Level, tape: Tape | None) -> float | None:
    """The tape's length, where that is what places a datum that the skin doesn't show."""
    readings = tape.readings if tape and level.depth_mm(level.datum) else ()
    return next((reading.mm for reading in readings if reading.measure == "length"), None)


def _knowing_rest_of_body(raw: SkinSearch) -> SkinSearch:
    """The search, located, with what it saw of the body left on its scan for searches of the limb alone."""
    located = raw.located
    if not located.estimate.rest_of_body:
        return raw
    to_scan = np.linalg.inv(raw.matrix(located.mm_per_unit))
    seen = {name: at @ to_scan for name, at in located.estimate.rest_of_body.items()}
    knowing = replace(raw, scan=replace(raw.scan, landmarks={**raw.scan.landmarks, **seen}))
    vars(knowing)["located"] = located  # which is slow to find, and the same
    return knowing


def checked_and_flagged(limb: Limb, earlier: Patient | None = None) -> Limb:
    """The limb with its flags.

    A detail that contradicts the scan is refused, unless it is an `earlier` one.
    """
    for reading in limb.tape.readings if limb.tape else ():
        reading.check_among(limb.level.tape_measures)
    new = {key: value for key, value in vars(limb.patient).items() if value != getattr(earlier, key, None)}
    list(patient_flags(replace(limb, patient=Patient(**new)) if earlier else limb))
    return flagged(limb)


def _missing_colour(scan: Scan) -> Iterator[Flag]:
    if scan.missing_colour:
        advice = "Any dots or ink on the skin weren't read. Give the scan again with all of its files."
        yield Flag(
            "colour_missing", "warning", "scan", scan.missing_colour, advice, "derived: the scan's files"
        )


def _of_whole_scan(found: ScanQuality, kept: KeptScan) -> ScanQuality:
    if not (whole := kept.whole):
        return found
    scale = ("units", "units_source", "tape_scale")
    if kept.repaired:
        return replace(whole, **{key: getattr(found, key) for key in scale if kept.scan.units})
    counts = ("faces", "removed_faces", "removed_pieces", "removed_area_mm2")
    return replace(found, **{key: max(getattr(found, key), getattr(whole, key)) for key in counts})


def _with_those_of_whole_scan(findings: list[Flag], kept: KeptScan) -> list[Flag]:
    """What the whole scan showed stands, in place of the same or less seen in a part of it."""

    def is_known(flag: Flag) -> bool:
        kind, rank = ABOUT_THE_SCAN if flag.code in ABOUT_THE_SCAN else (flag.code,), WORST_FIRST.index
        return any(old.code in kind and rank(old.severity) <= rank(flag.severity) for old in kept.flags)

    return [*kept.flags, *(flag for flag in findings if not is_known(flag))]


def _side(scan: Scan, given: str | None) -> Side:
    side = scan.side if given is None else parse_side(given)
    if side is None:
        raise InputError("the side isn't known. Say whether it is left or right.", argument="side")
    if scan.side not in (None, side):
        raise InputError(
            f"the file says that this is a {scan.side} limb, but {side} was given. Check both.",
            code="side_contradicts_file",
        )
    return side
