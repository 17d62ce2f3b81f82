"""Changing the design. Each action is one step that can be undone."""

from collections.abc import Callable
from itertools import count
from typing import Annotated, Any, Literal

from pydantic import Field, FiniteFloat

from socketassist.core.edits import BrushKind
from socketassist.core.errors import InputError
from socketassist.design.proposal import Design
from socketassist.fitting.colour.ink import trace_ink
from socketassist.studio.actions.arguments import Number, Point, TypedPath, checked
from socketassist.studio.actions.opening import Details
from socketassist.studio.session import Gesture, Session

Line = Annotated[list[Point], Field(min_length=1)]


def _edit(session: Session, change: Callable[[Design], Design], gesture: str = "") -> None:
    """The steps of one gesture replace each other, unless another window has edited in between."""
    session.check_idle()

    def step(design: Design) -> Design:
        last = session.gesture
        before = last.before if gesture and last and (last.name, last.after) == (gesture, design) else design
        session.gesture = Gesture(gesture, before, change(before))
        return session.gesture.after

    session.bench.edit(step, gesture)


def set_control(session: Session, key: str, value: Number, gesture: str = "") -> None:
    """Set one of `design.controls`. No value takes its edit back."""
    _edit(session, lambda design: design.set({key: value}), gesture)


def drag(session: Session, key: str, to: Point, gesture: str = "") -> None:
    """Move a zone, a patch or a point of the trimline."""
    _edit(session, lambda design: design.drag(key, to), gesture)


def brush(
    session: Session,
    kind: BrushKind,
    points: Line,
    radius_mm: FiniteFloat,
    depth_mm: FiniteFloat,
    gesture: str = "",
) -> None:
    """A stroke as far as it has been drawn."""
    _edit(session, lambda design: design.brush(kind, points, radius_mm, depth_mm), gesture)


def trace(session: Session, near: Point) -> None:
    """Find the inked line at a point, and keep it to be used."""
    session.drafts = {**session.drafts, "line": trace_ink(session.bench.design.limb, near).round(2).tolist()}
    session.announce()


def use_line(
    session: Session, points: Line, use: Literal["trimline", "carve", "relief"], depth_mm: Number = None
) -> str | None:
    """Make a line the trimline, or an outline with a depth. Replies with the outline's key."""
    key = None
    if use == "trimline":
        _edit(session, lambda design: design.follow_trimline(points))
    elif not depth_mm:
        raise InputError(f"a {use} needs a depth.", argument="depth_mm")
    else:
        names = (f"Outline {number}" for number in count(1))
        name = next(name for name in names if name not in session.bench.design.edits.outlines)
        key, depth = f"outline.{name}", abs(depth_mm) if use == "carve" else -abs(depth_mm)
        _edit(session, lambda design: design.add_outline(name, points, depth))
    session.drafts = {**session.drafts, "line": None}
    session.announce()
    return key


def set_style(
    session: Session,
    template: str | None = None,
    suspension: str | None = None,
    liner_mm: Number = None,
    as_is: bool | None = None,
    library: TypedPath = None,
    without_library: bool = False,
) -> None:
    """Propose again with whichever of these is given."""
    bench = session.bench
    bench.library = library or bench.library
    if bench.needs_library and not without_library:
        message = (
            "this design was learned from a clinic's library. Without it, the template's design returns."
        )
        raise InputError(message, code="needs_library", argument="library")
    choices: dict[str, Any] = {
        "template": template,
        "suspension": suspension,
        "liner_mm": liner_mm,
        "as_is": as_is,
    }
    with session.working("style", "Proposing again"):
        bench.propose_again(**{key: value for key, value in choices.items() if value is not None})


def set_patient(session: Session, details: Details) -> None:
    """Change the details that are given."""
    session.check_idle()
    session.bench.apply(lambda case: case.with_patient(details.patient()))


def balance_load(session: Session, load_case: str | None = None) -> bool:
    """Take load off the bones. Replies whether any change helped."""
    with session.working("balance", "Balancing the load") as progress:
        return session.bench.balance(load_case, progress)


def undo(session: Session) -> None:
    """Take back the last step."""
    session.check_idle()
    session.bench.undo()


def redo(session: Session) -> None:
    """Make the last undone step again."""
    session.check_idle()
    session.bench.redo()


ACTIONS = checked(set_control, drag, brush, trace, use_line, set_style, set_patient, balance_load, undo, redo)
