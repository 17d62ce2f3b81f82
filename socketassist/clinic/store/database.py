"""The library's SQLite file. Every use opens it, makes one transaction and closes it again.

A library of format 1 is read as it is, and becomes format 2 within the transaction that first writes to it.
"""

import hashlib
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from socketassist.clinic.learning.learned_design import LearnedDesign
from socketassist.clinic.record import CaseShapes, LibraryCase, Record
from socketassist.clinic.store import encoding
from socketassist.core.errors import InputError, OutputError, SocketAssistError
from socketassist.formats.files import about

APPLICATION_ID, FORMAT = int.from_bytes(b"SoAs"), 2
WAIT_S = 120  # for another process's transaction
FORMAT_1 = (
    "CREATE TABLE cases (row INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, source TEXT UNIQUE,"
    " level TEXT NOT NULL, patient TEXT NOT NULL, entry BLOB NOT NULL, shapes BLOB NOT NULL)",
    "CREATE INDEX by_level ON cases (level)",
    "CREATE TABLE lessons (level TEXT, style TEXT, lesson BLOB NOT NULL, PRIMARY KEY (level, style))",
    f"PRAGMA application_id = {APPLICATION_ID}",
)
TO_FORMAT_2 = ("CREATE TABLE erased (digest TEXT PRIMARY KEY) WITHOUT ROWID", "PRAGMA user_version = 2")
DAMAGED = "it is damaged, or isn't a case library. Check the path, or use a backup."
Insertion = Literal["added", "updated", "known"]


@dataclass(frozen=True)
class Store:
    """One transaction. A change to a level's cases drops what was learned, so none is ever out of date."""

    database: sqlite3.Connection

    def entries(self, level: str | None = None) -> dict[int, LibraryCase]:
        """The cases of one level, or of all, by their rows."""
        rows = self.database.execute(
            "SELECT row, entry FROM cases WHERE ? IN (level, '') ORDER BY row", [level or ""]
        )
        with _unpacking():
            return {row: encoding.unpack_entry(data) for row, data in rows}

    def usable(self, level: str | None = None) -> dict[int, LibraryCase]:
        """The same, without those that are set aside."""
        return {row: entry for row, entry in self.entries(level).items() if not entry.set_aside}

    def entry(self, case: str | int) -> LibraryCase | None:
        """By its id, or by its row."""
        found = self.database.execute(
            f"SELECT entry FROM cases WHERE {'id' if isinstance(case, str) else 'row'} = ?", [case]
        ).fetchone()
        with _unpacking():
            return found and encoding.unpack_entry(found[0])

    def shapes(self, entry: LibraryCase) -> CaseShapes:
        """A stored case's arrays."""
        found = self.database.execute("SELECT shapes FROM cases WHERE id = ?", [entry.id]).fetchone()
        with _unpacking():
            return encoding.unpack_shapes(found[0])

    def sources(self) -> dict[str, str]:
        """The id of each case that came from files, by their digest."""
        return dict(self.database.execute("SELECT source, id FROM cases WHERE source IS NOT NULL"))

    def insert(self, record: Record) -> tuple[str, Insertion]:
        """The case's id, and what became of it. It replaces what is stored of its earlier states."""
        entry, ids = record.entry, record.version_ids or (record.entry.id,)
        self.database.executemany("DELETE FROM erased WHERE digest = ?", _marks(record.source, *ids))
        same = f"SELECT row FROM cases WHERE source = ? OR id IN ({', '.join('?' * len(ids))}) ORDER BY row"
        rows = [row for (row,) in self.database.execute(same, [record.source, *ids])]
        if known := self.entry(rows[0]) if rows else None:
            if not (updated := known.updated(entry)):
                return known.id, "known"
            if updated.history == known.history:  # it is only trusted now
                self.update(updated)
                return known.id, "updated"
            self.database.executemany("DELETE FROM cases WHERE row = ?", [(row,) for row in rows])
            entry = updated
        packed = encoding.pack_entry(entry), encoding.pack_shapes(record.shapes)
        values = entry.id, record.source, entry.level, entry.notes.patient.casefold(), *packed
        self.database.execute("INSERT INTO cases VALUES (NULL, ?, ?, ?, ?, ?, ?)", values)
        self._forget(entry.level)
        return entry.id, "updated" if known else "added"

    def was_erased(self, *keys: str | None) -> bool:
        """Whether a case with one of these sources or ids was erased, and not added since."""
        query = "SELECT 1 FROM erased WHERE digest = ?"
        return _format_of(self.database) > 1 and any(
            self.database.execute(query, mark).fetchone() for mark in _marks(*keys)
        )

    def update(self, entry: LibraryCase) -> None:
        """Replace the notes and figures of the case with this one's id."""
        values = entry.notes.patient.casefold(), encoding.pack_entry(entry), entry.id
        self.database.execute("UPDATE cases SET patient = ?, entry = ? WHERE id = ?", values)
        self._forget(entry.level)

    def delete(self, name: str) -> list[str]:
        """The case with this id, or every case of this patient. Neither needs to be readable."""
        where, name = "FROM cases WHERE ? IN (id, patient)", name.casefold()
        found = self.database.execute(f"SELECT id, level, source {where}", [name]).fetchall()
        self.database.execute(f"DELETE {where}", [name])
        for case, level, source in found:
            self.database.executemany("INSERT OR IGNORE INTO erased VALUES (?)", _marks(case, source))
            self._forget(level)
        return [case for case, *_ in found]

    def learned_design(self, level: str, style: str = "") -> LearnedDesign | None:
        """From all of a level's cases or one style's; None if they have changed since it was learned."""
        query = "SELECT lesson FROM lessons WHERE level = ? AND style = ?"
        found = self.database.execute(query, [level, style]).fetchone()
        with _unpacking():
            return found and encoding.unpack_learned_design(found[0])

    def put_learned_design(self, level: str, style: str, learned: LearnedDesign) -> None:
        """Keep it until the level's cases change."""
        values = level, style, encoding.pack_learned_design(learned)
        self.database.execute("INSERT OR REPLACE INTO lessons VALUES (?, ?, ?)", values)

    def unlearned(self) -> list[str]:
        """The levels that have changed since their designs were learned."""
        query = "SELECT DISTINCT level FROM cases EXCEPT SELECT level FROM lessons"
        return [level for (level,) in self.database.execute(query)]

    def _forget(self, level: str) -> None:
        self.database.execute("DELETE FROM lessons WHERE level = ?", [level])


def _marks(*keys: str | None) -> list[tuple[str]]:
    """What stays of an erased case: one-way digests of its id and of its files, with any settings."""
    return [(hashlib.sha256(key.partition(":")[0].encode()).hexdigest(),) for key in keys if key]


@contextmanager
def transaction(path: Path, *, write: bool = False, create: bool = False) -> Iterator[Store]:
    """With `create`, a file that isn't there yet reads as empty, and the first write makes it."""
    with _connection(path, write, create) as database:
        database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        if _is_blank(database) and create:
            if not write:
                with closing(sqlite3.connect(":memory:")) as empty:
                    yield _begun(empty)
                return
            _begun(database)
        _check_format(database)
        if write and _format_of(database) == 1:
            for statement in TO_FORMAT_2:
                database.execute(statement)
        yield Store(database)
        database.execute("COMMIT")


def rewrite(path: Path) -> None:
    """Moving rows between pages can leave copies that deleting them doesn't reach."""
    with _connection(path, True, False) as database:
        database.execute("VACUUM")


@contextmanager
def _connection(path: Path, write: bool, create: bool) -> Iterator[sqlite3.Connection]:
    with about(path):
        try:
            if not path.is_file() and (path.exists() or not create):
                raise InputError("there is no such library. Check the path, or start one with `library add`.")
            if write:
                path.parent.mkdir(parents=True, exist_ok=True)
            # Readers open it for writing where they may, to roll back what a killed process left. It goes by
            # its plain path, since SQLite refuses the URI of a Windows share (file://server/...).
            address = path.absolute() if write or path.exists() else ":memory:"
            with closing(sqlite3.connect(address, WAIT_S, isolation_level=None)) as database:
                for setting in ("secure_delete = ON", "synchronous = FULL", "trusted_schema = OFF"):
                    database.execute(f"PRAGMA {setting}")
                yield database
        except (sqlite3.Error, OSError) as error:
            raise _explained(error, write) from None


def _explained(error: Exception, write: bool) -> SocketAssistError:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_BUSY:
        return OutputError(f"another program has held it for {WAIT_S} s. Try again when that has finished.")
    unusable = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
    if code not in unusable and not isinstance(error, OSError):
        return InputError(DAMAGED)
    cause = getattr(error, "strerror", error)
    if write:
        return OutputError(f"it can't be written ({cause}). Check its permissions and the free space.")
    return InputError(f"it can't be read ({cause}). Check its permissions, and its folder's.")


def _is_blank(database: sqlite3.Connection) -> bool:
    return not database.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]


def _begun(database: sqlite3.Connection) -> Store:
    for statement in (*FORMAT_1, *TO_FORMAT_2):
        database.execute(statement)
    return Store(database)


def _format_of(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _check_format(database: sqlite3.Connection) -> None:
    kind, version = database.execute("PRAGMA application_id").fetchone()[0], _format_of(database)
    if _is_blank(database):
        raise InputError("the file is empty. Add cases to it with `library add`, or use a backup.")
    if kind != APPLICATION_ID:
        raise InputError(DAMAGED)
    if not 1 <= version <= FORMAT:
        raise InputError(
            f"it has library format {version}, and this version reads up to {FORMAT}. Update socketassist."
        )


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except (zlib.error, ValueError, TypeError, KeyError, InputError):
        raise InputError(DAMAGED) from None
