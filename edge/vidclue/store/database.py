"""The SQLite file: where it is, who may read it, and transactions that any thread or process may run."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path

from vidclue.errors import LibraryError
from vidclue.store.schema import MIGRATIONS

FILE_NAME = "library.db"
PATIENCE = 900.0
"""Seconds to wait for another writer. Rewriting a large library after `forget` takes minutes on a slow disk."""


def default_folder() -> Path:
    given = os.environ.get("VIDCLUE_LIBRARY")
    return Path(given).expanduser() if given else user_data_path("vidclue", appauthor=False) / "library"


class Database:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / FILE_NAME
        self._idle: list[sqlite3.Connection] = []
        with self._explained():
            self._create_privately()
        try:
            self._migrate()
        except LibraryError:
            self.close()
            raise

    @contextmanager
    def read(self) -> Iterator[sqlite3.Connection]:
        """One consistent view, which no writer holds up."""
        with self._connection() as db, db:
            db.execute("BEGIN")
            yield db

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """A transaction that is kept whole or not at all."""
        with self._connection() as db, db:
            _when_free(db, "BEGIN IMMEDIATE")
            yield db

    def rewrite(self) -> None:
        """Rebuild the file and empty its log. SQLite leaves stale copies of rows in the pages that it has split."""
        with self._connection() as db:
            _when_free(db, "VACUUM")
            deadline = time.monotonic() + PATIENCE
            while db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                if time.monotonic() > deadline:
                    raise LibraryError(f"{self.path}: another program keeps it open. Close that, and try again.")
                time.sleep(0.05)

    def problems(self) -> list[str]:
        """What SQLite finds wrong with the file: nothing, when it is sound."""
        with self.read() as db:
            return [line for (line,) in db.execute("PRAGMA quick_check") if line != "ok"]

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _create_privately(self) -> None:
        if self.path.exists():
            return
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A folder with other things in it is the user's own to share. SQLite gives its log the file's mode.
        if not any(self.folder.iterdir()):
            self.folder.chmod(0o700)
        self.path.touch(mode=0o600)

    def _migrate(self) -> None:
        with self._connection() as db:
            if self._version(db) == len(MIGRATIONS):
                return
            db.execute("PRAGMA page_size = 16384")
            _when_free(db, "PRAGMA journal_mode = WAL")
        with self.write() as db:
            for migration in MIGRATIONS[self._version(db) :]:
                for statement in migration:
                    db.execute(statement)
            db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _version(self, db: sqlite3.Connection) -> int:
        version: int = _when_free(db, "PRAGMA user_version").fetchone()[0]
        if version > len(MIGRATIONS):
            raise LibraryError(
                f"{self.path}: made by a newer vidclue (format {version}; this one reads up to {len(MIGRATIONS)}). "
                "Upgrade vidclue, or set VIDCLUE_LIBRARY to another folder."
            )
        return version

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with self._explained():
            try:
                db = self._idle.pop()
            except IndexError:
                db = self._connect()
            try:
                yield db
            finally:
                self._idle.append(db)

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(self.path, timeout=2, isolation_level=None, check_same_thread=False)
        for setting in ("foreign_keys = ON", "secure_delete = ON", "synchronous = NORMAL", "journal_size_limit = 0"):
            _when_free(db, f"PRAGMA {setting}")
        return db

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise LibraryError(
                f"{self.folder}: {error.strerror}. Set VIDCLUE_LIBRARY to a folder that you can write to."
            ) from error
        except sqlite3.DatabaseError as error:
            advice = _ADVICE.get(_code(error))
            if advice is None:
                raise
            raise LibraryError(f"{self.path}: {error}. {advice}") from error


_NO_ROOM = "Free some space and run the command again; what was finished is kept."
_DAMAGED = "Restore it from a backup, or move it away and index again."
_NO_ACCESS = "Check who owns it, or set VIDCLUE_LIBRARY to a folder that you can write to."
_ADVICE = {
    sqlite3.SQLITE_FULL: _NO_ROOM,
    sqlite3.SQLITE_IOERR: f"The disk may be full. {_NO_ROOM}",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_CANTOPEN: _NO_ACCESS,
    sqlite3.SQLITE_READONLY: _NO_ACCESS,
    sqlite3.SQLITE_BUSY: "Another program is writing to it. Try again when that has finished.",
}


def _code(error: sqlite3.Error) -> int:
    """The primary result code, without its extension."""
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def _when_free(db: sqlite3.Connection, statement: str) -> sqlite3.Cursor:
    """Wait for a lock in short steps, since SQLite's own wait does not hear Ctrl-C."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            return db.execute(statement)
        except sqlite3.OperationalError as error:
            if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
