"""The words for a style or a zone, where only its name was stored."""

from functools import cache, lru_cache

from socketassist.core import registry
from socketassist.core.level import lower_first, spoken
from socketassist.formats.templates import load_template, template_files


def style_title(level: str, name: str) -> str:
    """A built-in style's short title, or a blend's. Any other's file may be gone, so its name must do."""
    known = template_files(level) if level in registry.levels() else {}
    if all(part.partition("=")[0] in known for part in name.split(",")):
        return _short_title(level, name)
    return spoken(name)


@lru_cache(maxsize=64)
def _short_title(level: str, name: str) -> str:
    return load_template(level, name).short_title


def place_words(name: str) -> str:
    """A landmark or a zone as it follows "at". One that is named after a person takes no article."""
    label = _other_labels().get(name, spoken(name))
    return label if label.partition(" ")[0].endswith("'s") else f"the {lower_first(label)}"


def _other_labels() -> dict[str, str]:
    return {name: label for level in registry.levels() for name, label in _other_labels_of(level).items()}


@cache
def _other_labels_of(level: str) -> dict[str, str]:
    """A label that only adds to its zone's name, as with "relief", says less well where the place is."""
    landmarks = {spec.name for spec in registry.get_level(level).landmarks}
    styles = [load_template(level, name).zones for name in template_files(level)]
    labels = {name: zone.label for zones in styles for name, zone in zones.items() if name not in landmarks}
    said = {name for zones in styles for name, zone in zones.items() if spoken(name) in zone.label.lower()}
    return {name: label for name, label in labels.items() if name not in said}
