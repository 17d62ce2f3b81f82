"""The steps after "This one fits": the definitive socket, and one height for a patient's two sides."""

from socketassist.case.case import Case, same_name
from socketassist.case.version import Content
from socketassist.core.errors import InputError
from socketassist.core.patient import Activity, Patient
from socketassist.fabrication.builder import bears_weight
from socketassist.fabrication.height import raised_mm
from socketassist.fabrication.material import Material
from socketassist.fabrication.settings import CHECK, DEFINITIVE, setting_named
from socketassist.fabrication.specification import Specification
from socketassist.formats.files import StrPath


def awaits_definitive(case: Case) -> bool:
    """Whether the open version is an accepted check socket, from which no definitive one has been started."""
    later = (each.stage for each in case.record.versions.values() if each.parent == case.number)
    return case.accepted and case.stage == CHECK and DEFINITIVE not in later


def make_definitive(
    case: Case,
    material: Material | StrPath | None = None,
    *,
    weight_kg: float | None = None,
    activity: Activity | None = None,
) -> Case:
    """The next version: the accepted shape as a definitive socket, with its fitting's alignment built in.

    The material and the weight are needed, unless the case has them. An arm needs no weight.
    """
    if case.accepted_number is None:
        message = "a definitive socket follows an accepted fitting. Accept the version that fits first."
        raise InputError(message, code="not_accepted")
    latest = case.patient.updated(Patient(**case.record.details))
    patient = latest.updated(Patient(weight_kg=weight_kg, activity=activity))
    fits = case.version(case.accepted_number)
    if bears_weight(fits.design.limb.level) and not (patient.weight_kg or fits.patient.weight_kg):
        raise InputError("a definitive socket needs the patient's weight.", argument="weight_kg")
    if not (material := material or fits.fabrication.material):
        raise InputError("a definitive socket needs its material to be chosen.", argument="material")
    chosen = fits.fabrication.changed(stage=DEFINITIVE, material=material).self_contained()
    reason = f"The definitive socket, in the shape of version {fits.number}."
    started = fits.branch_with(Content(fits.design, chosen), [reason])
    return started.with_patient(
        Patient(weight_kg=patient.weight_kg, activity=patient.activity, skin=patient.skin)
    )


def match_height(case: Case, other: Case) -> Case:
    """The case with the height at which this side stands level with the patient's `other` one.

    The other side's accepted version counts, or else its open one, as its fittings have left it.
    """
    other = other.version(other.accepted_number or other.number)
    own, theirs = (Specification(each.design, each.branch().fabrication) for each in (case, other))
    limbs, key = (own.design.limb, theirs.design.limb), own.builder.height_setting
    if not key or key != theirs.builder.height_setting or limbs[0].side == limbs[1].side:
        given = " and a ".join(f"{limb.side} {limb.level.name}" for limb in limbs)
        raise InputError(
            f"these are a {given} limb. Give a patient's left and right legs.", code="other_limb"
        )
    names = [(each.patient.name, each.record.patient_id) for each in (case, other)]
    if any(a and b and not same_name(a, b) for a, b in zip(*names, strict=True)):
        raise InputError(
            "these cases are of two patients. Give one patient's two legs.", code="other_patient"
        )
    if (height_mm := getattr(theirs, key)) is None:
        label = setting_named(key).label.lower()
        raise InputError(f"the {limbs[1].side} side has no {label}. Give it one first.", code="no_height")
    higher_mm = raised_mm(theirs) - raised_mm(own)
    if limbs[0].level.name == limbs[1].level.name:  # then it is the two datums that must be level
        tried = (Specification(own.design, own.fabrication.changed(**{key: height_mm + mm})) for mm in (0, 1))
        level_mm, next_mm, wanted_mm = (each.builder.datum_height_mm(each) for each in (*tried, theirs))
        if level_mm and next_mm and wanted_mm:
            higher_mm = (higher_mm + wanted_mm - level_mm) / (next_mm - level_mm)
    height_mm += higher_mm
    return case.with_fabrication(case.fabrication.changed(**{key: round(height_mm, 1)}))
