"""How a clinical number is known."""

from dataclasses import dataclass
from typing import Literal

Basis = Literal["published", "derived", "assumed"]


@dataclass(frozen=True)
class Figure:
    """A clinical number, with its basis and its source, derivation or reason."""

    value: float
    basis: Basis
    source: str

    @property
    def citation(self) -> str:
        return f"{self.basis}: {self.source}"
