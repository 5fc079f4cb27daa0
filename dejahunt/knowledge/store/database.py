"""Opening the database, and its transactions."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, bindparam, exc, insert, select, update

from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.store.backend import BUSY_SECONDS, UNREACHABLE, Backend, Hold
from dejahunt.knowledge.store.postgres import Postgres
from dejahunt.knowledge.store.schema import format_of, formats, upgrade
from dejahunt.knowledge.store.sqlite import SQLite
from dejahunt.knowledge.store.tables import revisions

_REVISION = select(revisions.c.number).where(revisions.c.name == bindparam("name"))


class _Transaction(threading.local):
    connection: Connection | None = None
    writes = False


class Database:
    """Calls inside a `write()` block join its transaction, so several stores can commit as one."""

    def __init__(self, location: Path | str) -> None:
        """A SQLite file, or PostgreSQL's URL."""
        self._backend: Backend = SQLite(location) if isinstance(location, Path) else Postgres(location)
        self._current = _Transaction()
        self._writing = threading.Lock()  # threads queue here, where waiting takes no connection
        self.name = self._backend.name
        self.is_local = isinstance(location, Path)
        try:
            self._open()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """The whole block sees the database as it was at one moment."""
        if self._current.connection:
            yield self._current.connection
            return
        with self._transaction(writes=False) as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """Takes the write lock at once, so that what is read in the block still holds when it commits."""
        if self._current.connection and self._current.writes:
            yield self._current.connection
            return
        if not self._writing.acquire(timeout=BUSY_SECONDS):
            raise UserError(UNREACHABLE, f"{self.name} is busy. Try again.")
        try:
            with self._transaction(writes=True) as connection:
                yield connection
        finally:
            self._writing.release()
        self._backend.flush()

    @contextmanager
    def sole(self, name: str) -> Iterator[bool]:
        """True for one caller at a time among all processes, and False at once for the others."""
        hold = self.hold(name)
        try:
            yield hold is not None
        finally:
            if hold:
                hold.release()

    def hold(self, name: str, *, shared: bool = False, renewed: bool = False) -> Hold | None:
        """The lock behind `sole`. On PostgreSQL, `shared` holders keep out only those that are not, and a
        `renewed` hold lapses unless `stands` is asked every few seconds."""
        with self._explained():
            return self._backend.hold(name, shared=shared, renewed=renewed)

    def is_held(self, name: str) -> bool:
        with self.read() as connection:
            return self._backend.is_held(connection, name)

    def revision(self, name: str) -> int:
        with self.read() as connection:
            return connection.scalar(_REVISION, {"name": name}) or 0

    def revise(self, name: str) -> int:
        with self.write() as connection:
            number = self.revision(name) + 1
            if number == 1:
                connection.execute(insert(revisions).values(name=name, number=number))
            else:
                connection.execute(update(revisions).where(revisions.c.name == name).values(number=number))
            return number

    def resume_numbering(self) -> None:
        """Call this after inserting rows that bring their own numbers."""
        with self.write() as connection:
            self._backend.resume_numbering(connection)

    def check(self) -> None:
        try:
            with self.read() as connection:
                damage = self._backend.damage(connection)
        except exc.DatabaseError as error:
            damage = _first_line(error)
        if damage:
            raise UserError("store_unreadable", f"{self.name} is damaged ({damage}). Put back a copy of it.")

    def scrub(self) -> None:
        """Have the database let go of what it still keeps of deleted rows."""
        with self._explained():
            self._backend.scrub()

    def close(self) -> None:
        self._backend.engine.dispose()

    @contextmanager
    def _transaction(self, *, writes: bool) -> Iterator[Connection]:
        current, backend = self._current, self._backend
        outer = current.connection, current.writes
        with self._explained(), backend.engine.begin() as connection:
            connection.exec_driver_sql(backend.begin_write if writes else backend.begin_read)
            current.connection, current.writes = connection, writes
            try:
                yield connection
            finally:
                current.connection, current.writes = outer

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except exc.DBAPIError as error:
            if failure := self._backend.passing_failure(error):
                raise failure from None
            raise

    def _open(self) -> None:
        try:
            with self._explained():
                self._backend.prepare()
            if self._is_behind():
                with self.write() as connection:
                    if self._is_behind():  # another process may have been quicker
                        upgrade(connection)
        except exc.DatabaseError as error:
            fix = (
                "Check that the disk has room, or put back a copy of the file."
                if self.is_local
                else "Give DATABASE_URL a database of its own, and a user who owns it."
            )
            raise UserError(
                "store_unreadable", f"{self.name} cannot be opened: {_first_line(error)}. {fix}"
            ) from None

    def _is_behind(self) -> bool:
        with self.read() as connection:
            current = format_of(connection)
        if current is not None and current not in formats():
            raise UserError(
                "store_too_new", f"{self.name} was written by a newer dejahunt. Upgrade this one."
            )
        return current != formats()[-1]


def _first_line(error: exc.DBAPIError) -> str:
    return str(error.orig).partition("\n")[0]
