"""What the tabs of an open case share."""

from collections.abc import Callable, Iterable
from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

import socketassist as sa
from socketassist.core.errors import printable
from socketassist.core.level import capitalised
from socketassist.formats.user_settings import saved_units
from socketassist.forms.controls import control_field, in_units
from socketassist.forms.form import Form, Texts
from socketassist.tui.viewing.drawing import Drawing
from socketassist.tui.viewing.screen import Tab, Viewing
from socketassist.tui.widgets.dialogs import plain
from socketassist.tui.widgets.form import FormScreen
from socketassist.tui.widgets.rows import Row, Rows
from socketassist.tui.workspace.inputs import for_open_version
from socketassist.workbench.background import Background
from socketassist.workbench.workbench import Workbench

SIGNS = "A positive depth is a carve, and a negative one a relief."
Values = dict[str, Any]


class CaseTab(Tab):
    """It holds nothing of the case: `show` reads the workbench after every change, whoever made it."""

    view = ("solid", "socket")  # the pane that a small terminal turns to, and the 3D view's layer

    def __init__(self, page: Viewing, bench: Workbench, background: Background) -> None:
        super().__init__()
        self.page, self.views, self.bench, self.background = page, page.views, bench, background

    def show(self) -> None:
        """Called after `drawing`, and only while this tab is open."""

    def drawing(self, design: sa.Design) -> Drawing:
        """What the views show of a design while this tab is open."""
        return Drawing(design.review)

    def set_text(self, selector: str, text: str) -> None:
        """Put plain text in a part of fixed height."""
        self.query_one(selector, Static).update("\n".join(map(printable, text.split("\n"))), layout=False)

    def set_notice(self, selector: str, text: str) -> None:
        """Put plain text in a part that takes no room without any."""
        notice, text = self.query_one(selector, Static), "\n".join(map(printable, text.split("\n")))
        if (bool(text), text) != (notice.display, notice.content):
            notice.display = bool(text)
            notice.update(text)

    def edit(self, change: Callable[[sa.Design], sa.Design]) -> None:
        """Edit the design at once, or tell the user why that can't be done."""
        self.page.attempt(lambda: self.bench.edit(change))

    def edit_form(self, form: Form, edit: Callable[[sa.Design, Values], sa.Design]) -> None:
        """Ask for values, and edit the design as it is once they are given."""

        def submit(texts: Texts) -> None:
            self.bench.edit(lambda design: edit(design, form.read(texts)))

        self.page.begin(lambda: self.page.ask(FormScreen(form, for_open_version(self.bench, submit))))


class ControlTab(CaseTab):
    """Rows that are some of `design.controls`, each of which can be stepped, typed and reset."""

    BINDINGS = [
        Binding("delete,x", "reset", show=False, tooltip="Take back the edits to this row", id="reset")
    ]

    def __init__(self, page: Viewing, bench: Workbench, background: Background) -> None:
        super().__init__(page, bench, background)
        self.table = Rows()

    def compose(self) -> ComposeResult:
        yield from (self.table, plain("", classes="about"))

    def rows(self) -> Iterable[Row]:
        raise NotImplementedError

    @property
    def control(self) -> sa.Control | None:
        """The one under the cursor."""
        found = next((each for each in self.bench.design.controls if each.key == self.table.key), None)
        return found and in_units(found, saved_units())

    def about(self) -> str:
        """The words under the rows."""
        return f"{asked_for(control)}{control.about}" if (control := self.control) else ""

    def show(self) -> None:
        self.table.show(list(self.rows()))
        self.set_text(".about", self.about())

    def on_rows_moved(self) -> None:
        self.set_text(".about", self.about())
        self.look_at_row()

    def look_at_row(self) -> None:
        design = self.bench.design
        if (at := design.handles.get(self.table.key or "")) is not None:
            self.views.look_at(design.limb.frame.to_local(at))

    def on_rows_stepped(self, event: Rows.Stepped) -> None:
        if control := self.control:
            value = round(control.value + event.steps * control.step, 2)
            self.edit(lambda design: design.set({control.key: value}))

    def on_rows_selected(self) -> None:
        if control := self.control:
            key, is_depth = control.key, control.group in ("zones", "patches")
            field = control_field(control, saved_units())
            about = capitalised(control.about.removeprefix(f"{control.label}: "))
            text = f"{control.label}. {asked_for(control)}{about}" + f"\n{SIGNS}" * is_depth
            form = Form("Change", (field,), about=text).showing({"value": round(float(control.value), 2)})

            def typed(design: sa.Design, values: Values) -> sa.Design:
                return design if values == form.read({}) else design.set({key: values["value"]})

            self.edit_form(form, typed)

    def action_reset(self) -> None:
        if key := self.table.key:
            self.edit(lambda design: design.reset(key))


def shown_value(control: sa.Control) -> str:
    """What the socket has, which other edits may have moved from what was asked for."""
    return _digits(control, control.value if control.measured is None else control.measured)


def asked_for(control: sa.Control) -> str:
    """A sentence on both figures, where they differ."""
    asked, has = _digits(control, control.value), shown_value(control)
    unit = control_field(control, saved_units()).unit
    was_asked = control.edited or control.group != "girths"  # an untyped one's value is only the socket's
    return f"Asked for {asked}; the socket has {has} {unit}. " * (asked != has and was_asked)


def _digits(control: sa.Control, value: float) -> str:
    if control.group == "girths":
        return saved_units().number(value)
    return f"{value:z.{control.step < 1:d}f}"
