"""What one tab is showing, which decides what is worked out and sent for it."""

import hmac
import secrets
from typing import Literal

from pydantic import BaseModel, FiniteFloat

from socketassist.case.changes import Change

Layer = Literal["scan", "bones", "mould", "shell", "plumb_lines", "landmarks"]
Colouring = Literal["rectification", "tissue", "pressure", "strength", "change", "ink", "plain"]
_TICK_KEY = secrets.token_bytes(32)  # it never leaves this process


class View(BaseModel):
    step: Literal["landmarks", "design", "flags", "make", "fitting"] = "design"
    layers: frozenset[Layer] = frozenset({"mould"})
    colouring: Colouring = "rectification"
    section_mm: FiniteFloat | None = None  # below the datum
    compare: int | Literal["proposal", "balance"] = (
        "proposal"  # the version, or the step, that a change is from
    )
    change_figures: bool = False  # whether the figures behind the map of a change are unfolded
    load_case: str | None = None
    ticks: dict[str, bool] = {}  # the changes that were ticked or unticked here, by their `tick`
    search: str = ""  # among the patients
    paused: bool = False  # no edit has come for a moment, so the shell may be built for its flags
    dragging: bool = False  # slow work waits until the drag ends


def tick_name(version: int, change: Change) -> str:
    """The browser keeps ticks over a reload, so the change and its figures can't be read from this."""
    words = f"{version} {change.name} {change.before} {change.after}"
    return hmac.new(_TICK_KEY, words.encode(), "sha256").hexdigest()[:16]
