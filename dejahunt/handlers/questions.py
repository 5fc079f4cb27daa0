"""Which verb answers a line that has none, and whether it was meant to have one."""

import re
from dataclasses import replace
from difflib import get_close_matches

from dejahunt.handlers.grammar import Command, Effect
from dejahunt.handlers.messages import Button, Reply
from dejahunt.handlers.verbs import VERBS
from dejahunt.knowledge.errors import Caveat
from dejahunt.knowledge.indicators.extract import extract_indicators, without_indicators
from dejahunt.knowledge.text import clip, slug

_ASKS_OF_THE_PAST = re.compile(
    r"""(?: \b(?:have|haven['’]?t|has|had|(?:when\s+)?did|didn['’]?t)\s+
            (?:we|you|anyone|anybody|the\s+team)\s+
          | ^(?:anyone|anybody|we)\s+(?=.*\?$) | ^(?=ever\b) )
        (?:(?:ever|already|last)\s+)?
        (?:seen|see|met|encounter(?:ed)?|come\s+across|dealt\s+with|handled|had(?=.{0,200}\bbefore\b))\b
      | \b(?:has|have|did|was|is)\b(?=.{1,200}\b(?:before|known)\W*$)(?P<subject>.{1,200}?)
        \b(?:happen(?:ed)?|occur(?:red)?|(?:been\s+)?seen|come\s+up|shown\s+up|appeared|fired|known)\b
      | ^(?:(?:are\s+there|do\s+we\s+have|find|show(?:\s+me)?)\s+)?(?:any\s+)?
        (?:(?:(?:similar|past|previous|earlier|prior)\s+)+(?:incidents?|cases?)|hits\s+(?:on|for))\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SYNONYMS = {"remove": "drop", "delete": "drop", "assign": "owner"}
_TERMINAL_ONLY = ("doctor", "forget", "import", "sync")
_NO_SLIPS = ("ad", "hit", "sage", "tp")  # words in their own right
SHORT_WORDS = 3


def as_question(text: str) -> Command:
    """It asks for guidance, unless it asks in so many words about the past or is nothing but indicators."""
    subject, asked = _ASKS_OF_THE_PAST.subn(r" \g<subject> ", text, count=1)
    if asked or (not slug(without_indicators(text)) and extract_indicators(text)):
        return Command(VERBS["seen"], subject.strip())
    return Command(VERBS["guide"], text)


def with_hint(reply: Reply, text: str) -> Reply:
    """Whoever mistyped a command must not go away thinking that it was carried out."""
    first, _, rest = text.partition(" ")
    first, short = first.lower(), len(text.split()) <= SHORT_WORDS
    if first in _TERMINAL_ONLY and short:
        hint = Caveat("not_a_command", f"`{first}` is for the terminal, as `dejahunt {first}`.")
        return replace(reply, warnings=[hint, *reply.warnings])
    verb = _intended_verb(first, text, short=short)
    if verb is None:
        return reply
    meant = f"{verb} {rest.rstrip('?？ ')}".strip()
    hint = Caveat("not_a_command", f"I took that as a question, so nothing changed. Did you mean `{verb}`?")
    return replace(
        reply, warnings=[hint, *reply.warnings], buttons=[Button(clip(meant, 40), meant), *reply.buttons]
    )


def _intended_verb(first: str, text: str, *, short: bool) -> str | None:
    if first in VERBS:
        return first if VERBS[first].effect is not Effect.READS and text.endswith(("?", "？")) else None
    if first in _SYNONYMS and short:
        return _SYNONYMS[first]
    # "Opened the attachment" is a sentence, so a longer line must begin with a slip of the fingers.
    close = get_close_matches(first[:20], VERBS, n=1, cutoff=0.75)
    return next((verb for verb in close if _is_a_slip(first, verb) or " " not in text), None)


def _is_a_slip(typed: str, verb: str) -> bool:
    """Its letters out of order, one of them doubled, or one missing from its middle."""
    doubled = (verb[: at + 1] + verb[at:] for at in range(len(verb)))
    missing = (verb[:at] + verb[at + 1 :] for at in range(1, len(verb) - 1))
    return sorted(typed) == sorted(verb) or (typed not in _NO_SLIPS and typed in (*doubled, *missing))
