"""`Library`: a clinic's own limbs and sockets in one file, and the designs that are learned from them."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from socketassist.case.case import Case
from socketassist.clinic.learning.advice import advised, most_similar
from socketassist.clinic.learning.learned_design import LearnedDesign, learn, styles_of
from socketassist.clinic.notes import Notes, tidied
from socketassist.clinic.record import LibraryCase, Record, record_of
from socketassist.clinic.shared_grid import SharedGrid
from socketassist.clinic.store import database as store
from socketassist.clinic.store.pairs import Pair, Skipped, notes_for, read_pairs
from socketassist.clinic.store.workers import measure_all
from socketassist.core.errors import InputError
from socketassist.core.progress import Progress, silent
from socketassist.design.plan import Plan
from socketassist.design.proposal import Design
from socketassist.formats.files import StrPath
from socketassist.socket.layout import Layout
from socketassist.socket.measurement import Review


@dataclass(frozen=True)
class Imported:
    """What `Library.add_pairs` did with each pair. Cases are given by their ids."""

    added: tuple[str, ...]
    known: tuple[str, ...]  # the ids of pairs that were there already
    skipped: tuple[Skipped, ...]
    doubts: tuple[tuple[str, str], ...]  # a stored case, and something about it that is worth a look


class Library:
    """A clinic's cases in one file. Pass it to `propose_socket` for a design that is learned from them.

    It holds no connection, so any thread may use it, and other processes may use the file meanwhile. With
    `create`, a missing file is an empty library, and adding the first case makes it.
    """

    def __init__(self, path: StrPath, *, create: bool = False) -> None:
        self.path, self._create = Path(path), create
        with self.reading():
            pass  # a file that can't be used is refused now, and not after a long fit

    def reading(self) -> AbstractContextManager[store.Store]:
        """The library as it is now, which other processes wait to change."""
        return store.transaction(self.path, create=self._create)

    def _writing(self) -> AbstractContextManager[store.Store]:
        return store.transaction(self.path, write=True, create=self._create)

    def cases(self, level: str | None = None) -> tuple[LibraryCase, ...]:
        """The stored cases, of one level or of all, oldest first."""
        with self.reading() as stored:
            return tuple(stored.entries(level).values())

    def add(self, subject: Case | Design | Review, **notes: Any) -> str:
        """Store a socket with any of the `Notes`, and return its id. Adding it again changes nothing."""
        subject, given = subject.design if isinstance(subject, Case) else subject, Notes().but(**notes)
        if isinstance(subject, Design):
            given = given.but(style=given.style or subject.template.name)
            subject = subject.review
        if not isinstance(subject, Review):
            raise InputError("a library takes a case, a design or a review. For files, use `add_pairs`.")
        record = record_of(subject, notes_for(subject.limb, given))
        with self._writing() as stored:
            case = stored.insert(record)[0]
            _relearn(stored)
        return case

    def add_pairs(
        self,
        pairs: StrPath | Iterable[Pair | Skipped],
        *,
        trust: bool = False,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: Progress = silent,
    ) -> Imported:
        """Import pairs, or a CSV of them. Each is stored as it is measured, so running it again resumes."""
        if jobs is not None and jobs < 1:
            raise InputError(f"{jobs} processes can't do the work. Give 1 or more.")
        listed = (
            list(pairs) if isinstance(pairs, Iterable) and not isinstance(pairs, str) else read_pairs(pairs)
        )
        waiting, known, skipped, doubts = self._triage(listed, progress)
        added: list[str] = []
        with closing(measure_all(waiting, trust=trust, jobs=jobs, scheduler=scheduler)) as results:
            for done, result in enumerate(results, 1):
                if isinstance(result, Record):
                    with self._writing() as stored:
                        case, new = stored.insert(result)
                    (added if new else known).append(case)
                    name = waiting[done - 1][0].name
                    doubts += [(case, f"{name}: {doubt}") for doubt in result.doubts if new]
                else:
                    skipped.append(result)
                progress(f"Measured {done} of {len(waiting)} pairs", 0.05 + 0.9 * done / len(waiting))
        progress("Learning from the cases", 0.95)
        self._update_learning()
        return Imported(tuple(added), tuple(known), tuple(skipped), tuple(doubts))

    def _triage(
        self, listed: list[Pair | Skipped], progress: Progress
    ) -> tuple[list[tuple[Pair, str]], list[str], list[Skipped], list[tuple[str, str]]]:
        """The pairs to measure with their digests, those stored, those that can't be read, and doubts."""
        with self.reading() as stored:
            sources = {source.partition(":")[0]: (source, case) for source, case in stored.sources().items()}
        waiting, known, skipped = [], [], [pair for pair in listed if isinstance(pair, Skipped)]
        for number, pair in enumerate(listed):
            progress("Looking for new pairs", 0.05 * number / len(listed))
            if isinstance(pair, Pair):
                try:
                    if (files := (digest := pair.digest()).partition(":")[0]) in sources:
                        known.append((pair, digest, *sources[files]))
                    else:
                        waiting.append((pair, digest))
                except InputError as error:
                    skipped.append(Skipped(pair.name, str(error)))
        with self.reading() as stored:
            doubts = [
                (case, f"{pair.name}: {words}")
                for pair, digest, source, case in known
                if (entry := stored.entry(case))
                for words in pair.differences(digest, source, entry.notes)
            ]
        return waiting, [case for *_, case in known], skipped, doubts

    def note(self, case: str, **notes: Any) -> LibraryCase:
        """Change a case's notes, such as a comfort score that is known only after some weeks of wear."""
        with self._writing() as stored:
            if (entry := stored.entry(str(case))) is None:
                raise InputError(f"it has no case {case!r:.60}. `library list` shows their ids.")
            stored.update(entry := replace(entry, notes=entry.notes.but(**notes)))
            _relearn(stored)
        return entry

    def remove(self, name: str) -> tuple[str, ...]:
        """Erase one case by its id, or all of a patient's by theirs, and return the ids that went."""
        name = tidied(name)
        with self._writing() as stored:
            if not name or not (removed := stored.delete(name)):
                raise InputError(f"it has no case or patient {name!r:.60}. `library list` shows their ids.")
        store.rewrite(self.path)
        with suppress(InputError):  # another case that is damaged mustn't stand in the way of erasing
            self._update_learning()
        return tuple(removed)

    def _update_learning(self) -> None:
        with self.reading() as stored:
            behind = stored.unlearned()
        if behind:
            with self._writing() as stored:
                _relearn(stored)

    def advise(self, layout: Layout, plan: Plan) -> Plan:
        """What `propose_socket` asks. A style that was asked for is learned from its own cases first."""
        level, style, shared = layout.limb.level.name, layout.template.name, SharedGrid.of(layout)
        with self.reading() as stored:
            learned = learned_design_of(stored, level)
            own = style != plan.recommendation.template and learned_design_of(stored, level, style)
            if own and own.trend:
                learned = own
            skin = shared.skin
            entries = filter(None, map(stored.entry, learned.index.shortlist(skin) if learned else ()))
            similar = most_similar(skin, ((entry, stored.shapes(entry)) for entry in entries))
        return advised(shared, plan, learned, similar)


def learned_design_of(stored: store.Store, level: str, style: str = "") -> LearnedDesign | None:
    """The stored one or, after an interrupted import, one that is learned now and not kept."""
    if learned := stored.learned_design(level, style):
        return learned
    return _learn_level(stored, level).get(style) if level in stored.unlearned() else None


def _learn_level(stored: store.Store, level: str) -> dict[str, LearnedDesign]:
    """From all of a level's cases, and from those of each style."""
    entries = stored.entries(level)
    designs = {"": learn(entries, stored.shapes)}
    for style in styles_of(entries.values()):
        own = {row: entry for row, entry in entries.items() if entry.notes.style and entry.template == style}
        if len(own) < len(entries):
            designs[style] = learn(own, stored.shapes)
    return designs


def _relearn(stored: store.Store) -> None:
    for level in stored.unlearned():
        for style, learned in _learn_level(stored, level).items():
            stored.put_learned_design(level, style, learned)
