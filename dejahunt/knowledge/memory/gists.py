"""What is embedded of the records. Records that say the same share a digest, and so a vector."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Executable, bindparam, func, select

from dejahunt.knowledge.lazy import cached_property
from dejahunt.knowledge.store.database import Database
from dejahunt.knowledge.store.tables import records


@dataclass(frozen=True)
class Gists:
    """Those of the shared cases, or of the shared incidents."""

    database: Database
    of_cases: bool

    @property
    def _which(self) -> ColumnElement[bool]:
        return (records.c.is_case == self.of_cases) & (records.c.shared == True)  # noqa: E712 - for the index

    @cached_property
    def _tellers(self) -> Executable:
        query = select(records.c.gist_digest, records.c.number)
        return query.where(self._which, records.c.gist_digest.in_(bindparam("digests")))

    def digests(self, since: int = 0) -> list[str]:
        if since:  # the revision's index finds these, and no other must be offered to the planner
            query = select(*records.c["gist_digest", "is_case", "shared"]).where(records.c.revision > since)
            with self.database.read() as connection:
                rows = connection.execute(query)
                return sorted({key for key, is_case, shared in rows if shared and is_case == self.of_cases})
        every = select(records.c.gist_digest).where(self._which).distinct().order_by(records.c.gist_digest)
        with self.database.read() as connection:
            return list(connection.scalars(every).all())

    def count(self) -> int:
        query = select(func.count(records.c.gist_digest.distinct())).where(self._which)
        with self.database.read() as connection:
            return connection.scalar(query) or 0

    def texts(self, digests: Collection[str]) -> list[str]:
        query = select(records.c.gist).where(self._which, records.c.gist_digest.in_(digests)).distinct()
        with self.database.read() as connection:
            return list(connection.scalars(query))

    def tellers(self, digests: Collection[str], limit: int) -> dict[str, list[int]]:
        """For each digest that is still in use, the numbers of its newest records."""
        found: dict[str, list[int]] = {}
        with self.database.read() as connection:
            for key, number in connection.execute(self._tellers, {"digests": [*digests]}).all():
                found.setdefault(key, []).append(number)
        return {key: sorted(numbers)[-limit:] for key, numbers in found.items()}


def every_digest(database: Database) -> list[str]:
    """Those of restricted records too."""
    with database.read() as connection:
        return list(connection.scalars(select(records.c.gist_digest)))
