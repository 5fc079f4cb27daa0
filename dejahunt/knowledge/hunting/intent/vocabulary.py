"""The phrases that name something to hunt, and the ordinary words that name nothing."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import copy
from itertools import accumulate

from dejahunt.knowledge.attack import AttackCatalog
from dejahunt.knowledge.hunting.concepts import HuntConcept
from dejahunt.knowledge.hunting.intent.model import HuntValue, ValueType
from dejahunt.knowledge.queries import EventField, LogProduct, MatchOp, matches_in
from dejahunt.knowledge.search import terms

MAX_PHRASE_WORDS = 8
_FILLER = """
    across activity address alert anything anywhere around behavior behaviour being called check command
    connect connection contain detect environment event everything everywhere evidence execute execution find
    fleet give hunt indicator inside involve ioc launch like line log look malicious match named need network
    onto possible query ran related run running search see seen show sign someone something spawn start
    suspicious talk thanks time towards trace traffic usage use used using via want within write"""
_CLOUD_FILLER = "action api audit call did done happened made trail"
_OUTBOUND_TACTICS = {"command-and-control", "exfiltration"}
# These words are too ordinary to be taken for programs without `.exe`.
_AMBIGUOUS_PROGRAMS = ("at", "net", "route", "services", "write")


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def stems(text: str) -> tuple[str, ...]:
    """The search stem of each word. A stop word, which has none, is kept as it is."""
    return tuple(next(iter(terms(word)), word) for word in re.findall(r"[^\W_]+", text.lower()))


class HuntVocabulary:
    """The words that the parser knows, drawn from the hunting concepts and from ATT&CK.

    Only whole words match: "wordpress" does not contain "rdp".
    """

    def __init__(self, concepts: Collection[HuntConcept], attack: AttackCatalog) -> None:
        self._filler = frozenset(stems(_FILLER))
        self.known_actions: Mapping[str, LogProduct] | None = None  # None unless it is for cloud products
        descriptions = " ".join(technique.description for technique in attack.active_techniques)
        self._ordinary = frozenset(re.findall(r"\b[a-z]+\b(?!\.\w)", descriptions))
        self._topic_by_phrase = _topics_by_phrase(concepts, attack)
        self._outbound_topics = _outbound_topics(concepts, attack)
        self._programs = {
            name.removesuffix(".exe"): name for concept in concepts for name in _program_names(concept)
        }
        # ATT&CK starts each example of a technique with the name of the group or the software.
        self._adversaries = frozenset(
            example.partition(" ")[0].lower()
            for technique in attack.active_techniques
            for example in technique.examples
        )

    def for_cloud(
        self, concepts: Collection[HuntConcept], known_actions: Mapping[str, LogProduct]
    ) -> "HuntVocabulary":
        """A vocabulary with API calls, but no topics or programs, in which "S3" is no host's name."""
        names = [pattern.name for concept in concepts for pattern in concept.patterns]
        names += [word for concept in concepts for word in concept.words]
        cloud = copy(self)
        cloud.known_actions = known_actions
        cloud._filler = self._filler.union(stems(_CLOUD_FILLER))
        cloud._ordinary = self._ordinary.union(re.findall(r"\w+", " ".join(names).lower()))
        cloud._topic_by_phrase = {}
        cloud._programs = {}
        return cloud

    def match_phrase(self, words: Sequence[str]) -> tuple[HuntValue, int] | None:
        """The topic named by the longest phrase at the start of these words, and that phrase's length."""
        phrases = list(accumulate(map(stems, words[:MAX_PHRASE_WORDS])))
        for length in range(len(phrases), 0, -1):
            if topic := self._topic_by_phrase.get(phrases[length - 1]):
                return topic, length
        return None

    def program(self, word: str) -> HuntValue | None:
        """The program that a word clearly names without `.exe`, as "certutil" does."""
        word = word.lower()
        if word in _AMBIGUOUS_PROGRAMS or word not in self._programs:
            return None
        return HuntValue(ValueType.PROCESS, self._programs[word])

    def is_program(self, word: str) -> bool:
        """Whether a word can name a program, even an ambiguous one such as "net"."""
        return word in self._programs

    def is_adversary(self, word: str) -> bool:
        return word.lower() in self._adversaries

    def is_outbound(self, topic: HuntValue) -> bool:
        """Whether the behaviour is a connection to the attacker."""
        return topic in self._outbound_topics

    def is_filler(self, word: str) -> bool:
        return self._filler.issuperset(terms(word.lower()))

    def is_ordinary(self, word: str) -> bool:
        """Whether a word is filler or occurs in ATT&CK's prose, and so is unlikely to be a name."""
        word = word.lower()
        return self.is_filler(word) or word in self._ordinary or word.rstrip("s") in self._ordinary


def _topics_by_phrase(
    concepts: Collection[HuntConcept], attack: AttackCatalog
) -> dict[tuple[str, ...], HuntValue]:
    """Where names clash, a concept wins over a technique, and a common technique over a rare one."""
    topics = {}
    for technique in sorted(attack.active_techniques, key=lambda technique: len(technique.examples)):
        phrase = stems(technique.name)
        if len(phrase) > 1:  # one word, such as Server or Tool, says too little
            topics[phrase] = HuntValue(ValueType.TECHNIQUE, technique.id)
    for concept in concepts:
        for word in concept.words:
            topics[stems(word)] = HuntValue(ValueType.CONCEPT, concept.id)
    return topics


def _outbound_topics(concepts: Collection[HuntConcept], attack: AttackCatalog) -> set[HuntValue]:
    outbound = {
        technique.id
        for technique in attack.active_techniques
        if _OUTBOUND_TACTICS.intersection(technique.tactics)
    }
    topics = {HuntValue(ValueType.TECHNIQUE, technique_id) for technique_id in outbound}
    for concept in concepts:
        if outbound.intersection(attack.current_ids(concept.techniques[:1])):
            topics.add(HuntValue(ValueType.CONCEPT, concept.id))
    return topics


def _program_names(concept: HuntConcept) -> Iterator[str]:
    for branch in concept.branches:
        for match in matches_in(branch.condition):
            if (
                match.field in (EventField.PROCESS_NAME, EventField.PARENT_NAME)
                and match.op is MatchOp.EQUALS
            ):
                yield from (name.lower() for name in match.values if name.endswith(".exe"))
