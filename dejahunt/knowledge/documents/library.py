"""The playbooks that a viewer may read."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath

from pydantic import TypeAdapter
from sqlalchemy import select

from dejahunt.knowledge.documents.markdown import parse_markdown
from dejahunt.knowledge.documents.model import Document, Passage
from dejahunt.knowledge.files import CONTENT
from dejahunt.knowledge.lazy import cached_property
from dejahunt.knowledge.store.database import Database
from dejahunt.knowledge.store.tables import documents
from dejahunt.knowledge.text import slug
from dejahunt.knowledge.visibility import Viewer


@dataclass(frozen=True, eq=False)
class Shelf:
    """What one audience may read at one moment. It holds no trace of anything else."""

    team: tuple[Document, ...]
    built_in: tuple[Document, ...]
    search_built_in: bool

    @cached_property
    def searchable(self) -> list[Document]:
        """A team's playbook takes the place of a built-in one with the same ID."""
        taken = {document.id for document in self.team}
        built_in = [
            document for document in self.built_in if self.search_built_in and document.id not in taken
        ]
        return [*self.team, *built_in]

    def find(self, reference: str) -> Passage | None:
        """Look up `path`, `path#section`, a file's name with or without its ending, or a title."""
        name, _, anchor = reference.rpartition("#")
        if whole := self.named(reference):
            return Passage(whole[0])
        found = ((document, document.section(anchor)) for document in self.named(name))
        return next((Passage(document, section) for document, section in found if section), None)

    def named(self, name: str) -> list[Document]:
        """The documents that the name can mean, the likeliest first."""
        path = name.strip().replace("\\", "/").removeprefix("./").casefold()
        everything = (*self.team, *self.built_in)
        exact = [document for document in everything if document.id.casefold() == path]
        loose = [document for document in everything if path and _answers_to(document, path)]
        return exact or loose


def _answers_to(document: Document, path: str) -> bool:
    file = PurePosixPath("/", document.id.casefold())
    by_path = any(str(form).endswith(f"/{path}") for form in (file, file.with_suffix("")))
    return by_path or ("#" not in path and slug(document.title) == slug(path))


class Library:
    def __init__(self, database: Database, *, search_built_in: bool) -> None:
        self._database = database
        self._search_built_in = search_built_in
        self._lock = threading.Lock()
        self._revision = -1
        self._shelves: dict[bool, Shelf] = {}

    def shelf(self, viewer: Viewer) -> Shelf:
        """The same object is returned until an import changes something, so it can serve as a cache key."""
        revision = self._database.revision(documents.name)
        with self._lock:
            if revision != self._revision:
                self._revision, self._shelves = revision, {}
            if viewer.external not in self._shelves:
                visible = tuple(document for document in self._stored() if viewer.may_see(document.reach))
                self._shelves[viewer.external] = Shelf(visible, _built_in(), self._search_built_in)
            return self._shelves[viewer.external]

    def _stored(self) -> Iterable[Document]:
        with self._database.read() as connection:
            parsed = connection.scalars(select(documents.c.parsed).order_by(documents.c.id)).all()
        return map(TypeAdapter(Document).validate_python, parsed)


@cache
def _built_in() -> tuple[Document, ...]:
    files = sorted((CONTENT / "playbooks").glob("*.md"))
    return tuple(parse_markdown(file.name, file.read_text("utf-8"), built_in=True) for file in files)
