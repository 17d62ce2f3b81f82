"""Turning what was typed into what the library takes."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import socketassist as sa
from socketassist.fabrication.settings import setting_named
from socketassist.formats.files import about


def level(name: str | None) -> str:
    if name is None:
        raise sa.InputError(
            f"the level isn't known. It is one of: {', '.join(sa.levels())}.", argument="level"
        )
    return name


def patient(
    name: str, height: float | None, age: float | None, sex: str | None, weight: float | None = None
) -> "sa.Patient":
    return sa.Patient(name, height, age, sex.lower() if sex else None, weight)  # type: ignore[arg-type]


def letterhead(paper: str | None, clinic: str | None, logo: Path | None) -> "sa.Letterhead":
    given: dict[str, Any] = {"paper": paper, "clinic": clinic, "logo": logo}
    return replace(sa.Letterhead.saved(), **{key: value for key, value in given.items() if value is not None})


def edits(typed: list[str] | None) -> dict[str, str]:
    found = {}
    for edit in typed or ():
        key, equals, value = edit.rpartition("=")
        if not (equals and value.strip()):
            raise sa.InputError(
                f"--set {edit!r} should be a name and a number, as in ZONE=-2.5 or volume=-3."
            )
        found[key.strip()] = value
    return found


def fabrication(start: "sa.Fabrication", typed: list[str] | None) -> "sa.Fabrication":
    changes = {}
    for choice in typed or ():
        key, equals, text = choice.partition("=")
        changes[key.strip()] = setting_named(key.strip()).parse(text if equals else "yes")
    return start.changed(**changes).self_contained()


def codes(typed: list[str] | None) -> list[str]:
    return [code.strip().lower() for text in typed or () for code in text.split(",")]


def case(path: Path, version: int | None, weight: float | None = None) -> "sa.Case":
    saved = sa.load_case(path)
    with about(path):
        saved = saved if version is None else saved.version(version)
        return saved if weight is None else saved.with_patient(sa.Patient(weight_kg=weight))


def scan(path: Path, units: str | None) -> "sa.Scan":
    return sa.load_scan(path, units.lower() if units else None)


def fit(
    path: Path,
    level: str,
    side: str | None,
    units: str | None,
    landmarks: Path | None,
    who: "sa.Patient",
    model: str,
    tape: Path | None = None,
) -> "sa.Limb":
    chosen, measured = sa.load_model(model, level), sa.load_tape(tape) if tape else None
    marks, loaded = sa.load_landmarks(landmarks) if landmarks else None, scan(path, units)
    with about(" with ".join(str(given) for given in (path, landmarks, tape) if given)):
        return sa.fit_limb(loaded, level, side, landmarks=marks, patient=who, model=chosen, tape=measured)
