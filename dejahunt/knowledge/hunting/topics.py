"""Which concepts and techniques a hunt is about: by name first, and by meaning when nothing is named."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from dejahunt.knowledge.attack.catalog import Tactic, Technique
from dejahunt.knowledge.errors import Caveat
from dejahunt.knowledge.hunting.concepts.catalogue import Catalogue
from dejahunt.knowledge.hunting.concepts.model import Concept
from dejahunt.knowledge.hunting.intent.model import Sort, Value
from dejahunt.knowledge.search.search import Search
from dejahunt.knowledge.search.words import terms
from dejahunt.knowledge.text import slug


@dataclass
class Topics:
    catalogue: Catalogue
    concepts: dict[str, Concept] = field(default_factory=dict)
    # Those asked for, and each concept's first.
    techniques: dict[str, Technique] = field(default_factory=dict)
    asked: list[str] = field(default_factory=list)  # the techniques that were not reached through a concept
    tags: dict[str, None] = field(default_factory=dict)  # further techniques of the concepts
    caveats: list[Caveat] = field(default_factory=list)
    guessed: bool = False  # found by meaning
    description: str = ""  # the words that were guessed from
    tactic: str = ""  # its name, when one was asked for

    def __bool__(self) -> bool:
        return bool(self.concepts or self.techniques)

    def add(self, values: Iterable[Value]) -> "Topics":
        for value in values:
            if value.sort is Sort.CONCEPT:
                self._add_concept(self.catalogue.concepts[value.text])
            elif value.sort is Sort.TECHNIQUE:
                self.add_technique(value.text)
        return self

    def add_technique(self, reference: str) -> None:
        if not (resolved := self.catalogue.attack.resolve(reference)):
            self.caveats.append(Caveat("unknown_id", f"ATT&CK has no {reference}, so it is not hunted."))
            return
        self.caveats += filter(None, [resolved.caveat])
        self.techniques[resolved.technique.id] = resolved.technique
        self.asked.append(resolved.technique.id)
        self.concepts |= {each.id: each for each in self.catalogue.for_technique(resolved.technique.id)}

    def add_title(self, words: str) -> bool:
        """Words that are the whole name of a tactic or a technique."""
        attack = self.catalogue.attack
        if not slug(words):
            return False
        if tactic := attack.tactic(words):
            self.tactic = "" if self else tactic.name
            for concept in self._concepts_of(tactic):
                self._add_concept(concept)
        elif techniques := attack.named(words):
            self.add_technique(techniques[0].id)
        return bool(tactic or attack.named(words))

    def add_meaning(self, text: str, search: Search) -> bool:
        """Only a confident match counts: a wrong query is worse than none."""
        confident = [match.technique.id for match in search.techniques(text) if not match.weak]
        options = {each.id: (each, one) for one in confident for each in self.catalogue.for_technique(one)}
        if options:
            concept, technique = options[_closest(text, [each for each, _ in options.values()], search).id]
            self.concepts[concept.id] = concept
            self.techniques[technique] = self.catalogue.attack.techniques[technique]
        elif confident and _is_described(self.catalogue.attack.techniques[confident[0]], text):
            self.add_technique(confident[0])
        if self:
            self.guessed, self.description = True, text
        return self.guessed

    def drop_guess(self) -> None:
        """A guess is made only when nothing is named, so nothing is left but its description."""
        self.concepts, self.techniques, self.asked, self.guessed = {}, {}, [], False

    def _concepts_of(self, tactic: Tactic) -> list[Concept]:
        """The one that is named after it first, and then by how often ATT&CK has seen each used."""
        attack, ranked = self.catalogue.attack, []
        for concept in self.catalogue.concepts.values():
            for first in map(attack.techniques.__getitem__, self.catalogue.techniques_of(concept)[:1]):
                if tactic.shortname in first.tactics:
                    ranked.append(((slug(concept.title) != slug(tactic.name), -len(first.examples)), concept))
        return [concept for _, concept in sorted(ranked, key=lambda pair: pair[0])]

    def _add_concept(self, concept: Concept) -> None:
        self.concepts[concept.id] = concept
        ids = self.catalogue.techniques_of(concept)
        self.techniques |= {first: self.catalogue.attack.techniques[first] for first in ids[:1]}
        self.tags |= dict.fromkeys(ids[1:])


def _is_described(technique: Technique, text: str) -> bool:
    """One word in common is chance: "outside office hours" is not Office Test."""
    return _shared(text, f"{technique.name} {technique.description}") > 1


def _closest(text: str, concepts: list[Concept], search: Search) -> Concept:
    """By the words in common, and then by meaning."""
    if len(concepts) == 1:
        return concepts[0]
    embed = search.engine.embeddings.query
    asked = embed(text)

    def closeness(concept: Concept) -> tuple[int, float]:
        vector = embed(names := f"{concept.title}: {', '.join(concept.words)}")
        return _shared(text, names), -1.0 if asked is None or vector is None else float(vector @ asked)

    return max(concepts, key=closeness)


def _shared(one: str, other: str) -> int:
    return len(set(terms(one.lower())) & set(terms(other.lower())))
