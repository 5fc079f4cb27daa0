"""SQLite: one file, for one machine."""

import os
import sqlite3
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DBAPIError

from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.store.backend import BUSY_SECONDS, UNREACHABLE, Hold
from dejahunt.knowledge.text import slug


class SQLite:
    begin_read = "BEGIN"
    begin_write = "BEGIN IMMEDIATE"

    def __init__(self, path: Path) -> None:
        self._path = path
        self._journal = Path(f"{path.resolve()}-wal")
        self.name = str(path)
        self.engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": BUSY_SECONDS},
            max_overflow=-1,
            hide_parameters=True,  # errors are logged, and parameters hold people's messages
        )
        # Many rows in one statement: after each, a thread with the write lock waits its turn for the GIL.
        self.engine.dialect.use_insertmanyvalues_wo_returning = True
        event.listen(self.engine, "connect", _configure)

    def prepare(self) -> None:
        # Of two processes that turn a new file to WAL together, one would fail without waiting.
        with self._lock("opening"):
            if not self._path.exists():
                self._path.touch(mode=0o600)
            self.engine.connect().close()

    def flush(self) -> None:
        """`synchronous=FULL` would do this inside the write lock, while others wait for that."""
        try:
            with self._journal.open("r+b", buffering=0) as journal:
                getattr(os, "fdatasync", os.fsync)(journal.fileno())
        except FileNotFoundError:
            pass  # the last connection has closed, and has moved it all into the file
        except OSError as error:
            doubt = f"That was saved, but the disk did not confirm it ({error.strerror})."
            raise UserError("unconfirmed", f"{doubt} Check the disk that holds {self.name}.") from error

    def hold(self, name: str, *, shared: bool, renewed: bool) -> Hold | None:
        lock = self._lock(name)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return None
        return _FileHold(lock)

    def is_held(self, connection: Connection, name: str) -> bool:
        if hold := self.hold(name, shared=False, renewed=False):
            hold.release()
        return hold is None

    def passing_failure(self, error: DBAPIError) -> UserError | None:
        match getattr(error.orig, "sqlite_errorcode", None):
            case sqlite3.SQLITE_BUSY:
                return UserError(UNREACHABLE, f"Another process has kept {self.name} busy. Try again.")
            case sqlite3.SQLITE_FULL:
                return UserError(
                    UNREACHABLE, f"The disk that holds {self.name} is full. Make room, and try again."
                )
        return None

    def damage(self, connection: Connection) -> str | None:
        verdict = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar()
        return None if verdict == "ok" else str(verdict)

    def resume_numbering(self, connection: Connection) -> None:
        """SQLite always counts on from the highest number."""

    def scrub(self) -> None:
        """Deleted rows are overwritten in the file, but their old pages stay in its journal until this."""
        with self.engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def _lock(self, name: str) -> BaseFileLock:
        return FileLock(self._path.with_suffix(f".{slug(name)}.lock"), mode=0o600, thread_local=False)


@dataclass(frozen=True)
class _FileHold:
    lock: BaseFileLock

    def stands(self) -> bool:
        return self.lock.is_locked

    def release(self) -> None:
        self.lock.release()


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # the driver would begin too late; `Database` does it instead
    for pragma in ("journal_mode=WAL", "synchronous=NORMAL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
