"""A form as data: its fields, with their words, their limits and how what is typed in them is read."""

import datetime
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from socketassist.core.display_units import DisplayUnits
from socketassist.core.errors import InputError, unknown_name
from socketassist.core.level import plain_name
from socketassist.core.numbers import converted, parse_number

# A "note" is text of several lines, and a "switch" is typed as yes or no.
Kind = Literal["text", "note", "number", "choice", "switch", "date", "file"]
Texts = Mapping[str, str]  # what is typed in a form, by its fields' names
SWITCH_WORDS = {"yes": True, "true": True, "on": True, "no": False, "false": False, "off": False}
TYPED_DIGITS = {"in": 2, "lb": 1}  # after the point, of a converted measure


@dataclass(frozen=True)
class Field:
    """One thing to type or choose. It is named after the library's argument, as errors about it are."""

    name: str
    label: str
    kind: Kind = "text"
    unit: str = ""
    about: str = ""  # a sentence of help
    blank: str = ""  # what an empty field means, such as "automatic"
    choices: Mapping[str, str] = field(default_factory=dict)  # each one's words, by its name
    limits: tuple[float, float] | None = None
    whole: bool = False  # a number without a fraction
    needed: bool = False
    group: str = ""  # fields of one group are shown together
    option: str = ""  # on the command line, as "weight" for --weight
    parse: Callable[[str], Any] | None = None  # instead of the usual way for its kind
    metric: str = ""  # the unit of its value and its limits, where another `unit` is shown and typed

    def in_units(self, units: DisplayUnits) -> "Field":
        """For a measure of the patient, which is shown and typed as the user has chosen."""
        shown = units.unit(self.unit)
        return self if shown == self.unit else replace(self, unit=shown, metric=self.unit)

    def text(self, value: Any) -> str:
        """A value as it would be typed here."""
        if self.metric and isinstance(value, int | float):
            shown = round(converted(value, self.metric, self.unit), 6)
            is_fraction = (16 * shown).is_integer()  # as a tape in inches is read
            return text_of(shown if is_fraction else round(shown, TYPED_DIGITS[self.unit]))
        return text_of(round(value, 1) if self.unit == "kg" and isinstance(value, float) else value)

    def span(self, limits: tuple[float, float]) -> str:
        """Limits, as they would be typed here."""
        if self.metric:
            return DisplayUnits("in", "lb").span(limits, self.metric)
        return f"{self.text(limits[0])} to {self.text(limits[1])} {self.unit}".strip()

    def read(self, text: str) -> Any:
        """The value of what was typed. An empty field is None. The `InputError`'s `argument` is its name."""
        try:
            if not (text := text.strip()) and self.needed:
                raise InputError(f"the {self.label.lower()} is needed.")
            return (self.parse or self._value)(text) if text else None
        except InputError as error:
            error.argument = self.name
            raise

    def _value(self, text: str) -> Any:
        match self.kind:
            case "number":
                return self._number(text)
            case "choice" | "switch":
                known = SWITCH_WORDS if self.kind == "switch" else {plain_name(n): n for n in self.choices}
                if plain_name(text) not in known:
                    raise InputError(unknown_name(self.label.lower(), text, known))
                return known[plain_name(text)]
            case "date":
                return self._date(text)
            case "file":
                return Path(text.strip("'\"")).expanduser()
        return text

    def _number(self, text: str) -> float:
        number = parse_number(text, self.unit, f"the {self.label.lower()}")
        if self.metric:  # a metric figure that was typed has been converted twice
            number = round(converted(number, self.unit, self.metric), 6)
        if self.limits and not self.limits[0] <= number <= self.limits[1]:
            raise InputError(f"the {self.label.lower()} can't be {text!r}. Give {self.span(self.limits)}.")
        if self.whole and number % 1:
            raise InputError(f"the {self.label.lower()} can't be {text!r}. Give a whole number.")
        return int(number) if self.whole else number

    def _date(self, text: str) -> datetime.date:
        """The year comes first, since 01/02/2027 is two different days in two countries."""
        if text.lower() == "today":
            return datetime.date.today()
        try:
            return datetime.datetime.strptime(text.replace("/", "-").replace(".", "-"), "%Y-%m-%d").date()
        except ValueError:
            message = (
                f"the {self.label.lower()} can't be {text[:30]!r}. Give year, month and day, as 2027-01-31."
            )
            raise InputError(message) from None


@dataclass(frozen=True)
class Form:
    """Fields to fill in, with the `texts` that they start from. Each front end draws it in its own way."""

    title: str
    fields: tuple[Field, ...]
    texts: Texts = field(default_factory=dict)
    about: str = ""
    exact: Mapping[str, float] = field(default_factory=dict)  # what a number's text was rounded from

    def showing(self, values: Mapping[str, Any]) -> "Form":
        """The form filled in with these values, or with these texts."""
        shown = {each.name: each.text(values[each.name]) for each in self.fields if each.name in values}
        exact = {name: value for name, value in self.exact.items() if name not in shown}
        numbers = (each.name for each in self.fields if each.kind == "number" and each.name in shown)
        exact |= {name: values[name] for name in numbers if isinstance(values[name], int | float)}
        return replace(self, texts={**self.texts, **shown}, exact=exact)

    @property
    def unrounded_texts(self) -> Texts:
        """For keeping as text alone. A figure that lost digits as it was shown is given whole, in metric."""
        lossy = (
            f
            for f in self.fields
            if f.name in self.exact and f.read(self.texts[f.name]) != self.exact[f.name]
        )
        return {**self.texts, **{f.name: f"{self.exact[f.name]:.12g} {f.metric or f.unit}" for f in lossy}}

    def read(self, texts: Texts) -> dict[str, Any]:
        """The value of every field. One that `texts` lacks has what the form started with."""
        typed = {**self.texts, **texts}
        untouched = {name: mm for name, mm in self.exact.items() if typed[name].strip() == self.texts[name]}
        return {each.name: each.read(typed.get(each.name, "")) for each in self.fields} | untouched

    def changes(self, texts: Texts) -> dict[str, Any]:
        """The values of only those fields that were changed. None is one that was cleared."""
        changed = (each for each in self.fields if each.name in texts)
        return {
            f.name: f.read(texts[f.name])
            for f in changed
            if texts[f.name].strip() != self.texts.get(f.name, "")
        }


def text_of(value: Any) -> str:
    """A value as it would be typed."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else f"{value:zg}" if isinstance(value, float) else str(value)
