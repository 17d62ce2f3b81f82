"""`build_model`: from a folder of scans to a shape model.

A limb is named and skipped if it can't be read or fitted, is of the other side, lacks a bone that the others
have, has a bone outside its skin, ends well below the trim, or has a stated length that its joint
contradicts. The model's limbs are called NAME-0, NAME-1 and so on, unless their ids are kept.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from socketassist.core import registry
from socketassist.core.errors import FitError, InputError, unknown_name
from socketassist.core.level import Level
from socketassist.core.progress import Progress, silent, within
from socketassist.core.scan import MM_PER_UNIT
from socketassist.formats.files import StrPath, about
from socketassist.formats.modelfile import MAX_MEMBERS, MAX_MODES, MIN_MEMBERS
from socketassist.formats.models import check_name
from socketassist.geometry.arrays import rms
from socketassist.modelling.bones import FoldPredictions, MethodComparison, bone_map
from socketassist.modelling.cohort import Person, read_cohort
from socketassist.modelling.correspondence import Baseline
from socketassist.modelling.folds import Members
from socketassist.modelling.subjects import OtherSideError, read_subject
from socketassist.population.limbmodel import LimbModel
from socketassist.population.model import ShapeModel
from socketassist.population.specimen import Specimen


@dataclass(frozen=True)
class Built:
    """A new model, with who is in it, who was left out, and notes for whoever built it."""

    model: LimbModel
    used: tuple[str, ...]  # the people's ids, in the order of the model's members
    skipped: Mapping[str, str]  # each with its reason
    notes: tuple[str, ...]


def build_model(
    folder: StrPath,
    level: str,
    name: str,
    *,
    units: str | None = None,
    keep_names: bool = False,
    progress: Progress = silent,
) -> Built:
    """Build a model from the scans that the folder's people.csv lists. `save_model` installs it."""
    spec = registry.get_level(level)
    check_name(name)
    if units is not None and units not in MM_PER_UNIT:
        raise InputError(unknown_name("unit", units, MM_PER_UNIT))
    people, skipped = read_cohort(Path(folder), spec)
    _check_count(folder, len(people), skipped)
    bones, notes = _common_bones(people, spec)
    subjects, limbs, mirrored = {}, {}, 0
    for index, person in enumerate(people):
        progress(f"Aligning {person.id}", 0.65 * index / len(people))
        try:
            subjects[person.id] = read_subject(person, spec, bones, units)
        except (InputError, FitError) as error:
            skipped[person.id], mirrored = str(error), mirrored + isinstance(error, OtherSideError)
    if mirrored > len(people) / 2:
        raise InputError(
            f"{folder}: {mirrored} of its {len(people)} limbs look like the other side's. Check whether the "
            "sides are reversed, or the scans mirrored."
        )
    _check_count(folder, len(subjects), skipped)
    baseline = Baseline.of(list(subjects.values()), spec)
    for index, (person_id, subject) in enumerate(subjects.items()):
        progress(f"Registering {person_id}", 0.65 + 0.25 * index / len(subjects))
        try:
            limbs[person_id] = baseline.registered(subject)
            notes += [f"{person_id}: {doubt}" for doubt in subject.doubts]
        except FitError as error:
            skipped[person_id] = str(error)
    _check_count(folder, len(limbs), skipped)
    synthetic = any(person.synthetic for person in people if person.id in limbs)
    with about(folder):
        model = model_of(
            name, spec, list(limbs.values()), synthetic=synthetic, progress=within(progress, 0.9, 1)
        )
    model = replace(model, member_names=tuple(limbs) if keep_names else ())
    return Built(model, tuple(limbs), skipped, tuple(notes))


def model_of(
    name: str, level: Level, limbs: Sequence[Specimen], *, synthetic: bool, progress: Progress = silent
) -> LimbModel:
    """The PCA of limbs that share their vertices, with whichever method finds their bones best."""
    shape = ShapeModel.build(name.lower(), limbs, MAX_MODES, synthetic=synthetic, by_area=True)
    if len(shape.modes) < MIN_MEMBERS - 1:
        raise InputError(
            f"the limbs are copies of each other. A model needs at least {MIN_MEMBERS} that differ."
        )
    model = LimbModel(shape, level.name, "built")
    if not shape.bone_faces:
        return model
    members, predictions = Members.of(shape), []
    to_bones = bone_map(members)
    for index, fold in enumerate(members.folds()):
        progress("Comparing ways to find bones from skin", index / len(members))
        predictions.append(FoldPredictions.of(fold, to_bones))
    compared = MethodComparison.of(members, predictions)
    error_mm = rms(compared.surface_errors(best := compared.best()))
    return replace(model, method=best, noise_mm=compared.noise_mm, bone_error_mm=error_mm)


def _common_bones(people: Sequence[Person], level: Level) -> tuple[list[str], list[str]]:
    """The bones that most people have, if those are enough to align on; and a note of any that go unused."""
    counts = Counter(name for person in people for name in person.files)
    given = [name for name in level.population().model.bone_faces if counts[name]]
    common = [name for name in given if counts[name] > len(people) / 2]
    if level.anatomy is None:
        common, reason = [], f"{level.name} models are built from skin alone"
    elif not set(level.anatomy.needed_bones) <= set(common):
        common = []
        reason = f"most people need all of {', '.join(level.anatomy.needed_bones)} for a model with bones"
    else:
        reason = "most people have none"
    unused = [name for name in given if name not in common]
    notes = [f"The meshes of the {', '.join(unused)} weren't used: {reason}."] if unused else []
    if odd := sorted({name for person in people for name in person.unused}):
        parts = ", ".join(level.population().model.parts)
        notes.append(f"The meshes called {', '.join(odd[:8])} weren't used. Parts are called {parts}.")
    return common, notes


def _check_count(folder: StrPath, count: int, skipped: Mapping[str, str]) -> None:
    if count > MAX_MEMBERS:
        raise InputError(f"{folder}: it has {count} limbs, over the limit of {MAX_MEMBERS}. List fewer.")
    if count < MIN_MEMBERS:
        reasons = "".join(f" Skipped {name}: {reason}" for name, reason in list(skipped.items())[:3])
        raise InputError(
            f"{folder}: a model needs at least {MIN_MEMBERS} limbs, and {count} can be used. Add "
            f"more.{reasons}"
        )
