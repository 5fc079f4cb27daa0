"""Ranking techniques for a text."""

from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from dejahunt.knowledge.attack.catalog import Catalog
from dejahunt.knowledge.attack.ids import parent_of
from dejahunt.knowledge.search.arrays import Floats, best_first, cosines, maximum_by, standardised
from dejahunt.knowledge.search.calibration import Scale
from dejahunt.knowledge.search.evidence import Evidence
from dejahunt.knowledge.search.lessons import Lessons
from dejahunt.knowledge.search.matches import TechniqueMatch
from dejahunt.knowledge.search.query import Query
from dejahunt.knowledge.search.topic import is_on_topic

# Every signal is in standard deviations over the parent techniques. These weights make their mean.
CLASSIFIER_WEIGHT = 1.0
NAME_WEIGHT = 1.1
KEYWORD_WEIGHT = 0.7
SAMPLE_WEIGHT = 0.4
HEADLINE_SHARE = 0.33  # an alert's title says more than its boilerplate
# These are added to that mean. They change the order, but never make a weak match strong.
PREVALENCE_WEIGHT = 0.27  # of how many procedure examples ATT&CK has
TACTIC_BONUS = 0.45

STANDS_OUT = 2.8  # a lower mean is a weak match


@dataclass(frozen=True, eq=False)
class Names:
    vectors: Floats  # for each live technique
    scale: Scale


@dataclass(frozen=True, eq=False)
class Reading:
    """What a text suggests."""

    keywords: Floats  # for each live technique
    closeness: Floats | None
    scores: Floats  # for each parent: the weighted mean of its signals
    on_topic: bool


class Mapper:
    """One state of knowledge. When more is learnt, another takes its place."""

    def __init__(self, catalog: Catalog, lessons: Lessons, names: Names | None) -> None:
        self.catalog = catalog
        self.lessons = lessons
        self.names = names
        self.parents = sorted({parent_of(technique.id) for technique in catalog.live})
        self._family = np.searchsorted(self.parents, [parent_of(technique.id) for technique in catalog.live])
        examples = np.array([len(technique.examples) for technique in catalog.live], np.float32)
        self._prevalence = standardised(np.log1p(examples))
        family_examples = np.bincount(self._family, examples).astype(np.float32)
        self._family_prevalence = standardised(np.log1p(family_examples))
        self._evidence = lru_cache(maxsize=128)(lambda position: Evidence(catalog.live[position]))
        self._leaning = lru_cache(maxsize=32)(self._leaning_towards)
        self._last: tuple[Query, Reading] | None = None

    def read(self, query: Query) -> Reading:
        """One answer asks of the same text for techniques, for playbooks and for past incidents."""
        last = self._last
        if last is None or last[0].text != query.text or last[0].vector is not query.vector:
            self._last = last = query, self._read(query)
        return last[1]

    def _read(self, query: Query) -> Reading:
        keywords = self.lessons.keywords.scores(query.behaviour)
        scores, weight = self._by_words(query.behaviour, keywords)
        if (in_headline := self.lessons.keywords.scores(query.headline)).any():
            scores += HEADLINE_SHARE * (self._by_words(query.headline, in_headline)[0] - scores)
        closeness = None
        if self.names and query.vector is not None:
            closeness = self.names.scale(cosines(self.names.vectors, query.vector))
            scores += NAME_WEIGHT * standardised(self._by_parent(closeness))
            weight += NAME_WEIGHT
        on_topic = is_on_topic(query, self.lessons, keywords, closeness)
        return Reading(keywords, closeness, scores / weight, on_topic)

    def rank(self, query: Query, tactic: str | None, limit: int) -> list[TechniqueMatch]:
        reading = self.read(query)
        scores = reading.scores + self._leaning(tactic)
        order = best_first(scores)
        if reading.closeness is None:
            order = order[self._by_parent(reading.keywords)[order] > 0]
        matches, member_scores = [], self._member_scores(reading)
        for parent in order[:limit]:
            members = np.flatnonzero(self._family == parent)
            position = int(members[member_scores[members].argmax()])
            weak = not reading.on_topic or bool(reading.scores[parent] < STANDS_OUT)
            support = partial(self._support, position, query)
            matches.append(TechniqueMatch(self.catalog.live[position], weak, float(scores[parent]), support))
        return matches

    def _leaning_towards(self, tactic: str | None) -> Floats:
        in_tactic = np.array([tactic in technique.tactics for technique in self.catalog.live], np.float32)
        return PREVALENCE_WEIGHT * self._family_prevalence + TACTIC_BONUS * self._by_parent(in_tactic)

    def _support(self, position: int, query: Query) -> tuple[str, str]:
        return self._evidence(position).best(query.behaviour)

    def _by_words(self, terms: list[str], keywords: Floats) -> tuple[Floats, float]:
        """The weighted sum of the signals that need no embedder, and the sum of their weights."""
        scores = KEYWORD_WEIGHT * standardised(self._by_parent(keywords))
        classifier = self.lessons.classifier
        if not classifier or not keywords.any():
            return scores, KEYWORD_WEIGHT
        scores += CLASSIFIER_WEIGHT * standardised(classifier.margins(terms))
        scores += SAMPLE_WEIGHT * standardised(classifier.nearest_samples(terms))
        return scores, KEYWORD_WEIGHT + CLASSIFIER_WEIGHT + SAMPLE_WEIGHT

    def _member_scores(self, reading: Reading) -> Floats:
        """For choosing among the sub-techniques of one parent."""
        scores = standardised(reading.keywords) + self._prevalence
        if reading.closeness is not None:
            scores += standardised(reading.closeness)
        return scores

    def _by_parent(self, scores: Floats) -> Floats:
        return maximum_by(self._family, scores, len(self.parents))
