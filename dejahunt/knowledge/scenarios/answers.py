"""The ways in which one answer can be written: plainly, as a choice, or as a pattern."""

import math
import re
import unicodedata
from collections.abc import Sequence

import regex

from dejahunt.knowledge.attack.ids import technique_ids
from dejahunt.knowledge.indicators.refang import DEFANGED_DOT, refang
from dejahunt.knowledge.text import squeeze

PATTERN_SECONDS = 0.25
PATTERN_CHARACTERS = 1000
MOST_REPEATS = 10_000

_STRAIGHT = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "–": "-", "—": "-", DEFANGED_DOT: "."})
_LEAD_IN = re.compile(r"(?:(?:the|my|our) )?answer(?: is\b ?:?| ?:) ?|(?:i think|it is|it's|it was) ", re.I)
_ARTICLE = re.compile(r"(?:the|an?) (?=\w\w)(?!(?:or|and) )")
_LABELLED = re.compile(
    r"(?:option |choice )?[(#]?(?P<label>[a-z]|\d{1,2})(?:[).:]+ ?| (?:- )?|$)(?P<text>.*)"
)
_ATOM = r"(?:\\.|\[[^\]]*\]|[^\\()|])"
# Each step takes one way through a part of a pattern.
_SIMPLER = (
    (r"\(\?[a-z]+\)|(?<![\\\[])\^|(?<!\\)\$$|\\[AZb]", ""),
    (r"(?<!\\)\.[*+]\??|\\s[*+]?\??", " "),
    (rf"\({_ATOM}*+(?:\|{_ATOM}*+)*+\)[?*]", ""),
    (rf"(?<!\\)\((?:\?:)?({_ATOM}*+)(?:\|{_ATOM}*+)*+\)", r"\1"),
    (r"(?<!\\)\$?\|.*", ""),
    (rf"{_ATOM}[?*]", ""),
    (r"(?<!\\)\[([^\\^])(?!-\w)[^\]]*\]", r"\1"),
    (r"\\(\W)", r"\1"),
)


def plain(text: str) -> str:
    """On one line, with nothing defanged."""
    return squeeze(unicodedata.normalize("NFKC", refang(text).translate(_STRAIGHT)))


def layers(text: str) -> list[str]:
    """The text, then what is left as each wrapping comes off: a lead-in, a full stop, quotes."""
    found = [plain(text)]
    for _ in range(8):
        outer = found[-1]
        if lead_in := _LEAD_IN.match(outer):
            inner = outer[lead_in.end() :]
        elif len(outer) > 1 and outer[0] == outer[-1] and outer[0] in "\"'`*":
            inner = outer[1:-1]
        else:
            inner = outer.rstrip(".!?")
        if inner.strip() in ("", outer):
            break
        found.append(inner.strip())
    return found


def comparable(text: str) -> str:
    """Two answers are the same if this is."""
    bare = layers(text)[-1].casefold()
    article = _ARTICLE.match(bare)
    return re.sub(r"[ `]", "", bare[article.end() :] if article else bare)


def chosen(choices: Sequence[str], text: str) -> str | None:
    """The one choice that is meant by its text, its letter, its number or its technique's ID."""
    wanted = comparable(text)
    if same := [choice for choice in choices if comparable(choice) == wanted]:
        return same[0]
    if labelled := _LABELLED.fullmatch(layers(text)[-1].casefold()):
        label = labelled["label"]
        index = int(label) - 1 if label.isdecimal() else ord(label) - ord("a")
        # Among 2, 4 and 8, "1" is a wrong number and not the first choice.
        is_value = label.isdecimal() and not labelled["text"] and any(map(str.isdecimal, choices))
        if 0 <= index < len(choices) and not is_value:
            return (
                choices[index] if comparable(labelled["text"]) in ("", comparable(choices[index])) else None
            )
    with_id = [choice for choice in choices if [wanted.upper()] == technique_ids(choice)]
    return with_id[0] if len(with_id) == 1 else None


def pattern_fault(pattern: str) -> str | None:
    if len(pattern) > PATTERN_CHARACTERS:
        return f"it has over {PATTERN_CHARACTERS:,} characters"
    # Compiling writes counted repeats out in full, and no timeout covers that.
    counts = re.findall(r"([)}]?)\{(\d+)", re.sub(r"\s", "", pattern))
    nested = math.prod(int(count) or 1 for closing, count in counts if closing)
    if nested * max((int(count) or 1 for closing, count in counts if not closing), default=1) > MOST_REPEATS:
        return f"it asks for over {MOST_REPEATS:,} repeats"
    try:
        _compiled(pattern)
    except (regex.error, RecursionError, OverflowError, ValueError, LookupError) as error:
        return str(error)
    return None


def _compiled(pattern: str) -> regex.Pattern[str]:
    """Not cached: one with many repeats takes megabytes, and the library would keep hundreds."""
    return regex.compile(pattern, regex.IGNORECASE, cache_pattern=False)


def matches(pattern: str, text: str) -> bool:
    """The whole text. A pattern that runs out of time has not matched."""
    try:
        return bool(_compiled(pattern).fullmatch(text, timeout=PATTERN_SECONDS))
    except (TimeoutError, MemoryError):
        return False


def example_of(pattern: str) -> str | None:
    """A plain text that matches, if the pattern is simple enough to spell one out."""
    example = pattern
    for part, simpler in _SIMPLER:
        example = re.sub(part, simpler, example)
    example = squeeze(example)
    return example if example and matches(pattern, example) else None


def found_in(pattern: str, text: str) -> list[str]:
    """The runs of whole words that the pattern matches, as far as it gets in time."""
    unanchored = re.sub(r"(?<![\\\[])(?:\^|\\A|\$|\\[Zz])", "", pattern)
    core = re.sub(r"(?:^|(?<=\|))\.\*\??|(?<!\\)\.\*\??(?=$|\|)", "", unanchored)
    found = []
    try:
        for match in _compiled(rf"(?<!\w)(?:{core})(?!\w)").finditer(text, timeout=PATTERN_SECONDS):
            found.append(match[0])
    except (TimeoutError, MemoryError, regex.error):
        pass
    return found
