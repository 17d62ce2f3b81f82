"""Turning what was typed into what the library takes."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import socketassist as sa
from socketassist.formats.files import about


def patient(name: str, height: float | None, age: float | None, sex: str | None) -> "sa.Patient":
    return sa.Patient(name, height, age, sex.lower() if sex else None)  # type: ignore[arg-type]


def letterhead(paper: str | None, clinic: str | None, logo: Path | None) -> "sa.Letterhead":
    given: dict[str, Any] = {"paper": paper, "clinic": clinic, "logo": logo}
    return replace(sa.Letterhead.saved(), **{key: value for key, value in given.items() if value is not None})


def depths(settings: list[str] | None) -> dict[str, float]:
    found = {}
    for setting in settings or ():
        name, _, depth = setting.partition("=")
        try:
            found[name.strip()] = float(depth.replace(",", "."))
        except ValueError:
            raise sa.InputError(
                f"--set {setting!r} should be a zone and its depth in mm, as in ZONE=-2.5."
            ) from None
    return found


def fabrication(
    start: "sa.Fabrication", wall: float | None, fitting: str | None, settings: list[str] | None
) -> "sa.Fabrication":
    changes: dict[str, Any] = {
        key: value for key, value in (("wall_mm", wall), ("fitting", fitting)) if value is not None
    }
    for setting in settings or ():
        key, equals, text = setting.partition("=")
        changes[key.strip()] = _value(text.strip()) if equals else True
    return start.changed(**changes).self_contained()


def _value(text: str) -> Any:
    if text.lower() in ("yes", "true", "no", "false"):
        return text.lower() in ("yes", "true")
    try:
        numbers = [
            int(part) if part.isdecimal() else float(part.replace(",", ".")) for part in text.split("x")
        ]
    except ValueError:
        return text
    return numbers[0] if len(numbers) == 1 else numbers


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
) -> "sa.Limb":
    chosen = sa.load_model(model, level)
    marks, loaded = sa.load_landmarks(landmarks) if landmarks else None, scan(path, units)
    with about(f"{path} with {landmarks}" if landmarks else path):
        return sa.fit_limb(loaded, level, side, landmarks=marks, patient=who, model=chosen)
