"""What is typed about the patient."""

from dataclasses import dataclass
from typing import Literal

from socketassist.core.errors import InputError, unknown_name

Sex = Literal["male", "female"]


@dataclass(frozen=True)
class Patient:
    name: str = ""
    height_cm: float | None = None
    age_years: float | None = None
    sex: Sex | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", str(self.name))  # a record number will do
        if self.height_cm is not None and not 50 <= self.height_cm <= 250:
            raise InputError(
                f"a height of {self.height_cm:g} cm isn't plausible. Give 50 to 250 centimetres."
            )
        if self.age_years is not None and not 0 <= self.age_years <= 120:
            raise InputError(f"an age of {self.age_years:g} isn't plausible. Give 0 to 120 years.")
        if self.sex not in (None, "male", "female"):
            raise InputError(unknown_name("sex", str(self.sex), ("male", "female")))
