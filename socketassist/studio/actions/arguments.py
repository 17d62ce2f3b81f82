"""The types of the actions' arguments."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, FiniteFloat, validate_call


def _typed_number(value: Any) -> Any:
    return (
        (value.strip().replace(",", ".").replace("\N{MINUS SIGN}", "-") or None)
        if isinstance(value, str)
        else value
    )


def _typed_path(text: Any) -> Path | None:
    """Windows copies a path with quotes round it."""
    text = str(text or "").strip().strip('"')
    return Path(text).expanduser() if text else None


Number = Annotated[FiniteFloat | None, BeforeValidator(_typed_number)]  # an empty field is None
TypedPath = Annotated[Path | None, BeforeValidator(_typed_path)]
Point = tuple[FiniteFloat, FiniteFloat, FiniteFloat]  # over the scan, as the page draws it


def checked(*actions: Callable[..., Any]) -> list[Callable[..., Any]]:
    """The actions, each refusing arguments that aren't of its types."""
    return [validate_call(config=ConfigDict(arbitrary_types_allowed=True))(action) for action in actions]
