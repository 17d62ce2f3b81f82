"""What a clinic knows about a case besides its shapes."""

import unicodedata
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any

from socketassist.core.errors import InputError, unknown_name

MAX_TEXT = 200  # characters: any name, but no pasted document
TEXTS = ("patient", "style", "prosthetist", "cause")
NUMBERS = {
    "k_level": ("a K level", 4),
    "years_since_amputation": ("a time since amputation in years", 120),
    "comfort": ("a comfort score", 10),
    "age_years": ("an age", 120),
}


def tidied(text: object) -> str:
    """Texts that look alike made equal, so that one patient isn't taken for two."""
    return " ".join(unicodedata.normalize("NFC", str(text)).split())


@dataclass(frozen=True)
class Notes:
    """All are optional. `comfort` runs from 0, the worst, to 10."""

    patient: str = ""
    style: str = ""
    prosthetist: str = ""
    cause: str = ""
    k_level: float | None = None
    years_since_amputation: float | None = None
    comfort: float | None = None
    age_years: float | None = None
    synthetic: bool = False

    def __post_init__(self) -> None:
        for name in TEXTS:
            text = tidied(getattr(self, name))
            if len(text) > MAX_TEXT or any(c == "\0" or "\ud800" <= c <= "\udfff" for c in text):
                raise InputError(f"the {name} must be plain text of at most {MAX_TEXT} characters.")
            object.__setattr__(self, name, text.lower() if name in ("style", "cause") else text)
        for name, (what, most) in NUMBERS.items():
            if (value := getattr(self, name)) is not None:
                if not isinstance(value, Real) or not 0 <= float(value) <= most:
                    raise InputError(f"{value!r:.40} can't be {what}. Give 0 to {most}, or leave it out.")
                object.__setattr__(self, name, float(value))
        if self.k_level and self.k_level % 1:
            raise InputError(f"{self.k_level:g} can't be a K level. Give 0, 1, 2, 3 or 4.")
        object.__setattr__(self, "synthetic", bool(self.synthetic))

    def but(self, **changes: Any) -> "Notes":
        """With these instead. None leaves a note as it is."""
        for name in changes.keys() - set(NAMES):
            raise InputError(unknown_name("note", name, NAMES))
        return Notes(**vars(self) | {name: value for name, value in changes.items() if value is not None})


NAMES = tuple(field.name for field in fields(Notes))
