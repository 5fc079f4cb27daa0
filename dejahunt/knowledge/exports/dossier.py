"""A case with all that is needed to describe it, and the facts that the formats share."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from dejahunt.knowledge.attack.catalog import Catalog, Technique
from dejahunt.knowledge.attack.ids import parent_of
from dejahunt.knowledge.cases.model import Action, Case, Entry
from dejahunt.knowledge.indicators.model import Indicator, Kind
from dejahunt.knowledge.lazy import cached_property
from dejahunt.knowledge.scenarios.model import Scenario
from dejahunt.knowledge.visibility import Viewer


@dataclass(frozen=True)
class Behaviour:
    """One of the case's techniques, as the ATT&CK in use knows it."""

    id: str
    recorded_as: str
    technique: Technique | None  # None if this release has no such ID
    added: Entry

    @property
    def tactics(self) -> tuple[str, ...]:
        return self.technique.tactics if self.technique else ()


@dataclass(frozen=True)
class Dossier:
    case: Case
    scenario: Scenario
    catalog: Catalog
    viewer: Viewer
    name: Callable[[str], str]  # what to call a person, given their ID

    @property
    def opened_at(self) -> datetime:
        return (self.case.standing or self.case.timeline)[0].at

    @property
    def changed_at(self) -> datetime:
        return self.case.timeline[-1].at

    @property
    def outcome(self) -> str:
        return self.case.verdict.label if self.case.verdict else "open"

    @property
    def attack_release(self) -> str:
        return f"ATT&CK {self.catalog.version or 'for Enterprise'}"

    @cached_property
    def indicators(self) -> dict[Indicator, Entry]:
        """Kind by kind, each with the entry that added it."""
        kinds = list(Kind)
        ordered = sorted(self.case.indicators, key=lambda indicator: kinds.index(indicator.kind))
        return {indicator: self._turns[indicator] for indicator in ordered}

    @cached_property
    def dropped(self) -> dict[Indicator | str, Entry]:
        """Indicators and technique IDs, each with the entry that dropped it."""
        return {item: self._turns[item] for item in self.case.dropped}

    @cached_property
    def behaviours(self) -> list[Behaviour]:
        """Two recorded IDs that ATT&CK has since merged count once."""
        found: dict[str, Behaviour] = {}
        for recorded in self.case.techniques:
            resolved = self.catalog.resolve(recorded)
            technique = resolved.technique if resolved else None
            current = technique.id if technique else recorded
            found.setdefault(current, Behaviour(current, recorded, technique, self._turns[recorded]))
        return list(found.values())

    def full_name(self, behaviour: Behaviour) -> str:
        """A sub-technique's own name, such as Domain Accounts, says little without its parent's."""
        if behaviour.technique is None:
            return f"Not in {self.attack_release}"
        parent = self.catalog.techniques.get(parent_of(behaviour.id), behaviour.technique)
        own = behaviour.technique.name
        return own if parent is behaviour.technique else f"{parent.name}: {own}"

    @cached_property
    def _turns(self) -> dict[Indicator | str, Entry]:
        """The entry that gave each item its present standing. Adding it again takes nobody's credit."""
        turns: dict[Indicator | str, Entry] = {}
        for entry in self.case.entries(Action.OPEN, Action.ADD, Action.DROP):
            for item in entry.evidence:
                if item not in turns or (turns[item].action is Action.DROP) != (entry.action is Action.DROP):
                    turns[item] = entry
        return turns
