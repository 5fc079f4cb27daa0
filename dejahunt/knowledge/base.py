"""Everything that a handler may consult."""

from dataclasses import dataclass

from dejahunt.knowledge.assistant.kit import Assistant
from dejahunt.knowledge.attack.source import AttackSource
from dejahunt.knowledge.cases.names import Names
from dejahunt.knowledge.cases.offers import Offers
from dejahunt.knowledge.cases.store import Cases
from dejahunt.knowledge.documents.library import Library
from dejahunt.knowledge.drills.store import Drills
from dejahunt.knowledge.hunting.kit import HuntingKit
from dejahunt.knowledge.manpages import ManPages
from dejahunt.knowledge.memory.recall import Memory
from dejahunt.knowledge.progress import Progress
from dejahunt.knowledge.scenarios.library import Scenarios
from dejahunt.knowledge.search.search import Search
from dejahunt.knowledge.sentinel.workspace import Sentinel
from dejahunt.knowledge.sigma.source import SigmaSource
from dejahunt.knowledge.store.database import Database

IMPORTING = "import"  # the lock that an import of incidents holds


@dataclass(frozen=True)
class KnowledgeBase:
    database: Database
    attack: AttackSource
    sigma: SigmaSource
    library: Library
    man_pages: ManPages
    scenarios: Scenarios
    cases: Cases
    drills: Drills
    search: Search
    memory: Memory
    offers: Offers
    names: Names
    hunting: HuntingKit
    sentinel: Sentinel
    assistant: Assistant | None

    def prepare(self, progress: Progress) -> None:
        """Bring every index up to date. Cheap when nothing has changed."""
        self.load(progress)
        if not self.database.is_held(IMPORTING):  # Chroma's writes hold the GIL, and can wait until it ends
            self.search.index(progress)
            self.memory.meaning.index(progress)

    def load(self, progress: Progress) -> None:
        """Enough for whole answers, which an exact scan gives without Chroma."""
        self.search.load(progress)
        self.memory.meaning.prepare(progress)

    def close(self) -> None:
        self.search.close()
        self.database.close()
