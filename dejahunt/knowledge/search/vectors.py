"""Vectors in SQL, by model and by a digest of their text."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np
from sqlalchemy import bindparam, delete, insert, select

from dejahunt.knowledge.search.arrays import Floats
from dejahunt.knowledge.store.database import Database
from dejahunt.knowledge.store.tables import vectors

_PER_STATEMENT = 500  # databases limit the number of parameters
_STORED_AS = np.dtype("<f4")
_GET = select(vectors.c.digest, vectors.c.vector).where(
    vectors.c.model == bindparam("model"), vectors.c.digest.in_(bindparam("digests"))
)


class VectorStore:
    """The vectors of one kind of content, such as playbooks, which can so be pruned apart from the rest."""

    def __init__(self, database: Database, kind: str) -> None:
        self._database = database
        self._suffix = f"/{kind}"

    def get(self, model: str, digests: Collection[str]) -> dict[str, Floats]:
        name = model + self._suffix
        with self._database.read() as connection:
            return {
                digest: np.frombuffer(vector, _STORED_AS)
                for some in _in_parts(digests)
                for digest, vector in connection.execute(_GET, {"model": name, "digests": some}).all()
            }

    def put(self, model: str, made: Mapping[str, Floats]) -> None:
        with self._database.write() as connection:
            there = self.get(model, made)  # another process may have been quicker
            rows = [
                {
                    "model": model + self._suffix,
                    "digest": digest,
                    "vector": vector.astype(_STORED_AS).tobytes(),
                }
                for digest, vector in made.items()
                if digest not in there
            ]
            if rows:
                connection.execute(insert(vectors), rows)

    def keep_only(self, digests: Collection[str]) -> None:
        """Forget every other text, whichever model embedded it."""
        of_this_kind = vectors.c.model.endswith(self._suffix)
        with self._database.read() as connection:
            stored = set(connection.scalars(select(vectors.c.digest).where(of_this_kind)))
        for some in _in_parts(stored.difference(digests)):
            with self._database.write() as connection:
                connection.execute(delete(vectors).where(of_this_kind, vectors.c.digest.in_(some)))


def _in_parts(digests: Collection[str]) -> Iterator[list[str]]:
    listed = list(digests)
    return (listed[start : start + _PER_STATEMENT] for start in range(0, len(listed), _PER_STATEMENT))
