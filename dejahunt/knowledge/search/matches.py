"""What a search finds."""

from collections.abc import Callable
from dataclasses import dataclass, field

from dejahunt.knowledge.attack.catalog import Technique
from dejahunt.knowledge.documents.model import Document, Passage, Section
from dejahunt.knowledge.lazy import cached_property


@dataclass(frozen=True)
class TechniqueMatch:
    technique: Technique
    weak: bool
    score: float  # how far it stands out from other techniques, which can be compared between texts
    # The passage of ATT&CK that supports the match, and whether that is a "description", a "procedure
    # example" or an "analytic". Finding it is slow, and few replies show it.
    support: Callable[[], tuple[str, str]] = field(compare=False)


@dataclass(frozen=True)
class PlaybookMatch:
    document: Document
    weak: bool
    find_section: Callable[[], Section | None] = field(default=lambda: None, compare=False)

    @cached_property
    def passage(self) -> Passage:
        """The playbook at its best section, which is sought only for those that are shown."""
        return Passage(self.document, self.find_section())


@dataclass(frozen=True)
class MappedPassage:
    text: str
    matches: list[TechniqueMatch]
