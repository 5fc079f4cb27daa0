"""What a reply is made of. Text here is plain, with code between backticks; a renderer makes it safe."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import zip_longest
from typing import Literal


@dataclass(frozen=True)
class Strong:
    strong: str


@dataclass(frozen=True)
class Person:
    person: str


@dataclass(frozen=True)
class Channel:
    channel: str


@dataclass(frozen=True)
class Link:
    """Nothing else becomes a live link, so its URL must never come from a user or a document."""

    label: str
    url: str


Span = str | Strong | Person | Channel | Link
Line = str | tuple[Span, ...]


def spans_of(line: Line) -> tuple[Span, ...]:
    return (line,) if isinstance(line, str) else line


class How(StrEnum):
    PINNED = "pinned"
    NAMED = "named"
    RELATED = "related"


@dataclass(frozen=True)
class Source:
    kind: Literal["technique", "document", "man_page", "incident", "rule"]
    id: str
    how: How
    attribution: str


# Replies wait in the outbox as JSON, where `kind` tells the blocks apart.


@dataclass(frozen=True)
class Title:
    text: str
    kind: Literal["title"] = "title"


@dataclass(frozen=True)
class Heading:
    text: str
    kind: Literal["heading"] = "heading"


@dataclass(frozen=True)
class Paragraph:
    line: Line
    kind: Literal["paragraph"] = "paragraph"


@dataclass(frozen=True)
class Aside:
    """Small print."""

    line: Line
    kind: Literal["aside"] = "aside"


@dataclass(frozen=True)
class Listing:
    rows: tuple[tuple[str, Line], ...]  # each with its marker, such as "1." or "•"
    kind: Literal["listing"] = "listing"


@dataclass(frozen=True)
class Code:
    text: str
    language: str = ""
    kind: Literal["code"] = "code"


@dataclass(frozen=True)
class Item:
    """Something that was looked up or found. It cannot be shown without its source."""

    title: str
    source: Source
    body: tuple[Line, ...] = ()
    weak: bool = False
    url: str = ""  # as for a Link
    kind: Literal["item"] = "item"

    @property
    def label(self) -> Span:
        return Link(self.title, self.url) if self.url else self.title

    @property
    def remarks(self) -> str:
        return f"{'weak match · ' * self.weak}{self.source.attribution}"


Block = Title | Heading | Paragraph | Aside | Listing | Code | Item


def bullets(*lines: Line) -> Listing:
    return Listing(tuple(("•", line) for line in lines))


def with_small_print(blocks: Sequence[Block]) -> Iterator[tuple[Block, bool]]:
    """Each block, and whether it is further reading or heads some: the answer should stand out from that."""
    for block, following in zip_longest(blocks, blocks[1:]):
        yield block, _is_further_reading(following if isinstance(block, Heading) else block)


def _is_further_reading(block: Block | None) -> bool:
    if not isinstance(block, Item):
        return False
    return block.source.how is How.PINNED or (block.source.how is How.RELATED and not block.body)
