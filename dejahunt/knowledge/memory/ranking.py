"""How well one record answers "have we seen this?", and why."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from dejahunt.knowledge.attack.ids import parent_of
from dejahunt.knowledge.indicators.model import Indicator, Kind
from dejahunt.knowledge.lazy import cached_property
from dejahunt.knowledge.memory.model import Record, indicator_key, name_word, technique_key
from dejahunt.knowledge.memory.question import Question

# Text and techniques together score about 2 at most. An indicator in one record scores 12, in 4 records 1.5,
# in 10 records 0.4: so a rare one comes first, and a resolver that is in every case counts for little.
INDICATOR_WEIGHT = 12.0
INDICATOR_DECAY = 1.5
COMMON = 10
SAME_SITE_WEIGHT = 0.3
NAMED_TECHNIQUE_WEIGHT = 0.5
LIKELY_TECHNIQUE_WEIGHT = 0.1
WORDS_WEIGHT = 0.35
MOST_WORDS = 0.66
CORROBORATED = 0.8  # how near a text must come when it also points to the record's technique


@dataclass(frozen=True)
class Frequencies:
    """Among the records that the viewer may see, restricted ones aside."""

    holders: Mapping[str, int]
    total: int

    def rarity(self, key: str) -> float:
        count = self.holders.get(key, 0)
        return math.log(1 + (max(self.total, count) - count + 1) / (count + 1))

    def count(self, indicator: Indicator) -> int:
        keys = (indicator_key(indicator), name_word(indicator) or "")
        return max(1, *(self.holders.get(key, 0) for key in keys))


@dataclass(frozen=True, eq=False)
class Match:
    question: Question
    record: Record
    frequencies: Frequencies
    cosine: float | None  # None without a model
    unrelated: float | None  # the cosine that means nothing yet

    @property
    def exists(self) -> bool:
        return bool(
            self.indicators or self.techniques or self.likely_techniques or self._coverage or self.cosine
        )

    @cached_property
    def score(self) -> float:
        indicators = sum(map(self._weight, self.indicators))
        named = sum(1 if name in self.question.techniques else 0.6 for name in self.techniques)
        named /= max(len(self.question.techniques), 1) * (2 if self.record.inferred else 1)
        likely = bool(self.likely_techniques) + self._has_likeliest_technique
        text = WORDS_WEIGHT * self._coverage + (self.cosine or 0)
        return indicators + NAMED_TECHNIQUE_WEIGHT * named + LIKELY_TECHNIQUE_WEIGHT * likely + text

    @cached_property
    def weak(self) -> bool:
        rare = any(count < COMMON and item not in self._same_sites for item, count in self.indicators.items())
        telling = rare or (self.indicators and not self.question.words)
        return not (telling or (self.techniques and not self.record.doubtful) or self.similar_text)

    @cached_property
    def indicators(self) -> dict[Indicator, int]:
        """Those that it shares, the rarest first, and in how many records each is."""
        shared = self._same_things | self._same_names | self._same_sites
        counts = {item: self.frequencies.count(item) for item in shared}
        return dict(sorted(counts.items(), key=lambda pair: (pair[1], pair[0])))

    @cached_property
    def techniques(self) -> list[str]:
        return self._shared_techniques(self.question.techniques)

    @cached_property
    def likely_techniques(self) -> list[str]:
        shared = self._shared_techniques(self.question.likely_techniques)
        return [name for name in shared if name not in self.techniques]

    @cached_property
    def similar_text(self) -> bool:
        if names := self.question.only_names:  # WS-9999 is not like WS-0142 in any way that matters
            return any(name in self.record.keys for name in names)
        leniency = CORROBORATED if self._has_likeliest_technique else 1
        near = (
            self.cosine is not None and self.unrelated is not None and self.cosine > self.unrelated * leniency
        )
        return near or self._coverage >= MOST_WORDS

    def _weight(self, indicator: Indicator) -> float:
        weight = INDICATOR_WEIGHT / math.pow(self.indicators[indicator], INDICATOR_DECAY)
        if indicator in self._same_sites:
            return min(weight, SAME_SITE_WEIGHT)
        return weight if indicator in self.question.indicators else weight / 2

    @cached_property
    def _same_things(self) -> set[Indicator]:
        """A domain matches a URL or an address at it. Two addresses at one mail provider do not match."""
        if not self.question.indicators:
            return set()
        asked, held = set(self.question.indicators), set(self.record.indicators)
        partial = (asked & _within(held)) | (_within(asked) & held)
        return (asked & held) | (partial - (_within(asked & held) - asked))

    @cached_property
    def _same_names(self) -> set[Indicator]:
        """Hosts and users that one side wrote with no label, unless they could be ordinary words."""
        question = self.question
        asked = {item for item in question.indicators if name_word(item) in self.record.keys}
        held = {item for item in self.record.indicators if name_word(item) in question.words}
        brief = len(question.words) + len(question.indicators) == 1
        return {item for item in asked | held if brief or not item.value.isalpha()}

    @cached_property
    def _same_sites(self) -> set[Indicator]:
        """The hosts of two different URLs, which may be an attacker's or just a popular service's."""
        if not self.question.indicators:
            return set()
        asked, held = (set(side.indicators) for side in (self.question, self.record))
        sites = _within(asked - held, Kind.URL) & _within(held, Kind.URL)
        return sites - self._same_things - _within(asked & held)

    @cached_property
    def _has_likeliest_technique(self) -> bool:
        return bool(self._shared_techniques(self.question.likely_techniques[:1]))

    def _shared_techniques(self, asked: tuple[str, ...]) -> list[str]:
        """Each technique, or else the parent under which both have one."""
        keys = self.record.keys
        nearest = (name if technique_key(name) in keys else parent_of(name) for name in asked)
        return [name for name in dict.fromkeys(nearest) if technique_key(name) in keys]

    @cached_property
    def _coverage(self) -> float:
        """The share of the question's words that the record has, rare words counting for more."""
        weights = {word: self.frequencies.rarity(word) for word in self.question.words}
        held = sum(weight for word, weight in weights.items() if word in self.record.keys)
        return held / sum(weights.values()) if held else 0


def _within(indicators: set[Indicator], kind: Kind | None = None) -> set[Indicator]:
    return {inner for indicator in indicators if kind in (None, indicator.kind) for inner in indicator.within}
