"""The example phrasings of each intent, as a folder of YAML files holds them."""

import re
from difflib import get_close_matches
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import yaml

from dejahunt.knowledge.common import cached_property, digest

MIN_CORRECTED_LETTERS = 5
MIN_SPELLING_RATIO = 0.88
_SHORTHAND = {"u": "you", "ur": "your", "r": "are", "wat": "what", "wich": "which", "shud": "should"}
_SHORTHAND |= {"pls": "please", "plz": "please", "b4": "before", "dis": "this", "abt": "about"}
_WORD = re.compile(r"(?<![\w$'’])[a-z][a-z4]{0,19}\b")
_ARGUMENT = re.compile(r"\{[^{}]*\}")


class Phrasings:
    """Each file maps an intent to its phrasings, one to a line. Braces mark a phrasing's argument."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @cached_property
    def version(self) -> str:
        return digest(*self._files)

    def examples(self) -> list[tuple[str, str]]:
        """Each phrasing as it would be typed, with its intent."""
        return [
            (self.correct_spelling(re.sub("[{}]", "", line)), intent)
            for intent, lines in self._lines.items()
            for line in lines
        ]

    def correct_spelling(self, text: str) -> str:
        """Spell the words of a lower-case text as the phrasings do, where they are shorthand or a slip."""
        return _WORD.sub(lambda word: self._spelling_of(word[0]), text)

    def expand_shorthand(self, text: str) -> str:
        """Write out words such as "shud" and "u", and change nothing else."""
        return " ".join(_SHORTHAND.get(word, word) for word in text.split(" "))

    def request_words(self, intent: str) -> set[str]:
        """The words that only make the request, such as "write", "me" and "query" for a hunt."""
        outside_braces = _ARGUMENT.sub(" ", "\n".join(self._lines[intent]))
        return set(re.findall(r"[$\w&'-]+", outside_braces))

    def opening_words(self, intent: str) -> set[str]:
        """The words that its phrasings begin with, among them the verbs that order it."""
        return {line.partition(" ")[0] for line in self._lines[intent]}

    def _spelling_of(self, word: str) -> str:
        if len(word) < MIN_CORRECTED_LETTERS or word in self._vocabulary:
            return _SHORTHAND.get(word, word)
        candidates = self._words_by_initial.get(word[0], [])
        jumbled = [known for known in candidates if len(known) == len(word) and sorted(known) == sorted(word)]
        close = jumbled or get_close_matches(word, candidates, n=1, cutoff=MIN_SPELLING_RATIO)
        return close[0] if close else word

    @cached_property
    def _vocabulary(self) -> set[str]:
        return set(_WORD.findall("\n".join(self._files)))

    @cached_property
    def _words_by_initial(self) -> dict[str, list[str]]:
        return {initial: list(words) for initial, words in groupby(sorted(self._vocabulary), itemgetter(0))}

    @cached_property
    def _files(self) -> list[str]:
        return [path.read_text("utf-8") for path in sorted(self._folder.glob("*.yml"))]

    @cached_property
    def _lines(self) -> dict[str, list[str]]:
        blocks: dict[str, str] = yaml.safe_load("\n".join(self._files))
        return {intent: block.splitlines() for intent, block in blocks.items()}
