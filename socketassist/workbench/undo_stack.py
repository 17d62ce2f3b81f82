"""The states of an open case that undo and redo go between."""

from dataclasses import dataclass, replace

from socketassist.case.case import Case
from socketassist.case.compacting import compacted
from socketassist.core.patient import Patient

MAX_UNDO_STEPS = 200
WHOLE_UNDO_STEPS = 5  # these keep their measured designs, of about 3 MB each
Line = tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class UndoState:
    """All that undo takes back."""

    case: Case
    line: Line = ()  # drawn or traced over the scan, and not yet used
    details: Patient | None = None  # the patient's, once they have been changed here


def pushed(states: list[UndoState], newest: UndoState, present: UndoState) -> list[UndoState]:
    """A stack of undo or of redo, with one more state."""
    states = [*states, newest][-MAX_UNDO_STEPS:]
    older, recent = states[:-WHOLE_UNDO_STEPS], states[-WHOLE_UNDO_STEPS:]
    if not older:
        return states
    cases = compacted([state.case for state in older], [state.case for state in (*recent, present)])
    return [*(replace(state, case=case) for state, case in zip(older, cases, strict=True)), *recent]
