"""A text, in the forms that are searched with."""

from dataclasses import dataclass

from dejahunt.knowledge.lazy import cached_property
from dejahunt.knowledge.search.arrays import Floats
from dejahunt.knowledge.search.embeddings import Embeddings
from dejahunt.knowledge.search.words import behaviour_terms, exact_strings, terms
from dejahunt.knowledge.text import sentences

MAX_CHARACTERS = 40_000
MAX_EXACT_STRINGS = 50


@dataclass(frozen=True, eq=False)
class Query:
    text: str
    vector: Floats | None

    @cached_property
    def terms(self) -> list[str]:
        return terms(self.text)

    @cached_property
    def behaviour(self) -> list[str]:
        return behaviour_terms(self.text)

    @cached_property
    def headline(self) -> list[str]:
        """The behaviour terms of the first line or sentence, if more follows."""
        first, *rest = sentences(self.text) or [""]
        return behaviour_terms(first) if rest else []

    @cached_property
    def exact(self) -> list[str]:
        return exact_strings(self.text)[:MAX_EXACT_STRINGS]


def read_query(text: str, embeddings: Embeddings, vector: Floats | None = None) -> Query:
    text = text.strip()[:MAX_CHARACTERS].encode(errors="replace").decode()  # JSON can carry lone surrogates
    if not any(map(str.isalnum, text)):
        return Query(text, None)
    return Query(text, embeddings.query(text) if vector is None else vector)
