"""`fit_limb`: from a raw scan to a limb with its anatomy."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from socketassist.core import registry
from socketassist.core.errors import InputError
from socketassist.core.limb import Limb
from socketassist.core.patient import Patient
from socketassist.core.progress import Progress, silent
from socketassist.core.scan import Scan, Side, parse_side
from socketassist.core.tape import Tape
from socketassist.fitting.checks import check_limb, fit_flags, merged
from socketassist.fitting.cleaning import ScanPieces
from socketassist.fitting.colour.dot_marks import with_dots
from socketassist.fitting.limb_from_skin import limb_from_skin
from socketassist.fitting.mark_checks import mark_flags, naming_swapped_marks, shape_alone
from socketassist.fitting.marks import gather
from socketassist.fitting.patient_checks import patient_flags, stated_size_mm
from socketassist.fitting.percentiles import population_flags
from socketassist.fitting.rectified import stated_mould_flags
from socketassist.fitting.removal.removal import removal_flags
from socketassist.fitting.skin import SkinSearch, cleared, scan_quality
from socketassist.fitting.tape_checks import scaled_by_tape, tape_flags
from socketassist.formats.models import ModelChoice, load_model
from socketassist.population.limbmodel import BUILTIN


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

    `landmarks` are marked positions in the scan's own units; coloured dots on the skin count as marks too.
    `side` may be left out only where the scan's file states it. The marks, the `patient`'s details and the
    `tape` are each checked against the shape, and the tape scales a scan that has no units. `model` gives the
    bones and the population to compare with; the pose and the landmarks don't depend on it.
    """
    spec, known_side, patient = registry.get_level(level), _side(scan, side), patient or Patient()
    marks, population = gather(spec, scan, landmarks or {}), load_model(model, spec.name)

    progress(f"Finding the {spec.joint}", 0.0)
    raw = SkinSearch(scan, ScanPieces.of(scan), spec, known_side, marks, stated_size_mm(spec, patient))
    with naming_swapped_marks(raw):
        raw, flags = scaled_by_tape(raw, tape)
        _ = raw.located  # which is otherwise put off until it is needed
        progress("Charting the skin", 0.45)
        undotted, removals = cleared(raw)

    progress("Reading the marks on the skin", 0.7)
    skin, colours, dot_flags = with_dots(undotted)
    unmarked = shape_alone(undotted.with_marks({})) if marks else undotted

    progress("Comparing with the population", 0.85)
    limb = limb_from_skin(skin, marks.keys(), patient, population, scan_quality(raw, skin, removals))
    limb = replace(limb, tape=tape, colours=colours)
    flags += [*patient_flags(limb), *tape_flags(limb), *mark_flags(limb, unmarked), *dot_flags]
    flags += [*removal_flags(removals), *fit_flags(limb), *population_flags(limb, population)]
    return replace(limb, flags=merged([*flags, *check_limb(limb), *stated_mould_flags(scan)]))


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
