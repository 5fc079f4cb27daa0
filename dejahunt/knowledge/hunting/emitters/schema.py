"""Each platform's tables, fields and quoting, read from content/hunting/platforms.

In those files a field names one column or a list, of which any may match. A column is a name, or a mapping
with the attributes of `Column`. Fields that follow from others, such as `ip`, are left to `fields.py`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from typing import Any

import yaml

from dejahunt.knowledge.files import CONTENT
from dejahunt.knowledge.hunting.plan import Event, Field
from dejahunt.knowledge.hunting.platforms import Platform
from dejahunt.knowledge.lazy import cached_property


class Holds(StrEnum):
    TEXT = "text"
    WORDS = "words"  # text that is only searched word by word
    NUMBER = "number"
    FLAG = "flag"
    ADDRESS = "address"
    IPV4 = "ipv4"
    IPV6 = "ipv6"
    SOCKET = "socket"  # an address, perhaps with a port
    SITE = "site"  # a host name or a URL
    HOST = "host"  # with or without its domain
    ACCOUNT = "account"  # name
    QUALIFIED = "qualified"  # DOMAIN\name, or name
    UPN = "upn"  # name@domain


@dataclass(frozen=True)
class Column:
    name: str  # or an expression
    kind: Holds = Holds.TEXT
    values: Mapping[str, list[str]] = field(default_factory=dict)  # the plan's word: the platform's
    otherwise: str | None = None  # the plan's word for all other values
    domain: str | None = None  # the column with an ACCOUNT's domain
    whole: str | None = None  # the column with the unsplit text of WORDS


@dataclass(frozen=True)
class Source:
    """Where one kind of event is found."""

    fields: Mapping[Field, tuple[Column, ...]]
    table: str = ""
    selector: str = ""  # the condition that picks these events out
    extend: str = ""  # a column to calculate first
    show: list[str] = field(default_factory=list)
    note: str = ""

    def field_of(self, column: str) -> Field | None:
        """The plan's field for one of the platform's. Where a column serves several, the first listed."""
        named = (key for key, columns in self.fields.items() if column in (each.name for each in columns))
        return next(named, None)


@dataclass(frozen=True)
class Quoting:
    quote: str
    escaped: str  # the characters that take a backslash

    def escape(self, text: str) -> str:
        return text.translate(self._escapes)

    @cached_property
    def _escapes(self) -> dict[int, str]:
        return {ord(character): f"\\{character}" for character in self.escaped}

    def quoted(self, text: str) -> str:
        return f"{self.quote}{self.escape(text)}{self.quote}"


@dataclass(frozen=True)
class Schema:
    events: Mapping[Event, Source]
    quoting: Quoting
    time: str  # the column
    retention_days: int | None


@cache
def schema_of(platform: Platform) -> Schema:
    text = (CONTENT / "hunting" / "platforms" / f"{platform}.yml").read_text(encoding="utf-8")
    data = yaml.load(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    inherited = schema_of(Platform(data["inherits"])).events if "inherits" in data else {}
    own = {Event(event): _source(source) for event, source in data["events"].items()}
    return Schema(
        {**inherited, **own}, Quoting(**data["quoting"]), data.get("time", ""), data.get("retention_days")
    )


def _source(data: dict[str, Any]) -> Source:
    fields = {
        Field(name): tuple(map(_column, columns if isinstance(columns, list) else [columns]))
        for name, columns in data["fields"].items()
    }
    return Source(**{**data, "fields": fields})


def _column(data: str | dict[str, Any]) -> Column:
    if isinstance(data, str):
        return Column(data)
    return Column(**{**data, "kind": Holds(data.get("kind", Holds.TEXT))})
