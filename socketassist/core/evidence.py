"""How a clinical number is known."""

from dataclasses import dataclass
from typing import Any, Literal

Basis = Literal["published", "derived", "assumed"]


class Cited:
    """A base for anything with a `basis` and a `source`."""

    @property
    def citation(self: Any) -> str:
        """The basis and the source together, as in "assumed: ..."."""
        return f"{self.basis}: {self.source}"


@dataclass(frozen=True)
class Figure(Cited):
    """A clinical number, with its basis and its source, derivation or reason."""

    value: float
    basis: Basis
    source: str
