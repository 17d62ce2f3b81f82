"""A case being worked on: its undo and redo, and whether it is saved."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import socketassist as sa
from socketassist.workbench import recovery as store

MAX_STEPS = 200


@dataclass
class History:
    case: sa.Case
    scan: sa.Scan | None = None  # as it was read; a reopened case has only its chart
    path: Path | None = None
    library: Path | None = None
    saved: sa.Case | None = None
    spare: store.RecoveryFile | None = None
    past: list[sa.Case] = field(default_factory=list)
    future: list[sa.Case] = field(default_factory=list)

    @property
    def unsaved(self) -> bool:
        return self.case is not self.saved

    def change(self, case: sa.Case) -> None:
        self.past, self.future, self.case = [*self.past, self.case][-MAX_STEPS:], [], case

    def step(self, *, back: bool) -> bool:
        source, target = (self.past, self.future) if back else (self.future, self.past)
        if not source:
            return False
        target.append(self.case)
        self.case = source.pop()
        return True

    def keep_spare(self) -> None:
        if not self.unsaved:
            return self.drop_spare()
        if self.spare and self.spare.hold():
            with suppress(sa.OutputError):
                sa.save_case(self.case, self.spare.path)

    def drop_spare(self) -> None:
        if self.spare:
            self.spare.drop()

    def mark_saved(self, path: Path) -> None:
        self.path, self.saved = path, self.case
        store.remember(path)
        self.drop_spare()
