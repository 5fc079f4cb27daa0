"""The SQLite backend."""

import os
import sqlite3
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DBAPIError

from dejahunt.knowledge.common import UserError, slug
from dejahunt.knowledge.store.backend import BUSY_SECONDS, STORE_UNREACHABLE, NamedLock

CHECKPOINT_MILLISECONDS = 1500  # how long a checkpoint waits for readers, while every writer waits for it


class SQLiteBackend:
    """A database in one file, for one machine. Named locks are lock files beside it."""

    begin_read = "BEGIN"
    begin_write = "BEGIN IMMEDIATE"

    def __init__(self, path: Path) -> None:
        self._path = path
        self._wal_file = Path(f"{path.resolve()}-wal")
        self.name = str(path)
        self.engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": BUSY_SECONDS},
            max_overflow=-1,
            pool_use_lifo=True,  # the connection that was used last has the pages in its cache
            hide_parameters=True,  # errors are logged, and parameters hold people's messages
        )
        # Insert many rows in one statement, since after each statement the thread that holds the write
        # lock has to wait for the GIL.
        self.engine.dialect.use_insertmanyvalues_wo_returning = True
        event.listen(self.engine, "connect", _configure_connection)

    def prepare(self) -> None:
        # If two processes switch an empty file to WAL mode together, one fails without waiting.
        with self._file_lock("opening"):
            if not self._path.exists():
                self._path.touch(mode=0o600)
            self.engine.connect().close()

    def flush(self) -> None:
        """`synchronous=FULL` would do the same inside the write lock, and so hold up other writers."""
        try:
            with self._wal_file.open("r+b", buffering=0) as journal:
                getattr(os, "fdatasync", os.fsync)(journal.fileno())
        except FileNotFoundError:
            pass  # the last connection has closed, and has moved the log into the database file
        except OSError as error:
            doubt = f"That was saved, but the disk did not confirm it ({error.strerror})."
            raise UserError("unconfirmed", f"{doubt} Check the disk that holds {self.name}.") from error

    def acquire_lock(self, name: str, *, shared: bool, expires: bool) -> NamedLock | None:
        lock = self._file_lock(name)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return None
        return _HeldFileLock(lock)

    def is_locked(self, connection: Connection, name: str) -> bool:
        lock = self.acquire_lock(name, shared=False, expires=False)
        if lock is None:
            return True
        lock.release()
        return False

    def transient_error(self, error: DBAPIError) -> UserError | None:
        match getattr(error.orig, "sqlite_errorcode", None):
            case sqlite3.SQLITE_BUSY:
                return UserError(STORE_UNREACHABLE, f"Another process has kept {self.name} busy. Try again.")
            case sqlite3.SQLITE_FULL:
                return UserError(
                    STORE_UNREACHABLE, f"The disk that holds {self.name} is full. Make room, and try again."
                )
            case int(code) if code & 0xFF == sqlite3.SQLITE_READONLY:  # the high bits say why
                fix = "Let this user write to it, to its -wal and -shm files and to its folder."
                return UserError("unwritable", f"{self.name} is read-only, so nothing changed. {fix}")
        return None

    def find_damage(self, connection: Connection) -> str | None:
        verdict = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar()
        return None if verdict == "ok" else str(verdict)

    def reset_sequences(self, connection: Connection) -> None:
        """SQLite always counts on from the highest number."""

    def purge_deleted(self) -> bool:
        """Deleted rows are overwritten in the file, but their old pages stay in the write-ahead log."""
        with self.engine.connect() as connection:
            connection.detach()  # the shorter timeout must not go back to the pool
            connection.exec_driver_sql(f"PRAGMA busy_timeout={CHECKPOINT_MILLISECONDS}")
            return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one().busy

    def _file_lock(self, name: str) -> BaseFileLock:
        return FileLock(self._path.with_suffix(f".{slug(name)}.lock"), mode=0o600, thread_local=False)


@dataclass(frozen=True)
class _HeldFileLock:
    lock: BaseFileLock

    def renew(self) -> bool:
        return self.lock.is_locked

    def release(self) -> None:
        self.lock.release()


def _configure_connection(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # the driver would send BEGIN too late, so `Database` sends it
    for pragma in ("journal_mode=WAL", "synchronous=NORMAL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
