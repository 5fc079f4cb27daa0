"""Searching the team's memory."""

import threading
from collections import Counter
from dataclasses import dataclass, replace
from itertools import chain
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from dejahunt.knowledge.attack.ids import technique_ids, without_technique_ids
from dejahunt.knowledge.attack.source import AttackSource
from dejahunt.knowledge.cases.model import Case, Verdict
from dejahunt.knowledge.incidents.samples import sample_incidents
from dejahunt.knowledge.indicators.extract import extract_indicators, without_indicators
from dejahunt.knowledge.indicators.model import Indicator
from dejahunt.knowledge.lazy import cached_property
from dejahunt.knowledge.memory.model import Record, case_record, incident_record
from dejahunt.knowledge.memory.question import Question
from dejahunt.knowledge.memory.ranking import Frequencies, Match
from dejahunt.knowledge.memory.records import Records, Tally
from dejahunt.knowledge.search.search import Search
from dejahunt.knowledge.search.words import terms
from dejahunt.knowledge.store.database import Database
from dejahunt.knowledge.visibility import Reach, Viewer

if TYPE_CHECKING:
    from dejahunt.knowledge.memory.meaning import Meaning

HOLDERS = 500  # a key in more records than this is common, and how common no longer matters
CANDIDATES = 12  # by words and techniques
WITNESSES = 60  # by indicators, whose verdicts are counted
MAX_INDICATORS = 500
PORTALS = frozenset(
    {"portal.azure.com", "portal.azure.us", "security.microsoft.com", "security.microsoft.us"}
)


@dataclass(frozen=True)
class Recollection:
    matches: list[Match]  # the best first
    searched: Tally
    from_samples: bool


class Memory:
    def __init__(
        self,
        database: Database,
        records: Records,
        attack: AttackSource,
        search: Search,
        link_hosts: frozenset[str],
    ) -> None:
        self.records = records
        self._database = database
        self._attack = attack
        self._search = search
        self._link_hosts = PORTALS | link_hosts
        self._meaning: Meaning | None = None
        self._starting = threading.Lock()

    @property
    def meaning(self) -> "Meaning":
        """Made when it is first needed, as it loads the numerical libraries."""
        from dejahunt.knowledge.memory.meaning import Meaning

        with self._starting:
            engine = self._search.engine
            self._meaning = self._meaning or Meaning(engine, self._database, self.records, self.samples)
            return self._meaning

    @cached_property
    def samples(self) -> list[Record]:
        return [incident_record(incident) for incident in sample_incidents()]

    def named(self, name: str, viewer: Viewer) -> list[Record]:
        found = self.records.named(name, viewer)
        if found or not name.lower().startswith("sample-"):
            return found
        return [sample for sample in self.samples if sample.id.casefold() == name.casefold()]

    def may_link(self, url: str) -> bool:
        """An export can hold any URL, so only those of the team's own tools are shown as links."""
        if not url.startswith("https://") or not url.isascii() or any(mark in url for mark in "\\ \t\n"):
            return False
        try:
            return urlsplit(url).netloc.lower() in self._link_hosts
        except ValueError:
            return False

    def evidence_in(self, text: str) -> list[Indicator]:
        """Nearly every alert links to its own console, which is no indicator."""
        return [indicator for indicator in extract_indicators(text) if not self.may_link(indicator.value)]

    def question(self, text: str, case: Case | None) -> Question:
        """The case, if one is given, adds its evidence, and its words when the text has none."""
        record = case_record(case) if case else None
        indicators, techniques = self.evidence_in(text), technique_ids(text)
        if case and record:
            indicators += [indicator for indicator in record.indicators if not self.may_link(indicator.value)]
            techniques += record.techniques
            text = text if terms(_prose(text)) else "\n".join([case.title or "", *case.notes])
        prose = _prose(text)
        likely = self._search.techniques(prose) if terms(prose) else []
        return Question(
            text=prose,
            indicators=tuple(dict.fromkeys(indicators))[:MAX_INDICATORS],
            techniques=tuple(self._attack.catalog().current_ids(techniques)),
            likely_techniques=tuple(match.technique.id for match in likely if not match.weak),
            own_incident=case.incident[0] if case and case.incident else None,
        )

    def recall(self, question: Question, viewer: Viewer, *, besides: str | None = None) -> Recollection:
        """`besides` is the case that is asking, which is no precedent for itself."""
        with self._database.read():
            own = self.records.stored(besides) if besides else None
            at_home = [record for record in self.records.at_home(viewer) if record.id != besides]
            shared = self.records.shared_tally().without(own) if viewer.may_recall(Reach.TEAM) else Tally()
        searched = shared.including(at_home)
        if not searched.total:
            holders = Counter(key for sample in self.samples for key in sample.keys)
            matches = self._rank(question, self.samples, Frequencies(holders, len(self.samples)))
            return Recollection(matches, searched, from_samples=True)
        found, holders = (
            self._shared_candidates(question, viewer, shared, own) if shared.total else ([], Counter())
        )
        found = [record for record in found if record.id != question.own_incident]
        matches = self._rank(question, [*at_home, *found], Frequencies(holders, shared.total))
        return Recollection(matches, searched, from_samples=False)

    def _shared_candidates(
        self, question: Question, viewer: Viewer, shared: Tally, own: Record | None
    ) -> tuple[list[Record], Counter[str]]:
        """The records that hold the question's rarest keys, and those nearest in meaning."""
        holding = self.records.holding(question.keys, HOLDERS)
        holders = Counter({key: len(numbers) for key, numbers in holding.items()})
        holders.subtract(own.keys & holding.keys() if own and own.is_shared else ())
        frequencies = Frequencies(holders, shared.total)
        promising = _most_promising(holding, frequencies, question.indicator_keys)
        witnesses = {number for key in question.indicator_keys for number in holding[key]}
        numbers = {
            *promising[:CANDIDATES],
            *(number for number in promising[:WITNESSES] if number in witnesses),
        }
        # Every indicator gets a witness, so that "no match" is never said of one that was crowded out.
        numbers.update(number for key in question.indicator_keys for number in holding[key][:2])
        numbers.update(self.meaning.nearest(question.text) if question.words else ())
        found = self.records.numbered(numbers, viewer)
        return [record for record in found if own is None or record.id != own.id], holders

    def _rank(self, question: Question, candidates: list[Record], frequencies: Frequencies) -> list[Match]:
        catalog = self._attack.catalog()
        cosines = (
            self.meaning.cosines(question.text, candidates) if question.words else [None] * len(candidates)
        )
        matches = []
        for record, cosine in zip(candidates, cosines, strict=True):
            current = tuple(catalog.current_ids(record.techniques))
            record = record if current == record.techniques else replace(record, techniques=current)
            matches.append(Match(question, record, frequencies, cosine, self.meaning.unrelated))
        return sorted((match for match in matches if match.exists), key=_best_first)


def _most_promising(holding: dict[str, list[int]], frequencies: Frequencies, exact: list[str]) -> list[int]:
    """By the rarity of the keys that each record has, and among equals the newest first."""
    import numpy as np

    weights = [frequencies.rarity(key) * (10 if key in exact else 1) for key in holding]
    numbers, positions = np.unique(np.fromiter(chain(*holding.values()), np.int64), return_inverse=True)
    promise = np.bincount(positions, np.repeat(weights, [*map(len, holding.values())]))
    best: list[int] = numbers[np.lexsort((-numbers, -promise))[:WITNESSES]].tolist()
    return best


def _prose(text: str) -> str:
    return without_technique_ids(without_indicators(text)).strip()


def _best_first(match: Match) -> tuple[bool, float, bool, float, str]:
    """Among equals, a duplicate has the least to tell, and the newest the most."""
    record = match.record
    age = -record.created.timestamp() if record.created else 0
    return match.weak, -round(match.score, 3), record.verdict is Verdict.DUPLICATE, age, record.id
