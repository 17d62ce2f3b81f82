"""A clinic's paper size, name and logo, as its reports show them."""

import tomllib
from dataclasses import dataclass, fields, replace
from pathlib import Path

from socketassist.core.errors import InputError, unknown_name
from socketassist.formats.files import StrPath, about, read_bytes
from socketassist.formats.home import home

PAPERS = ("a4", "letter")
MAX_CLINIC = 200


@dataclass(frozen=True)
class Letterhead:
    """What every report is printed on: "a4" or "letter" `paper`, with a `clinic`'s name and its `logo`."""

    paper: str = "a4"
    clinic: str = ""
    logo: StrPath | None = None  # a PNG or a JPEG

    def __post_init__(self) -> None:
        object.__setattr__(self, "paper", str(self.paper).lower())
        if self.paper not in PAPERS:
            raise InputError(unknown_name("paper", self.paper, PAPERS))
        if not isinstance(self.clinic, str) or len(self.clinic) > MAX_CLINIC:
            raise InputError(f"the clinic's name must be text of at most {MAX_CLINIC} characters.")

    @classmethod
    def saved(cls) -> "Letterhead":
        """From `settings.toml` in the user's folder, if there is one."""
        if not (path := home() / "settings.toml").exists():
            return cls()
        with about(path):
            try:
                table = tomllib.loads(read_bytes(path, 1).decode("utf-8-sig"))
            except ValueError as error:
                raise InputError(f"it isn't valid UTF-8 TOML ({error}). Correct it, or remove it.") from None
            if table.pop("format", 1) != 1:
                raise InputError("this version reads only `format = 1`. Correct it, or update socketassist.")
            for key in table.keys() - (known := {part.name for part in fields(cls)}):
                raise InputError(unknown_name("key", key, known))
            saved = cls(**table)
            return replace(saved, logo=saved.logo and path.parent / Path(str(saved.logo)).expanduser())
