"""What is being asked about."""

from dataclasses import dataclass

from dejahunt.knowledge.attack.ids import parent_of
from dejahunt.knowledge.indicators.model import Indicator
from dejahunt.knowledge.lazy import cached_property
from dejahunt.knowledge.memory.model import indicator_key, name_word, technique_key
from dejahunt.knowledge.search.words import exact_strings, terms

MAX_WORDS = 40


@dataclass(frozen=True)
class Question:
    text: str = ""  # less its indicators and technique IDs
    indicators: tuple[Indicator, ...] = ()
    techniques: tuple[str, ...] = ()  # that somebody named
    likely_techniques: tuple[str, ...] = ()  # that its text suggests
    own_incident: str | None = None  # that the asking case was opened from, which is no precedent for it

    @cached_property
    def words(self) -> list[str]:
        return list(dict.fromkeys(terms(self.text)))[:MAX_WORDS]

    @cached_property
    def only_names(self) -> list[str]:
        """Its words, if every one is an exact string such as evil.exe."""
        names = exact_strings(self.text)
        return names if set(terms(self.text)) <= set(terms(" ".join(names))) else []

    @cached_property
    def indicator_keys(self) -> list[str]:
        found = (item for indicator in self.indicators for item in (indicator, *indicator.within))
        return list(
            dict.fromkeys([*map(indicator_key, found), *filter(None, map(name_word, self.indicators))])
        )

    @cached_property
    def keys(self) -> list[str]:
        techniques = {*self.techniques, *map(parent_of, (*self.techniques, *self.likely_techniques))}
        return [*self.indicator_keys, *map(technique_key, sorted(techniques)), *self.words]
