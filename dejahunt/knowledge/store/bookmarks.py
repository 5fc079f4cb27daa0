"""Small named values that outlast a restart."""

from typing import Any

from sqlalchemy import bindparam, delete, insert, select

from dejahunt.knowledge.store.database import Database
from dejahunt.knowledge.store.tables import bookmarks

_VALUE = select(bookmarks.c.value).where(bookmarks.c.name == bindparam("name"))


class Bookmarks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, name: str) -> Any:
        """None when there is no such bookmark."""
        with self._database.read() as connection:
            return connection.scalar(_VALUE, {"name": name})

    def names(self, prefix: str) -> list[str]:
        query = select(bookmarks.c.name).where(bookmarks.c.name.startswith(prefix, autoescape=True))
        with self._database.read() as connection:
            return list(connection.scalars(query))

    def remove(self, name: str) -> None:
        with self._database.write() as connection:
            connection.execute(delete(bookmarks).where(bookmarks.c.name == name))

    def put(self, name: str, value: Any) -> None:
        with self._database.write() as connection:
            connection.execute(delete(bookmarks).where(bookmarks.c.name == name))
            connection.execute(insert(bookmarks).values(name=name, value=value))
