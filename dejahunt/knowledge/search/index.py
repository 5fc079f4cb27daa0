"""Finding the nearest vectors: through Chroma where it has them, and by an exact scan where it has not."""

import threading
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np

from dejahunt.knowledge.lazy import cached_property
from dejahunt.knowledge.progress import Progress
from dejahunt.knowledge.search.arrays import Floats, Positions, best_first, cosines
from dejahunt.knowledge.search.chroma import ChromaFolder
from dejahunt.knowledge.search.setback import Setback
from dejahunt.knowledge.text import digest

if TYPE_CHECKING:
    from chromadb import Collection

WRITE_BATCH = 64  # a write holds the GIL


@dataclass(frozen=True, eq=False)
class Rows:
    """Vectors from one model. A key is a digest of what was embedded, so a row never changes."""

    model: str
    keys: list[str]
    matrix: Floats

    @cached_property
    def positions(self) -> dict[str, int]:
        return {key: position for position, key in enumerate(self.keys)}

    @cached_property
    def digest(self) -> str:
        return digest(self.model, *sorted(self.keys))

    def nearest(self, vector: Floats, limit: int, among: Positions | None = None) -> tuple[Positions, Floats]:
        """By an exact scan: the positions of the nearest rows, best first, and their cosines."""
        found = cosines(self.matrix if among is None else self.matrix[among], vector)
        best = best_first(found)[:limit]
        return best if among is None else among[best], found[best]


class AnyIndex(Protocol):
    """In a folder, as `Index` is, or on a server."""

    edition: int
    setback: Setback

    @property
    def is_open(self) -> bool: ...

    def sync(self, kind: str, rows: Rows, progress: Progress) -> None: ...

    def nearest(self, kind: str, rows: Rows, vector: Floats, limit: int) -> tuple[Positions, Floats]: ...

    def close(self) -> None: ...


@dataclass
class _Indexed:
    collection: "Collection"
    model: str
    edition: int
    keys: set[str]
    complete_for: Rows | None = None


class Index:
    """One Chroma collection for each kind of content. Nothing here raises."""

    def __init__(self, folder: Path, *, hold: bool) -> None:
        self._folder = ChromaFolder(folder)
        self._hold = hold
        self._lock = threading.Lock()  # never held for longer than one small write
        self._syncing = threading.Lock()
        self._indexed: dict[str, _Indexed] = {}
        self.edition = 0  # a collection of another edition is built again
        self.setback = Setback(
            "Searching without the index, which is slower",
            f"It is rebuilt by itself if {folder} is writable.",
        )

    @property
    def is_open(self) -> bool:
        return bool(self._indexed)

    def sync(self, kind: str, rows: Rows, progress: Progress) -> None:
        """Make the collection hold these rows and no others."""
        with self._syncing:
            indexed = self._indexed.get(kind)
            complete = indexed and indexed.complete_for is rows and indexed.edition == self.edition
            if not self._hold or self.setback.waiting or complete:
                return
            if self.setback.message:
                self._release()  # unsealed, so that opening it starts afresh
            with self.setback.caught():
                self._folder.open()
                if indexed := self._collection(kind, rows.model):
                    self._write(indexed, rows, f"Indexing {kind}", progress)
                self.setback.clear()
                return
            self._indexed = {}

    def nearest(self, kind: str, rows: Rows, vector: Floats, limit: int) -> tuple[Positions, Floats]:
        """As `Rows.nearest`. Pass only rows that may see the whole collection: nothing is filtered here."""
        return rows.nearest(vector, limit, self._candidates(kind, rows, vector, limit))

    def close(self) -> None:
        self._hold = False
        with self._syncing:
            self._release()

    def _release(self) -> None:
        with self._lock, self.setback.caught():
            self._indexed = {}
            self._folder.close(sound=self.setback.message is None)

    def _candidates(self, kind: str, rows: Rows, vector: Floats, limit: int) -> Positions | None:
        """What Chroma finds, and the rows that it does not hold yet. None stands for every row."""
        with self._lock:
            indexed = self._indexed.get(kind)
            if not indexed or indexed.model != rows.model or not indexed.keys:
                return None
            complete = indexed.complete_for is rows
            if not complete and not indexed.keys <= rows.positions.keys():
                return None  # rows that are gone would take the places of ones that are not
            with self.setback.caught():
                [found] = indexed.collection.query(vector, n_results=limit, include=[])["ids"]
                waiting = () if complete else rows.positions.keys() - indexed.keys
                return np.array(sorted(rows.positions[key] for key in (*found, *waiting)), np.intp)
            self._indexed = {}
            return None

    def _collection(self, kind: str, model: str) -> _Indexed | None:
        indexed, client = self._indexed.get(kind), self._folder.client
        if not client or (indexed and indexed.model == model and indexed.edition == self.edition):
            return indexed
        labels: dict[str, str | int] = {"model": model, "edition": self.edition}
        with self._lock:
            for old in client.list_collections():
                if old.name == kind and old.metadata != labels:
                    client.delete_collection(kind)
            collection = client.get_or_create_collection(
                kind,
                configuration={"hnsw": {"space": "cosine"}},
                metadata=labels,
                embedding_function=None,
            )
            keys = set(collection.get(include=[])["ids"])
            self._indexed[kind] = _Indexed(collection, model, self.edition, keys)
            return self._indexed[kind]

    def _write(self, indexed: _Indexed, rows: Rows, activity: str, progress: Progress) -> None:
        indexed.complete_for = None
        gone = sorted(indexed.keys - rows.positions.keys())
        for start in range(0, len(gone), WRITE_BATCH):
            with self._lock:
                indexed.collection.delete(keys := gone[start : start + WRITE_BATCH])
                indexed.keys.difference_update(keys)
        new = [key for key in rows.keys if key not in indexed.keys]
        for start in range(0, len(new), WRITE_BATCH):
            if not self._hold:
                return  # closing
            keys = new[start : start + WRITE_BATCH]
            with self._lock:
                indexed.collection.add(keys, rows.matrix[[rows.positions[key] for key in keys]])
                indexed.keys.update(keys)
            progress(activity, start + len(keys), len(new))
        indexed.complete_for = rows
