"""One release of ATT&CK, held in memory and looked up by identifier."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from dejahunt.knowledge.attack.ids import RENUMBERED_IN_19, parent_of, technique_ids
from dejahunt.knowledge.errors import Caveat
from dejahunt.knowledge.lazy import cached_property
from dejahunt.knowledge.text import slug


@dataclass(frozen=True)
class Tactic:
    id: str
    name: str
    shortname: str
    description: str


@dataclass(frozen=True)
class Mitigation:
    id: str
    name: str
    description: str


@dataclass(frozen=True)
class Analytic:
    id: str
    platforms: tuple[str, ...]
    description: str
    log_sources: tuple[str, ...]


@dataclass(frozen=True)
class Technique:
    id: str
    name: str
    description: str
    tactics: tuple[str, ...]
    platforms: tuple[str, ...]
    retired: bool
    analytics: tuple[Analytic, ...]
    mitigations: tuple[Mitigation, ...]  # described as they apply to this technique
    examples: tuple[str, ...]

    @property
    def label(self) -> str:
        return f"{self.id} - {self.name}"

    @property
    def url(self) -> str:
        return f"https://attack.mitre.org/techniques/{self.id.replace('.', '/')}/"


@dataclass(frozen=True)
class Resolved:
    """A technique, with a word of explanation if it is not the one that was asked for."""

    technique: Technique
    caveat: Caveat | None = None


@dataclass(frozen=True)
class Catalog:
    version: str | None
    abridged: bool
    fingerprint: str
    tactics: tuple[Tactic, ...]  # in the order of the matrix
    techniques: dict[str, Technique]
    mitigations: dict[str, Mitigation]
    revoked_by: dict[str, str]

    @cached_property
    def live(self) -> list[Technique]:
        return [technique for technique in self.techniques.values() if not technique.retired]

    def resolve(self, reference: str) -> Resolved | None:
        """Look up an ID in any spelling, an ATT&CK URL or a name."""
        ids = technique_ids(reference)
        if not ids:
            return next((Resolved(technique) for technique in self.named(reference)), None)
        if re.search(r"T\d{4}[./]\d(\d|\d{3,})?\b", reference, re.IGNORECASE):
            return None  # a mistyped sub-technique must not pass for its parent
        return self._resolve_id(ids[0]) if len(ids) == 1 else None

    def current_ids(self, ids: Iterable[str]) -> list[str]:
        """What these IDs are called in this release. Unknown ones are left out."""
        resolved = filter(None, map(self._resolve_id, ids))
        return list(dict.fromkeys(found.technique.id for found in resolved))

    def named(self, name: str) -> list[Technique]:
        """Techniques of that name, the most used first: ATT&CK has several called Cloud Accounts."""
        return self._by_name.get(slug(name), [])

    def children(self, technique: Technique) -> list[Technique]:
        return [
            other for other in self.live if other is not technique and parent_of(other.id) == technique.id
        ]

    def tactic(self, reference: str) -> Tactic | None:
        wanted = slug(reference.rstrip("/").rpartition("/tactics/")[2])
        return next((t for t in self.tactics if wanted in (t.id.lower(), t.shortname, slug(t.name))), None)

    def most_used(self, tactic: Tactic) -> list[Technique]:
        members = (technique for technique in self.live if tactic.shortname in technique.tactics)
        return sorted(members, key=lambda technique: -len(technique.examples))

    def _resolve_id(self, asked: str) -> Resolved | None:
        if asked not in self.techniques:
            older = next((old for old in RENUMBERED_IN_19.get(asked, ()) if old in self.techniques), None)
            if older is None:
                return None
            technique = self.techniques[self._final_successor(older)]
            message = f"{asked} is from a newer ATT&CK than the one in use, where it is {technique.label}."
            return Resolved(technique, Caveat("revoked_id", message))
        technique = self.techniques[self._final_successor(asked)]
        if technique.id != asked:
            return Resolved(
                technique, Caveat("revoked_id", f"{asked} was revoked; it is now {technique.label}.")
            )
        if technique.retired:
            return Resolved(technique, Caveat("deprecated_id", f"ATT&CK has retired {technique.label}."))
        return Resolved(technique)

    def _final_successor(self, technique_id: str) -> str:
        visited = {technique_id}
        while (successor := self.revoked_by.get(technique_id)) and successor not in visited:
            visited.add(technique_id := successor)
        return technique_id

    @cached_property
    def _by_name(self) -> dict[str, list[Technique]]:
        index = defaultdict(list)
        for technique in sorted(self.live, key=lambda technique: -len(technique.examples)):
            index[slug(technique.name)].append(technique)
            parent = self.techniques.get(parent_of(technique.id))
            if parent and parent is not technique:
                index[slug(f"{parent.name}: {technique.name}")].append(technique)
        return dict(index)
