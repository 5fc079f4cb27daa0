"""What `Database` needs of SQLite and of PostgreSQL."""

from typing import Protocol

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError

from dejahunt.knowledge.errors import UserError

BUSY_SECONDS = 30
UNREACHABLE = "store_unreachable"  # the code of an error that another try may get past


class Hold(Protocol):
    """A named lock, which ends with the process that holds it."""

    def stands(self) -> bool: ...

    def release(self) -> None: ...


class Backend(Protocol):
    engine: Engine
    name: str  # for messages, so it holds no password
    begin_read: str
    begin_write: str

    def prepare(self) -> None:
        """Called once, before the first transaction."""

    def flush(self) -> None:
        """Called after each write has let go of the lock. Returns once what it committed is on disk."""

    def hold(self, name: str, *, shared: bool, renewed: bool) -> Hold | None:
        """None while another holds it."""

    def is_held(self, connection: Connection, name: str) -> bool: ...

    def passing_failure(self, error: DBAPIError) -> UserError | None:
        """The error as a person should read it, if it is one that may pass."""

    def damage(self, connection: Connection) -> str | None: ...

    def resume_numbering(self, connection: Connection) -> None: ...

    def scrub(self) -> None: ...
