"""What the readers of tables and of JSON share."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TextIO

from charset_normalizer import from_bytes

from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.files import NOT_TEXT
from dejahunt.knowledge.incidents.record import Record

_ENCODINGS = ("utf_8", "utf_16", "cp1252")
_BLOCK = 1 << 20
_NOT_ASCII = bytes(range(128, 256))


@dataclass(frozen=True)
class Row:
    where: str
    columns: Collection[str]  # as the file spells them
    record: Record
    restricted: bool = False  # by a mark above the table


def open_text(path: Path) -> TextIO:
    """`files.read_text` for a file of any size. Its first block that is not ASCII shows its encoding."""
    with path.open("rb") as file:
        blocks = iter(partial(file.read, _BLOCK), b"")
        sample = next((block for block in blocks if not block.isascii()), b"")
    if len(sample) == _BLOCK and b"\0" not in sample:
        sample = sample.rstrip(_NOT_ASCII)  # the block may end inside a character
    # The first that fits, since logs look too messy for the library to judge which reading is best.
    fits = from_bytes(sample, cp_isolation=list(_ENCODINGS), threshold=1.0)
    for encoding in _ENCODINGS:
        if any(encoding in fit.could_be_from_charset for fit in fits):
            return path.open(encoding="utf-8-sig" if encoding == "utf_8" else encoding)
    raise UserError("not_text", NOT_TEXT)
