"""Rows from JSON and JSON Lines, whatever envelope an API put them in."""

import json
from collections.abc import Iterator
from decimal import Decimal
from itertools import count
from pathlib import Path
from typing import TextIO

import ijson

from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.incidents.columns import COLUMNS
from dejahunt.knowledge.incidents.gauge import BLOCK, MAX_RECORD, Gauge, lines, safe_for_ijson
from dejahunt.knowledge.incidents.model import Skipped
from dejahunt.knowledge.incidents.record import Record, column_key
from dejahunt.knowledge.incidents.sources import Row, open_text
from dejahunt.knowledge.limits.markup import json_values

# Keys under which APIs put incidents. The vague ones count only in an object that is not itself an incident.
_PLAIN_ENVELOPES = ("incidents", "issues", "cases", "tickets")
_ENVELOPES = (*_PLAIN_ENVELOPES, "value", "results", "result", "incident", "data", "items", "records", "rows")
_SIGNS_OF_AN_INCIDENT = (*COLUMNS["title"], "id", "fields", "properties", "case")
_MOST_ENVELOPES = 3
_READING = {"multiple_values": True, "buf_size": BLOCK}


def json_rows(path: Path) -> Iterator[Row | Skipped]:
    """One document or several end to end, such as the pages of an API's answer."""
    numbers, last, gauge = count(1), 0, Gauge()
    try:
        with open_text(path) as text:
            prefix = _prefix(text)
            text.seek(0)
            for document in ijson.items(safe_for_ijson(text, gauge), prefix, **_READING):
                gauge.reset()
                for value in _unwrapped(document):
                    yield _row(f"record {(last := next(numbers))}", value)
    except (ijson.JSONError, ArithmeticError) as error:
        place = f" after record {last:,}" if last else ""
        fix = "Remove any comments, trailing commas, NaN and text around it, or export it again."
        raise UserError("bad_json", f"its JSON is cut short or invalid{place}. {fix}") from error


def json_lines_rows(path: Path) -> Iterator[Row | Skipped]:
    with open_text(path) as text:
        for number, whole in enumerate(lines(text), 1):
            line = whole.strip().removeprefix("\ufeff").removesuffix(",")
            if number == 1 and (len(whole) > MAX_RECORD or line in ("[", "{")):  # one document, misnamed
                yield from json_rows(path)
                return
            Gauge().count(whole, json_values(whole.encode()))
            if not line:
                continue
            try:
                values = list(_unwrapped(json.loads(line, parse_float=Decimal)))
            except (ValueError, ArithmeticError, RecursionError):
                yield Skipped(f"line {number}", "it is not valid JSON. Put one whole record on each line.")
                continue
            for place, value in enumerate(values, 1):
                yield _row(f"line {number}" + (f", record {place}" if len(values) > 1 else ""), value)


def _prefix(text: TextIO) -> str:
    """Where the list of incidents is in the first document, so that it is never in memory whole."""
    envelopes: tuple[str, ...] = _ENVELOPES
    keys: list[str] = []
    lists: list[str] = []
    gauge = Gauge()
    for prefix, event, value in ijson.parse(safe_for_ijson(text, gauge), **_READING):
        steps = prefix.split(".") if prefix else []
        if event == "start_array" and all(column_key(step) in envelopes for step in steps):
            return ".".join([*steps, "item"])
        if event == "start_array" and keys[-1:] == [prefix]:
            lists.append(prefix)
        if event == "end_map":
            gauge.reset()
            if not steps:
                break
        if not steps and event == "map_key":
            keys.append(value)
            envelopes = _PLAIN_ENVELOPES if column_key(value) in _SIGNS_OF_AN_INCIDENT else envelopes
    # `_contents` finds a lone list under any key, but only in a document that fits in memory.
    is_lone_list = len(keys) == len(lists) == 1 and envelopes == _ENVELOPES
    return f"{keys[0]}.item" if is_lone_list and text.buffer.tell() > MAX_RECORD // 20 else ""


def _unwrapped(value: object, depth: int = 0) -> Iterator[object]:
    inner = _contents(value) if depth < _MOST_ENVELOPES else None
    if inner is None:
        yield value
    else:
        for item in inner:
            yield from _unwrapped(item, depth + 1)


def _contents(value: object) -> list[object] | None:
    if isinstance(value, list):
        return value
    record = Record.of(value)
    if record.has(*_SIGNS_OF_AN_INCIDENT):
        return None
    for inner in map(record.get, _ENVELOPES):
        if isinstance(inner, list | dict):
            return inner if isinstance(inner, list) else [inner]
    lists = [inner for inner in record.values() if isinstance(inner, list)]
    return lists[0] if len(lists) == len(record) == 1 else None


def _row(where: str, value: object) -> Row | Skipped:
    if isinstance(value, dict):
        return Row(where, value.keys(), Record.of(value))
    return Skipped(where, 'it is not an object. Write each incident as {"title": …}.')
