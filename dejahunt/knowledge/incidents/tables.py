"""Rows from a table, wherever its header is, and the cells of a CSV file."""

import csv
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path

from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.files import NOT_TEXT
from dejahunt.knowledge.incidents.gauge import Gauge, lines
from dejahunt.knowledge.incidents.model import Skipped
from dejahunt.knowledge.incidents.record import Record, column_key
from dejahunt.knowledge.incidents.sources import Row, open_text
from dejahunt.knowledge.incidents.words import is_restricted

Cells = list[str]
Recognise = Callable[[Cells], int]  # how many of these cells are names of known columns

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # rows
MAX_CELL = 10_000_000  # characters
MAX_COLUMNS = 16_384  # as in Excel
_LONG_CELL = f"a cell has over {MAX_CELL:,} characters. Shorten it, or close the quote that opens it."
_STRAY_QUOTE = 'a quote is out of place. Close it, and write "" for one inside a cell.'


def csv_rows(path: Path, recognise: Recognise) -> Iterator[Row | Skipped]:
    """The separator is the one that gives the best header."""
    csv.field_size_limit(MAX_CELL)

    def merit(separator: str) -> tuple[int, int]:
        top = islice(_csv_cells(path, separator), HEADER_WITHIN)
        return max((_merit(cells, recognise) for cells in top), default=(0, 0))

    return table_rows(_csv_cells(path, max(SEPARATORS, key=merit)), recognise)


def _csv_cells(path: Path, separator: str) -> Iterator[Cells | Skipped]:
    gauge = Gauge()

    def measured(line: str) -> str:
        gauge.count(line, line.count(separator))
        return line

    with open_text(path) as text:
        # Unless it is strict, the reader lets one stray quote swallow the rows below in silence.
        reader = csv.reader(
            map(measured, lines(text)), delimiter=separator, skipinitialspace=True, strict=True
        )
        while True:
            gauge.reset()
            first = reader.line_num + 1
            try:
                yield [cell.strip() for cell in next(reader)]
            except StopIteration:
                return
            except csv.Error as error:
                where = f"lines {first} to {reader.line_num}" if reader.line_num > first else f"line {first}"
                yield Skipped(where, _LONG_CELL if "field limit" in str(error) else _STRAY_QUOTE)


def _merit(cells: Cells | Skipped, recognise: Recognise) -> tuple[int, int]:
    """A header has the most known names. Failing any, it is the first of the widest rows."""
    return (0, 0) if isinstance(cells, Skipped) else (recognise(cells), sum(map(bool, cells)))


def table_rows(
    table: Iterator[Cells | Skipped], recognise: Recognise, prefix: str = ""
) -> Iterator[Row | Skipped]:
    numbered = enumerate(table, 1)
    top = list(islice(numbered, HEADER_WITHIN))
    start, header = max(top, key=lambda row: _merit(row[1], recognise), default=(0, []))
    if isinstance(header, Skipped):
        yield header
        return
    if any("\0" in name for name in header):
        raise UserError("not_text", NOT_TEXT)
    if len(header) > MAX_COLUMNS:
        raise UserError("too_large", f"it has over {MAX_COLUMNS:,} columns. Export fewer.")
    columns, keys = [name for name in header if name], [column_key(name) for name in header]
    above = [cell for _, cells in top[: max(start - 1, 0)] if isinstance(cells, list) for cell in cells]
    restricted = is_restricted("", *above)
    for number, cells in chain(top[start:], numbered):
        where = f"{prefix}row {number}"
        if isinstance(cells, Skipped):
            yield cells
        elif any(cells[len(header) :]):
            yield Skipped(
                where, "it has more cells than the header. Name each column, and quote any separator."
            )
        elif len(cells) == 1 and cells[0] and len(header) > 2:
            yield Skipped(where, "it has one cell, like a note or a total. If it is an incident, fill it in.")
        elif any(cells) and not _repeats(cells, keys):
            padded = chain(cells, [""] * (len(header) - len(cells)))
            yield Row(where, columns, Record.from_pairs(zip(header, padded, strict=False)), restricted)


def _repeats(cells: Cells, keys: list[str]) -> bool:
    """Exports that were joined end to end have the header again in the middle."""
    return all(column_key(cell) == key for cell, key in zip(cells, keys, strict=False)) and len(cells) >= len(
        keys
    )
