"""Where each sort of value leaves a trace."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from dejahunt.knowledge.hunting.concepts.model import Clue
from dejahunt.knowledge.hunting.intent.model import Sort, Value
from dejahunt.knowledge.hunting.intent.shapes import has_wildcard
from dejahunt.knowledge.hunting.plan import (
    HASH_OF_LENGTH,
    NEVER,
    Branch,
    Condition,
    Event,
    Field,
    Match,
    Op,
    any_of,
)
from dejahunt.knowledge.indicators.model import address
from dejahunt.knowledge.text import clip

NAMED = 5
_ON_A_HOST = (
    Event.PROCESS,
    Event.NETWORK,
    Event.DNS,
    Event.FILE,
    Event.REGISTRY,
    Event.IMAGE_LOAD,
    Event.LOGON,
)
_WITH_AN_ADDRESS = (Event.NETWORK, Event.LOGON, Event.SIGN_IN, Event.CLOUD_AUDIT, Event.EMAIL)
_SEARCHED = {
    **dict.fromkeys((Sort.ADDRESS, Sort.NETWORK), (Event.NETWORK, Event.LOGON, Event.SIGN_IN)),
    Sort.DOMAIN: (Event.NETWORK, Event.DNS),
    Sort.URL: (Event.NETWORK, Event.DNS, Event.PROCESS),
    Sort.EMAIL: (Event.EMAIL,),
    Sort.HASH: (Event.PROCESS, Event.FILE),
    **dict.fromkeys((Sort.PORT, Sort.SOURCE, Sort.DESTINATION), (Event.NETWORK,)),
    Sort.FILE: (Event.FILE, Event.PROCESS, Event.IMAGE_LOAD),
    Sort.REGISTRY: (Event.REGISTRY, Event.PROCESS),
    **dict.fromkeys((Sort.PROCESS, Sort.PARENT, Sort.FOLDER, Sort.TEXT, Sort.HOST), (Event.PROCESS,)),
    Sort.USER: (Event.PROCESS, Event.LOGON, Event.SIGN_IN),
}
_PROGRAM_FIELDS = {
    Sort.PROCESS: (Field.PROCESS_NAME, Field.PROCESS_PATH),
    Sort.PARENT: (Field.PARENT_NAME, Field.PARENT_PATH),
}
_LIBRARIES = (".dll", ".sys", ".cpl", ".xll", ".ocx")
_REMARKS = {Sort.URL: " on a command line, or any connection to its host", Sort.TEXT: " on a command line"}


def clues_of(values: Iterable[Value]) -> list[Clue]:
    """One for each sort that can be searched for."""
    return [
        Clue(
            named(alike) + _REMARKS.get(sort, ""),
            tuple(
                branch for event in _SEARCHED[sort] if (branch := _branch(alike, event)).condition != NEVER
            ),
        )
        for sort, alike in by_sort(values).items()
        if sort in _SEARCHED
    ]


def _branch(alike: list[Value], event: Event) -> Branch:
    """Only a library is sought among loaded images."""
    able = [
        value for value in alike if event is not Event.IMAGE_LOAD or value.text.lower().endswith(_LIBRARIES)
    ]
    return Branch(event, any_of(*(trace(value, event) for value in able)))


def by_sort(values: Iterable[Value]) -> dict[Sort, list[Value]]:
    groups: dict[Sort, list[Value]] = {}
    for value in values:
        groups.setdefault(value.sort, []).append(value)
    return groups


def named(alike: list[Value]) -> str:
    word = "and" if alike[0].together else "or"
    shown = f" {word} ".join(f"`{clip(value.text.replace('`', ''), 80)}`" for value in alike[:NAMED])
    return f"{alike[0].sort} {shown}" + (f" {word} {len(alike) - NAMED:,} more" if alike[NAMED:] else "")


def trace(value: Value, event: Event) -> Condition:
    """How an event shows the value. NEVER if it cannot."""
    text = value.text
    match value.sort:
        case Sort.HOST:
            return _name(Field.HOST, text, f"{text}.*") if event in (*_ON_A_HOST, Event.SIGN_IN) else NEVER
        case Sort.USER:
            return _name(Field.USER, text, f"*\\{text}", f"{text}@*")
        case Sort.SOURCE if event in _WITH_AN_ADDRESS:
            return Match(Field.SOURCE_IP, Op.IN_NETWORK if "/" in text else Op.EQUALS, (text,))
        case Sort.DESTINATION if event is Event.NETWORK:
            return Match(Field.DESTINATION_IP, Op.IN_NETWORK if "/" in text else Op.EQUALS, (text,))
        case Sort.ADDRESS | Sort.NETWORK if event in _WITH_AN_ADDRESS:
            return Match(Field.IP, Op.EQUALS if value.sort is Sort.ADDRESS else Op.IN_NETWORK, (text,))
        case Sort.PORT if event is Event.NETWORK:
            return Match(Field.PORT, Op.EQUALS, (text,))
        case Sort.DOMAIN if event in (Event.NETWORK, Event.DNS, Event.EMAIL):
            return any_of(
                Match(Field.DOMAIN, Op.EQUALS, (text,)), Match(Field.DOMAIN, Op.ENDS_WITH, (f".{text}",))
            )
        case Sort.URL if event is not Event.PROCESS:  # TLS hides the rest of a URL from most sensors
            host = urlsplit(text).hostname or ""
            return trace(Value(Sort.ADDRESS if address(host) else Sort.DOMAIN, host), event)
        case Sort.EMAIL if event is Event.EMAIL:
            return any_of(*(Match(field, Op.EQUALS, (text,)) for field in (Field.SENDER, Field.RECIPIENT)))
        case Sort.HASH if event in (Event.PROCESS, Event.FILE, Event.IMAGE_LOAD):
            return Match(HASH_OF_LENGTH[len(text)], Op.EQUALS, (text,))
    return _on_a_host(value, event) if event in _ON_A_HOST else NEVER


def _on_a_host(value: Value, event: Event) -> Condition:
    # Logs spell out a variable and a hive, each in their own way, and a URL's scheme would make it a link.
    text = re.sub(r"(?i)^(?:%\w+%(?=\\.)|hk\w+:?(?=\\.)|~(?=/.))", "", value.text)
    match value.sort:
        case Sort.PROCESS | Sort.PARENT:
            names = [text] if re.search(r"[.*\\/]", text) else [text, f"{text}.exe"]
            return any_of(*(_name_or_path(name, *_PROGRAM_FIELDS[value.sort]) for name in names))
        case Sort.FOLDER:
            folder = text.rstrip("\\/") + ("/" if "/" in text else "\\")
            return _name_or_path(f"{folder}*" if "*" in text else folder, *_PROGRAM_FIELDS[Sort.PROCESS])
        case Sort.FILE if event in (Event.FILE, Event.IMAGE_LOAD):
            return _name_or_path(text, Field.FILE_NAME, Field.FILE_PATH)
        case Sort.REGISTRY if event is Event.REGISTRY:
            return Match(Field.REGISTRY_PATH, Op.CONTAINS, (text,))
        case Sort.FILE | Sort.REGISTRY:
            return Match(Field.COMMAND_LINE, Op.CONTAINS, (max(text.split("*"), key=len) or text,))
        case Sort.URL:
            return Match(Field.COMMAND_LINE, Op.CONTAINS, (text.partition("://")[2],))
        case Sort.TEXT:
            exact = Match(Field.COMMAND_LINE, Op.CONTAINS, (value.text,))
            loose = Match(Field.COMMAND_LINE, Op.GLOB, (f"*{_pattern(value.text.strip('*'))}*",))
            return any_of(exact, loose) if has_wildcard(value.text) else exact
    return NEVER


def _name(field: Field, text: str, *qualified: str) -> Match:
    """An emitter knows how its logs qualify a whole name, but a pattern has to allow for that itself."""
    if not has_wildcard(text):
        return Match(field, Op.EQUALS, (text,))
    needed = [each for each in qualified if not (text.endswith("*") and each.startswith(text))]
    return Match(field, Op.GLOB, tuple(map(_pattern, [text, *needed])))


def _pattern(text: str) -> str:
    """Only a star is a wildcard."""
    return re.sub(r"[\[?]", r"[\g<0>]", text)


def _name_or_path(text: str, name: Field, path: Field) -> Match:
    is_path = "\\" in text or "/" in text
    if "*" in text:
        pattern = _pattern(text)
        return Match(path, Op.GLOB, (f"*{pattern}",)) if is_path else Match(name, Op.GLOB, (pattern,))
    return Match(path, Op.CONTAINS, (text,)) if is_path else Match(name, Op.EQUALS, (text,))
