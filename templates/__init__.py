"""The built-in socket templates: one folder for each level, one TOML file for each style."""

from pathlib import Path


def of(level: str) -> list[Path]:
    return sorted((Path(__file__).parent / level).glob("*.toml"))
