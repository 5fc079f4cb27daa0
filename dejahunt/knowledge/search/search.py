"""Finding techniques and playbooks by what a text says."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING

from dejahunt.knowledge.attack.source import AttackSource
from dejahunt.knowledge.documents.library import Library, Shelf
from dejahunt.knowledge.errors import Caveat
from dejahunt.knowledge.progress import Progress
from dejahunt.knowledge.search.matches import MappedPassage, PlaybookMatch, TechniqueMatch
from dejahunt.knowledge.search.models import HostedModel, LocalModel
from dejahunt.knowledge.sigma.source import SigmaSource
from dejahunt.knowledge.store.database import Database

if TYPE_CHECKING:
    from dejahunt.knowledge.search.arrays import Floats
    from dejahunt.knowledge.search.engine import Engine

_LEARNING = "Search is still learning, so these matches are rougher than usual. Ask again in a minute."
_TURNED_OFF = (
    "Searching by keywords only, as DEJAHUNT_EMBEDDINGS is none. Set it to local to search by meaning too."
)


class Search:
    """Safe to share between threads. Nothing heavy is imported until something is prepared or searched."""

    def __init__(
        self,
        database: Database,
        attack: AttackSource,
        sigma: SigmaSource,
        library: Library,
        model: LocalModel | HostedModel | None,
        folder: Path,
        *,
        hold_index: bool,
        chroma_url: str = "",
    ) -> None:
        self._arguments = (database, attack, sigma, library, model, folder, hold_index, chroma_url)
        self._model = model
        self._engine: Engine | None = None
        self._starting = threading.Lock()
        self._preparing = threading.Lock()

    @property
    def engine(self) -> "Engine":
        from dejahunt.knowledge.search.engine import Engine

        with self._starting:
            self._engine = self._engine or Engine(*self._arguments)
            return self._engine

    def load(self, progress: Progress) -> None:
        """Learn and embed whatever has changed. What fails becomes a caveat, and is retried later."""
        with self._preparing:
            self.engine.prepare(progress)

    def index(self, progress: Progress) -> None:
        """Put what `load` has embedded into Chroma."""
        self.engine.index_playbooks(progress)

    def techniques(
        self, text: str, *, vector: "Floats | None" = None, tactic: str | None = None, limit: int = 3
    ) -> list[TechniqueMatch]:
        """From different parents, each at its best sub-technique. A tactic's shortname breaks near-ties.

        `vector` saves embedding the text again. It must have come from `engine.embeddings`.
        """
        return self.engine.techniques(text, tactic, limit, vector)

    def map(self, text: str, *, tactic: str | None = None) -> list[MappedPassage]:
        """One entry for a short text, and one for each passage of a long one."""
        return self.engine.map(text, tactic)

    def playbooks(self, text: str, shelf: Shelf, *, limit: int = 3) -> list[PlaybookMatch]:
        return self.engine.playbooks(text, shelf, limit)

    def caveats(self) -> tuple[Caveat, ...]:
        messages = self._engine.problems() if self._engine else []
        if not messages and not (self._engine and self._engine.is_ready):
            messages.append(_LEARNING)
        if self._model is None:
            messages.append(_TURNED_OFF)
        return tuple(Caveat("degraded", message) for message in messages)

    def describe(self) -> str:
        embedder = self._engine.embeddings.embedder if self._engine else None
        if not embedder:
            return "Search by keywords only"
        way = "indexed in Chroma" if self.engine.index.is_open else "scanned exactly"
        return f"Search by keywords and {embedder.label} (vectors {way})"

    def close(self) -> None:
        """Does not wait for learning or embedding in another thread."""
        if self._engine:
            self._engine.index.close()
