"""Translates the product names and the slang in a question into the words that playbooks use."""

import re
from functools import cache

import yaml

from dejahunt.knowledge.common import CONTENT_DIR, slug

MAX_CHARACTERS = 400  # a longer text has words enough of its own
# What may stand inside a phrase, as in "shut the server down" or "kill all her sessions".
_OBJECT = re.compile(
    r" (?:it|them|him|her|(?:the|his|her|their|that|this) \w+)(?= (?:down|off|out)\b)"
    r"| (?:all|the|his|her|their)\b"
)
# "Account was hacked" and "hacked account" both mean "compromised account".
_COMPROMISED = "(?:compromised?|hacked|pwned|popped|breached|hijacked)"
_COMPROMISED_THING = re.compile(
    rf"\b{_COMPROMISED} (\w+)$|\b(\w+) (?:is |are |was |were |got |ha(?:s|ve) been )?{_COMPROMISED}\b"
)


def general_words(text: str) -> dict[str, str]:
    """For each word or phrase of the text that the glossary has, what a playbook would say instead."""
    if len(text) > MAX_CHARACTERS:
        return {}
    meanings, pattern = _glossary()
    words = slug(text).replace("-", " ")
    wordings = (words, _OBJECT.sub("", words), _COMPROMISED_THING.sub(r"compromised \1\2", words))
    return {phrase: meanings[phrase] for wording in wordings for phrase in pattern.findall(wording)}


def with_general_words(text: str) -> str:
    """The text, followed by the general words that it lacks."""
    meanings = dict.fromkeys(general_words(text).values())
    return " ".join([text, *(meaning for meaning in meanings if meaning not in text)])


@cache
def _glossary() -> tuple[dict[str, str], re.Pattern[str]]:
    entries = yaml.safe_load((CONTENT_DIR / "glossary.yml").read_bytes())
    meanings = {
        slug(phrase).replace("-", " "): meaning for meaning, phrases in entries.items() for phrase in phrases
    }
    longest_first = sorted(meanings, key=len, reverse=True)
    return meanings, re.compile(rf"\b({'|'.join(longest_first)})(?:s|(?<=...)e?d|(?<=...)ing)?\b")
