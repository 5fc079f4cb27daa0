"""Text comparisons as wildcard patterns and as regular expressions, in forms that are safe to paste."""

import re
from collections.abc import Iterable
from enum import Enum

from dejahunt.knowledge.hunting.plan import Op


class Wild(Enum):
    ANY = "*"
    ONE = "?"


Pattern = list[str | Wild]  # matches the whole text

_GLOB_PIECE = re.compile(r"\[([*?\[])\]|([*?])|([^*?\[]+|\[)")
_REGEX_PIECE = re.compile(r"\\?.", re.DOTALL)
_REGEX_ESCAPES = {ord(character): f"\\{character}" for character in r"\.^$*+?()[]{}|"}


def pasteable(text: str) -> bool:
    """False for what chat would turn into a link or a code fence, and for characters that cannot be seen."""
    return text.isprintable() and "://" not in text and "``" not in text


def visible(text: str) -> str:
    """With UTF-16 escapes in place of the characters that cannot be seen."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else _units(character) for character in text)


def pattern_of(op: Op, value: str) -> Pattern:
    if op is Op.GLOB:
        return [Wild(wild) if wild else kept or text for kept, wild, text in _GLOB_PIECE.findall(value)]
    before = [] if op in (Op.EQUALS, Op.STARTS_WITH) else [Wild.ANY]
    after = [] if op in (Op.EQUALS, Op.ENDS_WITH) else [Wild.ANY]
    return [*before, value, *after]


def regex_of(op: Op, value: str) -> str:
    """For an engine that searches, and that the caller tells to ignore case."""
    pattern = pattern_of(op, value)
    start = "" if pattern[0] is Wild.ANY else "^"
    end = "" if pattern[-1] is Wild.ANY else "$"
    inner = pattern[0 if start else 1 : None if end else -1]
    return start + "".join(map(_regex_piece, inner)) + end or ".*"


def coded(regex: str, also: Iterable[str] = ()) -> str:
    """The same expression, with character codes in place of whatever is not pasteable, and of `also`."""
    awkward = {"`", *also}
    pieces = [
        _code(piece[-1]) if piece[-1] in awkward or not piece.isprintable() else piece
        for piece in _REGEX_PIECE.findall(regex)
    ]
    if pieces and pieces[-1].endswith("\\"):
        pieces[-1] = _code("\\")  # it might be read as escaping the closing quote
    return "".join(pieces).replace("://", r":\/\/")


def _regex_piece(piece: str | Wild) -> str:
    if isinstance(piece, Wild):
        return ".*" if piece is Wild.ANY else "."
    return piece.translate(_REGEX_ESCAPES)


def _code(character: str) -> str:
    number = ord(character)
    return f"\\x{number:02x}" if number < 0x100 else f"\\x{{{number:x}}}"


def _units(character: str) -> str:
    return "".join(
        f"\\u{unit}" for unit in character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    )
