"""A data folder with search on top, put together as the product does it."""

import os
from dataclasses import dataclass
from pathlib import Path

from dejahunt.knowledge.attack.source import AttackSource
from dejahunt.knowledge.documents.importer import import_playbooks
from dejahunt.knowledge.documents.library import Library, Shelf
from dejahunt.knowledge.progress import unreported
from dejahunt.knowledge.search.models import HostedModel, LocalModel
from dejahunt.knowledge.search.search import Search
from dejahunt.knowledge.sigma.source import SigmaSource
from dejahunt.knowledge.store.database import Database
from dejahunt.knowledge.visibility import TEAM

MINILM = LocalModel()


@dataclass(frozen=True)
class ReferenceData:
    folder: Path

    @classmethod
    def find(cls) -> "ReferenceData":
        folder = Path(
            os.environ.get("DEJAHUNT_REFERENCE_DATA", Path(__file__).parents[2] / "shared" / "data")
        )
        if not (folder / "retrieval").is_dir():
            raise SystemExit("The reference data is missing. Set DEJAHUNT_REFERENCE_DATA to its folder.")
        return cls(folder)

    @property
    def bundle(self) -> Path:
        return self.folder / "attack" / "enterprise-attack-18.1.json.gz"

    @property
    def rules(self) -> Path:
        return self.folder / "hunting" / "sigma-rules.zip"

    @property
    def playbooks(self) -> Path:
        return self.folder / "retrieval" / "playbooks"


class Installation:
    def __init__(
        self,
        home: Path,
        *,
        bundle: Path | None = None,
        rules: Path | None = None,
        model: LocalModel | HostedModel | None = MINILM,
        hold_index: bool = True,
    ) -> None:
        home.mkdir(exist_ok=True)
        self.folder = home / "cache" / "search"
        self.database = Database(home / "dejahunt.db")
        self.attack = AttackSource(bundle, home / "cache" / "attack")
        self.library = Library(self.database, search_built_in=True)
        sigma = SigmaSource(rules, home / "cache" / "sigma")
        self.search = Search(
            self.database, self.attack, sigma, self.library, model, self.folder, hold_index=hold_index
        )

    @property
    def shelf(self) -> Shelf:
        return self.library.shelf(TEAM)

    def import_playbooks(self, folder: Path) -> None:
        import_playbooks(self.database, folder, unreported)

    def prepare(self) -> "Installation":
        self.search.load(unreported)
        self.search.index(unreported)
        return self

    def close(self) -> None:
        self.search.close()
        self.database.close()
