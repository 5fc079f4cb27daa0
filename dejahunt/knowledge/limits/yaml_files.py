"""Measuring rules and concepts before they are loaded. A few aliases can stand for billions of values."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import yaml

from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.files import read_text
from dejahunt.knowledge.limits.markup import MAX_DEPTH, too_deep

MAX_YAML_MB = 10
MAX_VALUES = 500_000
MAX_CHARACTERS = 20_000_000


@dataclass(frozen=True)
class _Size:
    values: int = 0
    characters: int = 0


def read_yaml_text(path: Path) -> str:
    refuse_endless_yaml(text := read_text(path, MAX_YAML_MB))
    return text


def refuse_endless_yaml(text: str) -> None:
    """Each alias counts as all that it stands for. What is not YAML is left for its reader to explain."""
    values = characters = 0
    anchored: dict[str | None, _Size] = {}
    opened: list[tuple[str | None, _Size]] = []
    for event in _events(text):
        if isinstance(event, yaml.ScalarEvent):
            values, characters = values + 1, characters + len(event.value)
            if event.anchor:
                anchored[event.anchor] = _Size(1, len(event.value))
        elif isinstance(event, yaml.AliasEvent):
            size = anchored.get(event.anchor, _Size())
            values, characters = values + size.values, characters + size.characters
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, _Size(values, characters)))
            anchored[event.anchor] = _Size(MAX_VALUES)  # until it ends, an alias would be inside itself
            values += 1
            if len(opened) > MAX_DEPTH:
                raise too_deep()
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            anchored[anchor] = _Size(values - before.values, characters - before.characters)
        if values > MAX_VALUES or characters > MAX_CHARACTERS:
            limit = f"{MAX_VALUES:,} values or {MAX_CHARACTERS:,} characters"
            raise UserError("too_large", f"it expands to over {limit}. Split it, or use fewer YAML aliases.")


def _events(text: str) -> Iterator[yaml.Event]:
    with suppress(yaml.YAMLError, ValueError):
        yield from yaml.parse(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
