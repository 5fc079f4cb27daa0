"""An export may be of any size, but each of its records must fit in memory."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any, TextIO

import ijson

from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.limits.markup import MAX_DEPTH, MAX_JSON_VALUES, json_values, too_deep

MAX_RECORD = 100_000_000  # characters
BLOCK = 1 << 20  # a long string is scanned again with each block, so they must be few
_DEEPER = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
# Python converts 4,300 digits at most, and half of those would be in one block. Four may end an escape.
_MANY_DIGITS = re.compile(rb"(?<!\d)(\d{4})\d{2000,}")


class Gauge:
    """Measures what was read since the last record ended, all of which is in memory at once."""

    def __init__(self) -> None:
        self._characters = self._values = 0

    def reset(self) -> None:
        self._characters = self._values = 0

    def count(self, text: str, values: int) -> None:
        self._characters += len(text)
        self._values += values
        if self._characters > MAX_RECORD or self._values > MAX_JSON_VALUES:
            limit = f"{MAX_RECORD:,} characters or {MAX_JSON_VALUES:,} values"
            fix = "Export it again as a plain list, with one incident in each row or record."
            raise UserError("too_large", f"one of its rows or records has over {limit}. {fix}")


def lines(text: TextIO) -> Iterator[str]:
    """A line that is too long for a `Gauge` comes in pieces."""
    return iter(partial(text.readline, MAX_RECORD + 1), "")


def safe_for_ijson(text: TextIO, gauge: Gauge) -> Any:
    """ijson takes room that grows with the square of the depth, and an endless number crashes the process."""
    return ijson.from_iter(_tried_blocks(text, gauge))


def _tried_blocks(text: TextIO, gauge: Gauge) -> Iterator[bytes]:
    events, depth = ijson.sendable_list(), 0
    parser = ijson.basic_parse_coro(events, multiple_values=True)
    for block in iter(partial(text.read, BLOCK), ""):
        gauge.count(block, json_values(encoded := block.encode()))
        trial, shortened = _MANY_DIGITS.subn(rb"\1x", encoded)  # still valid only inside a string
        try:
            parser.send(trial)
        except ijson.JSONError as error:  # any other is for the reader to meet, after the records before it
            if shortened:
                raise UserError("bad_json", "it has a number of thousands of digits. Quote it.") from error
        for event, _ in events:
            if (depth := depth + _DEEPER.get(event, 0)) > MAX_DEPTH:
                raise too_deep()
        events.clear()
        yield encoded
