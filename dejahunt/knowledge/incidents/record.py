"""One row or JSON object, whose columns are found by name however the name is spelled."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

_JIRA_CUSTOM_FIELD = re.compile(r"custom field \((.*)\)")
_REMARK = re.compile(r"(?<=\S)\s*[\[(][^\[\]()]*[\])]$")  # as in `CreatedTime [UTC]`
_SPREADSHEET_ERRORS = ("#n/a", "#ref!", "#value!", "#name?", "#div/0!", "#num!")
_NO_VALUE = frozenset(
    {"", "-", "--", "–", "—", "n/a", "na", "nan", "nat", "none", "null", "\\n", *_SPREADSHEET_ERRORS}
)
_DISPLAYED = ("name", "value", "labelname", "displayname")
_MAX_DEPTH = 40


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """`Incident ID`, `incident_id` and `incidentId` are one column."""
    name = unicodedata.normalize("NFKC", name[:200]).casefold().strip()
    name = custom[1] if (custom := _JIRA_CUSTOM_FIELD.fullmatch(name)) else _REMARK.sub("", name)
    return "".join(filter(str.isalnum, name.replace("#", "number")))


class Record(dict[str, Any]):
    """Values by column key. Lookups take keys in order of preference, and `a.b` looks inside `a`."""

    @classmethod
    def of(cls, values: object) -> "Record":
        """Anything but an object, or a cell that holds one as JSON, is an empty record."""
        if isinstance(values, Record):
            return values
        values = _unpacked(values)
        return cls.from_pairs(values.items() if isinstance(values, Mapping) else ())

    @classmethod
    def from_pairs(cls, pairs: Iterable[tuple[str, Any]]) -> "Record":
        record = cls()
        repeated: dict[str, list[Any]] = {}
        for name, value in pairs:
            key = column_key(name)
            if is_blank(record.get(key)):
                record[key] = value
            elif not is_blank(value):  # Jira repeats a column for each label and comment
                if key not in repeated:
                    record[key] = repeated[key] = [*_listed(record[key])]
                repeated[key].append(value)
        return record

    def has(self, *keys: str) -> bool:
        """Whether one of these columns exists, even if it is empty."""
        return not self.keys().isdisjoint(keys)

    def all(self, *paths: str) -> Iterator[Any]:
        for path in paths:
            if "." in path:
                key, _, rest = path.partition(".")
                for inner in self.records(key):
                    yield from inner.all(rest)
            elif path in self and not is_blank(self[path]):
                yield self[path]

    def first(self, *paths: str) -> Any:
        return next(self.all(*paths), None)

    def text(self, *paths: str) -> str:
        return as_text(self.first(*paths))

    def texts(self, *paths: str) -> list[str]:
        """Every item of every one of these columns."""
        items = (item for value in self.all(*paths) for item in _listed(_unpacked(value)))
        return [text for item in items if (text := as_text(item))]

    def records(self, *paths: str) -> list["Record"]:
        items = (item for value in self.all(*paths) for item in _listed(_unpacked(value)))
        return [record for item in items if (record := Record.of(item))]

    def with_nested(self, key: str) -> "Record":
        """This record, with the columns of the object under `key` moved up into it."""
        return Record(self | Record.of(self[key])) if key in self else self


def is_blank(value: object) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in _NO_VALUE
    return value is None or value in ([], {})


def as_text(value: object, depth: int = 0) -> str:
    """What a person sees of a value: an option's name, a list's items, a rich document's words."""
    if is_blank(value) or depth > _MAX_DEPTH:
        return ""
    if isinstance(value, Mapping):
        if value.get("type") == "doc":
            return _document_text(value, depth).strip()
        return as_text(Record.of(value).first(*_DISPLAYED), depth + 1)
    if isinstance(value, list):
        return "\n".join(text for item in value if (text := as_text(item, depth + 1)))
    text = str(value).strip()
    return text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text  # pandas writes 12 as 12.0


def _document_text(node: object, depth: int) -> str:
    """Jira Cloud writes text in Atlassian Document Format, a tree of blocks."""
    if not isinstance(node, Mapping) or depth > _MAX_DEPTH:
        return ""
    if "text" in node:
        return str(node["text"])
    if node.get("type") == "hardBreak":
        return "\n"
    if "content" not in node:
        return Record.of(node).text("attrs.url", "attrs.text")
    inner = "".join(_document_text(child, depth + 1) for child in _listed(node["content"]))
    return inner.removesuffix("\n") + "\n"


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _unpacked(value: object) -> object:
    """Log exports put JSON in cells."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value
