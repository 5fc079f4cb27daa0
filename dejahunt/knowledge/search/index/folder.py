"""The vector index in a local Chroma folder, which one process at a time may open."""

import hashlib
import logging
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from filelock import FileLock, Timeout

from dejahunt.knowledge.common import CircuitBreaker, ProgressCallback, digest
from dejahunt.knowledge.search.arrays import Floats, Indices
from dejahunt.knowledge.search.index.base import VectorSet

if TYPE_CHECKING:
    from chromadb import Collection
    from chromadb.api.client import Client

log = logging.getLogger(__name__)

WRITE_BATCH = 64  # small, since a write holds the GIL
MIN_VECTORS = 5000  # an exact scan of fewer takes less time than a call to Chroma


@dataclass
class _OpenCollection:
    """A Chroma collection, and what it is known to hold."""

    collection: "Collection"
    model: str
    generation: int
    keys: set[str]
    synced_with: VectorSet | None = None


class ChromaFolderIndex:
    """The VectorIndex that runs Chroma inside this process."""

    def __init__(self, folder: Path, *, enabled: bool) -> None:
        self._folder = ChromaFolder(folder)
        self._enabled = enabled
        self._lock = threading.Lock()  # never held for longer than one small write
        self._sync_lock = threading.Lock()
        self._collections: dict[str, _OpenCollection] = {}
        self.generation = 0
        self.breaker = CircuitBreaker(
            "Searching without the index, which is slower",
            f"It is rebuilt by itself if {folder} is writable.",
        )

    @property
    def is_open(self) -> bool:
        return bool(self._collections)

    def sync(self, kind: str, vectors: VectorSet, progress: ProgressCallback) -> None:
        with self._sync_lock:
            if not self._enabled or self.breaker.is_open or self._is_synced(kind, vectors):
                return
            if self.breaker.message:
                self._release_folder()  # without a checksum, so that opening it starts afresh
            with self.breaker.guard():
                self._folder.open()
                opened = self._open_collection(kind, vectors.model)
                if opened:
                    self._write(opened, vectors, f"Indexing {kind}", progress)
                self.breaker.reset()
                return
            self._collections = {}  # reached only after a failure

    def nearest(self, kind: str, vectors: VectorSet, query: Floats, limit: int) -> tuple[Indices, Floats]:
        if len(vectors.keys) < MIN_VECTORS:
            return vectors.nearest(query, limit)
        candidates = self._candidates(kind, vectors, query, limit)
        return vectors.nearest(query, limit, candidates)

    def close(self) -> None:
        self._enabled = False
        with self._sync_lock:
            self._release_folder()

    def _is_synced(self, kind: str, vectors: VectorSet) -> bool:
        opened = self._collections.get(kind)
        return opened is not None and opened.synced_with is vectors and opened.generation == self.generation

    def _release_folder(self) -> None:
        with self._lock, self.breaker.guard():
            self._collections = {}
            self._folder.close(healthy=self.breaker.message is None)

    def _candidates(self, kind: str, vectors: VectorSet, query: Floats, limit: int) -> Indices | None:
        """What Chroma finds, plus the vectors that it does not hold yet. None means scan them all."""
        with self._lock:
            opened = self._collections.get(kind)
            if not opened or opened.model != vectors.model or not opened.keys:
                return None
            is_synced = opened.synced_with is vectors
            if not is_synced and not opened.keys <= vectors.positions.keys():
                return None  # vectors that are gone would take the places of ones that are not
            with self.breaker.guard():
                [keys] = opened.collection.query(query, n_results=limit, include=[])["ids"]
                if not is_synced:
                    keys.extend(vectors.positions.keys() - opened.keys)
                return np.array(sorted(vectors.positions[key] for key in keys), np.intp)
            self._collections = {}  # reached only after a failure
            return None

    def _open_collection(self, kind: str, model: str) -> _OpenCollection | None:
        """Open or create the collection. One from another model or generation is replaced."""
        opened = self._collections.get(kind)
        client = self._folder.client
        if not client:
            return opened
        if opened and opened.model == model and opened.generation == self.generation:
            return opened
        metadata: dict[str, str | int] = {"model": model, "edition": self.generation}  # stored by these names
        with self._lock:
            for existing in client.list_collections():
                if existing.name == kind and existing.metadata != metadata:
                    client.delete_collection(kind)
            collection = client.get_or_create_collection(
                kind,
                configuration={"hnsw": {"space": "cosine"}},
                metadata=metadata,
                embedding_function=None,
            )
            keys = set(collection.get(include=[])["ids"])
            self._collections[kind] = _OpenCollection(collection, model, self.generation, keys)
            return self._collections[kind]

    def _write(
        self, opened: _OpenCollection, vectors: VectorSet, activity: str, progress: ProgressCallback
    ) -> None:
        opened.synced_with = None
        stale = sorted(opened.keys - vectors.positions.keys())
        for start in range(0, len(stale), WRITE_BATCH):
            keys = stale[start : start + WRITE_BATCH]
            with self._lock:
                opened.collection.delete(keys)
                opened.keys.difference_update(keys)
        missing = [key for key in vectors.keys if key not in opened.keys]
        for start in range(0, len(missing), WRITE_BATCH):
            if not self._enabled:
                return  # closing
            keys = missing[start : start + WRITE_BATCH]
            with self._lock:
                opened.collection.add(keys, vectors.select(keys))
                opened.keys.update(keys)
            progress(activity, start + len(keys), len(missing))
        opened.synced_with = vectors


class ChromaFolder:
    """Chroma's files on disk, guarded by a lock file and a checksum.

    A damaged index can crash the process that opens it. So a clean close writes a checksum of the files,
    and a folder that does not match its checksum is emptied, to be filled again from SQL.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._checksum_file = path.with_suffix(".seal")
        self._lock = FileLock(path.with_suffix(".lock"), thread_local=False)
        self.client: Client | None = None

    def open(self) -> None:
        """Set `client`, unless another process holds the folder."""
        if self.client or not self._try_lock():
            return
        if self._path.exists() and not self._matches_checksum():
            log.info("The search index was not closed cleanly, or has changed since. Building it again.")
            self._delete()
        self._checksum_file.unlink(missing_ok=True)

        # Chroma imports jsonschema, which spends seconds on this optional grammar if it can find it.
        with _import_blocked("rfc3987_syntax"):
            from chromadb.api.client import Client
            from chromadb.config import Settings

        self._path.mkdir(mode=0o700, exist_ok=True)
        settings = Settings(
            is_persistent=True,
            persist_directory=str(self._path),
            anonymized_telemetry=False,
            chroma_api_impl="chromadb.api.rust.RustBindingsAPI",  # whatever the environment says
            _env_file=None,  # type: ignore[call-arg]
        )
        self.client = Client(settings=settings)

    def close(self, *, healthy: bool) -> None:
        client, self.client = self.client, None
        try:
            if client:
                client.close()
                if healthy:
                    self._checksum_file.write_text(self._checksum())
        finally:
            self._lock.release(force=True)

    def _try_lock(self) -> bool:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(Timeout):
            self._lock.acquire(blocking=False)
        return self._lock.is_locked

    def _matches_checksum(self) -> bool:
        try:
            return self._checksum_file.read_bytes() == self._checksum().encode()
        except OSError:
            return False

    def _checksum(self) -> str:
        parts = []
        for path in sorted(self._path.rglob("*")):
            if path.is_file():
                with path.open("rb") as file:
                    parts.append(path.name + hashlib.file_digest(file, "sha256").hexdigest())
        return digest(*parts)

    def _delete(self) -> None:
        if self._path.is_dir():
            shutil.rmtree(self._path)
        else:
            self._path.unlink()


@contextmanager
def _import_blocked(module: str) -> Iterator[None]:
    """Make importing a module fail within the block, unless it has been imported already."""
    sys.modules.setdefault(module, None)  # type: ignore[arg-type]
    try:
        yield
    finally:
        if sys.modules[module] is None:
            del sys.modules[module]
