"""Flags as they are listed and counted."""

from collections.abc import Mapping, Sequence

from rich.text import Text
from textual.widgets import OptionList

import socketassist as sa
from socketassist.core.errors import printable
from socketassist.core.restating import flag_advice, flag_message
from socketassist.formats.user_settings import saved_units

SEVERITY = {
    "alert": "bold white on #a8141f",
    "warning": "bold black on #e0a030",
    "info": "bold white on #2a5c94",
}


class Flags(OptionList):
    """Each flag with its advice, and the note on it once it is acknowledged."""

    flags: Sequence[sa.Flag] = ()
    _shown: object = None

    def show(self, flags: Sequence[sa.Flag], notes: Mapping[str, str]) -> None:
        def lines(flag: sa.Flag) -> Text:
            text = Text.assemble(
                (f" {flag.severity} ", SEVERITY[flag.severity]),
                " ",
                printable(flag_message(flag, saved_units())),
                " ",
                (printable(flag_advice(flag, saved_units())), "dim"),
            )
            return (
                text.append(f"\nAcknowledged. {printable(notes[flag.key])}", "italic")
                if flag.key in notes
                else text
            )

        self.flags, at = flags, self.highlighted or 0
        if self._shown != (state := [(flag.message, flag.severity, notes.get(flag.key)) for flag in flags]):
            self._shown = state
            self.set_options(
                [part for flag in flags for part in (lines(flag), None)]
                or [Text("No flags: nothing that was checked is out of range.")]
            )
            self.highlighted = min(at, max(len(flags) - 1, 0))

    @property
    def flag(self) -> sa.Flag | None:
        return self.flags[self.highlighted] if self.flags and self.highlighted is not None else None


def flag_count(flags: Sequence[sa.Flag]) -> Text:
    """How many alerts and warnings there are, for a title."""
    counts = {name: sum(flag.severity == name for flag in flags) for name in ("alert", "warning")}
    return Text(" ").join(
        Text(f" {n} {name}{'s' * (n > 1)} ", SEVERITY[name]) for name, n in counts.items() if n
    )


def stop_wearing(case: sa.Case) -> str:
    """What to say while the skin is broken, whether or not its flag has been acknowledged."""
    return next((flag.message for flag in case.flags if flag.code == "broken_skin"), "")


def digest(flags: Sequence[sa.Flag]) -> Text:
    """The flags that matter most, in short."""
    return Text("\n").join(
        Text.assemble(
            (f" {flag.severity} ", SEVERITY[flag.severity]), " ", printable(flag_message(flag, saved_units()))
        )
        for flag in flags
        if flag.severity != "info"
    )
