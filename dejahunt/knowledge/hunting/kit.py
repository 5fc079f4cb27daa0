"""What hunts share. Each part is imported when first used, so that other verbs do not pay for it."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from dejahunt.knowledge.attack.source import AttackSource
from dejahunt.knowledge.hunting.platforms import Platform
from dejahunt.knowledge.lazy import cached_property
from dejahunt.knowledge.sigma.source import SigmaSource
from dejahunt.knowledge.store.database import Database

if TYPE_CHECKING:
    from dejahunt.knowledge.hunting.concepts.catalogue import Concepts
    from dejahunt.knowledge.hunting.examples.context import ContextReader
    from dejahunt.knowledge.hunting.rules.book import RuleBook


@dataclass(frozen=True)
class HuntingKit:
    database: Database
    attack: AttackSource
    sigma: SigmaSource
    concepts_folder: Path  # the team's own
    platform: Platform  # unless another is asked for

    @cached_property
    def concepts(self) -> "Concepts":
        from dejahunt.knowledge.hunting.concepts.catalogue import Concepts

        return Concepts(self.concepts_folder, self.attack)

    @cached_property
    def rules(self) -> "RuleBook":
        from dejahunt.knowledge.hunting.rules.book import RuleBook

        return RuleBook(self.database, self.sigma, self.attack, self.platform)

    @cached_property
    def examples(self) -> "ContextReader":
        from dejahunt.knowledge.hunting.examples.context import ContextReader

        return ContextReader()
