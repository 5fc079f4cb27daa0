"""PostgreSQL: one server, for any number of machines."""

from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import URL, BigInteger, Connection, create_engine, event, exc, func, literal, make_url, select
from sqlalchemy.engine.interfaces import DBAPIConnection

from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.store.backend import BUSY_SECONDS, UNREACHABLE, Hold
from dejahunt.knowledge.store.tables import metadata
from dejahunt.knowledge.text import clip, digest

OLDEST_VERSION = 14
SILENCE_SECONDS = 20  # after which a process that holds jobs or the write lock counts as dead

# Both ends probe a quiet connection, so that a machine that vanishes is noticed and its locks are freed.
_CLIENT = {
    "application_name": "dejahunt",
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "3",
    "keepalives_count": "3",
    "tcp_user_timeout": "20000",
}
_SESSION = (
    "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 3; SET tcp_keepalives_count = 3;"
    f" SET lock_timeout = '{BUSY_SECONDS}s'"
)


class Postgres:
    def __init__(self, url: str) -> None:
        parsed = _parsed(url)
        self.name = (
            f"PostgreSQL at {parsed.host or 'localhost'}:{parsed.port or 5432}/{parsed.database or ''}"
        )
        self.begin_read = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
        # One writer at a time, as in SQLite. Each statement then sees all that earlier writers committed.
        self.begin_write = (
            "BEGIN ISOLATION LEVEL READ COMMITTED;"
            f" SET LOCAL idle_in_transaction_session_timeout = '{SILENCE_SECONDS}s';"
            f" SELECT pg_advisory_xact_lock({_key('write')})"
        )
        try:
            self.engine = create_engine(
                parsed.set(drivername="postgresql+psycopg", query={**_CLIENT, **parsed.query}),
                connect_args={"autocommit": True, "client_encoding": "utf8"},  # `Database` says BEGIN
                pool_size=8,
                max_overflow=8,
                pool_use_lifo=True,
                pool_pre_ping=True,
                hide_parameters=True,
            )
        except ImportError as error:
            fix = "Install it with `pip install '.[postgres]'` in dejahunt's folder."
            raise UserError("missing_extra", f"DATABASE_URL needs PostgreSQL's driver. {fix}") from error
        except exc.ArgumentError:
            raise _malformed() from None
        event.listen(self.engine, "connect", _configure)

    def prepare(self) -> None:
        with self.engine.connect() as connection:
            encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
        if (self.engine.dialect.server_version_info or ()) < (OLDEST_VERSION,):
            raise UserError("store_unreadable", f"{self.name} is too old. Use {OLDEST_VERSION} or later.")
        if encoding != "UTF8":
            fix = "Create the database with `createdb --encoding UTF8 --template template0`."
            raise UserError("store_unreadable", f"{self.name} stores text as {encoding}. {fix}")

    def flush(self) -> None:
        """The server does it as part of the commit."""

    def hold(self, name: str, *, shared: bool, renewed: bool) -> Hold | None:
        connection = self.engine.connect()
        hold = _SessionHold(connection)
        attempt = func.pg_try_advisory_lock_shared if shared else func.pg_try_advisory_lock
        try:
            if connection.scalar(select(attempt(literal(_key(name), BigInteger)))):
                if renewed:
                    connection.exec_driver_sql(f"SET idle_session_timeout = '{SILENCE_SECONDS}s'")
                return hold
        except BaseException:
            hold.release()
            raise
        connection.close()
        return None

    def is_held(self, connection: Connection, name: str) -> bool:
        attempt = func.pg_try_advisory_xact_lock_shared(literal(_key(name), BigInteger))
        return not connection.scalar(select(attempt))

    def passing_failure(self, error: exc.DBAPIError) -> UserError | None:
        if not (error.connection_invalidated or isinstance(error, exc.OperationalError)):
            return None
        reason = clip(str(error.orig).partition("\n")[0].rpartition("failed: ")[2], 200).rstrip(".")
        fix = "Check that it is running, and check DATABASE_URL."
        return UserError(UNREACHABLE, f"{self.name} cannot be used ({reason}). {fix}")

    def damage(self, connection: Connection) -> str | None:
        """The server looks after its own pages. A table that is gone raises."""
        for table in metadata.sorted_tables:
            connection.execute(select(table).limit(1))
        return None

    def resume_numbering(self, connection: Connection) -> None:
        for table in metadata.sorted_tables:
            if (column := table.autoincrement_column) is not None:
                sequence = func.pg_get_serial_sequence(table.name, column.name)
                connection.execute(
                    select(func.setval(sequence, func.coalesce(func.max(column), 0) + 1, False))
                )

    def scrub(self) -> None:
        with self.engine.connect() as connection:
            connection.exec_driver_sql("VACUUM " + ", ".join(f'"{name}"' for name in metadata.tables))


@dataclass(frozen=True)
class _SessionHold:
    connection: Connection

    def stands(self) -> bool:
        with suppress(exc.SQLAlchemyError):
            self.connection.exec_driver_sql("SELECT 1")
            return True
        return False

    def release(self) -> None:
        with suppress(exc.SQLAlchemyError):  # closing frees it too, but a moment later
            self.connection.exec_driver_sql("SELECT pg_advisory_unlock_all()")
        self.connection.invalidate()
        self.connection.close()


def _parsed(url: str) -> URL:
    try:
        parsed = make_url(url)
    except (exc.ArgumentError, ValueError):
        raise _malformed() from None  # the cause may quote the password
    if url.count("@") > 1 + (parsed.username or "").count("@"):
        raise _malformed()  # the rest of the password would pass for a host, and be shown
    return parsed


def _malformed() -> UserError:
    form = "a URL that ends in USER:PASSWORD@HOST:5432/NAME"
    return UserError("bad_setting", f"Set DATABASE_URL to {form}. In the password, write @ as %40.")


def _key(name: str) -> int:
    return int(digest("dejahunt", name)[:15], 16)


def _configure(connection: DBAPIConnection, _record: object) -> None:
    connection.execute(_SESSION)
