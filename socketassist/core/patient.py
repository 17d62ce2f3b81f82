"""What is typed about the patient."""

from dataclasses import dataclass, replace
from typing import Literal

from socketassist.core.errors import InputError, unknown_name

Sex = Literal["male", "female"]
Skin = Literal["fragile", "numb", "fragile_and_numb"]
SKIN_LABELS = {"fragile": "Fragile", "numb": "Numb", "fragile_and_numb": "Fragile and numb"}
Firmness = Literal["soft", "medium", "firm"]
FIRMNESS_LABELS = {"soft": "Soft", "medium": "Medium", "firm": "Firm"}
Activity = Literal["low", "moderate", "high"]
ACTIVITY_LABELS = {"low": "Low (K1 or K2)", "moderate": "Moderate (K3)", "high": "High (K4)"}
ADULT_YEARS = 18
DIGITS = 6  # after the point, so that a converted detail is the same wherever it was typed or shown
# Each number's name in a message, its unit, and the least and the most that anyone has.
PLAUSIBLE = {
    "height_cm": ("a height", "centimetres", 50, 250),
    "age_years": ("an age", "years", 0, 120),
    "weight_kg": ("a weight", "kilograms", 3, 350),
}


@dataclass(frozen=True)
class Patient:
    """Every detail is optional. `fit_limb` checks the height, the age and the weight against the scan."""

    name: str = ""
    height_cm: float | None = None
    age_years: float | None = None
    sex: Sex | None = None
    weight_kg: float | None = None
    skin: Skin | None = None  # which makes a revision's advice and the load estimate's limits more careful
    activity: Activity | None = None  # a high one raises the loads that the socket must hold
    tissue: Firmness | None = None  # of the limb's flesh, for the styles whose reduction depends on it

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", str(self.name))  # a record number will do
        for detail, (words, unit, least, most) in PLAUSIBLE.items():
            if (value := getattr(self, detail)) is not None and not least <= value <= most:
                raise InputError(
                    f"{words} of {value:g} {unit} isn't plausible. Give {least} to {most} {unit}.",
                    code="bad_patient_detail",
                    detail=detail,
                )
            object.__setattr__(self, detail, None if value is None else round(float(value), DIGITS))
        if self.sex not in (None, "male", "female"):
            raise InputError(unknown_name("sex", str(self.sex), ("male", "female")))
        if self.skin not in (None, *SKIN_LABELS):
            raise InputError(unknown_name("kind of skin", str(self.skin), SKIN_LABELS), argument="skin")
        if self.tissue not in (None, *FIRMNESS_LABELS):
            raise InputError(unknown_name("tissue", str(self.tissue), FIRMNESS_LABELS), argument="tissue")
        if self.activity not in (None, *ACTIVITY_LABELS):
            raise InputError(
                unknown_name("activity", str(self.activity), ACTIVITY_LABELS), argument="activity"
            )

    @property
    def has_numb_skin(self) -> bool:
        """Whether the patient may not feel what harms the skin."""
        return self.skin in ("numb", "fragile_and_numb")

    def updated(self, later: "Patient") -> "Patient":
        """With whichever details `later` gives. The rest stay."""
        return replace(self, **{key: value for key, value in vars(later).items() if value not in (None, "")})
