"""Lines of standard input, read in bounded memory."""

from typing import IO, AnyStr

from dejahunt.handlers.router import TOO_LARGE
from dejahunt.knowledge.errors import UserError

LONGEST = 10_000_000  # twice the largest request and its parent, with every character escaped as JSON


def next_line(stream: IO[AnyStr]) -> AnyStr:
    """Raises EOFError at the end, as `input` does. A line that is too long is skipped and refused."""
    line = stream.readline(LONGEST)
    if not line:
        raise EOFError
    if not _is_cut(line):
        return line
    while _is_cut(line):
        line = stream.readline(LONGEST)
    raise UserError("too_large", TOO_LARGE)


def _is_cut(line: str | bytes) -> bool:
    return len(line) == LONGEST and line[-1] not in ("\n", ord("\n"))
