"""One line of `doctor`'s report."""

from typing import Literal, NamedTuple

Level = Literal["ok", "warning", "problem"]


class Finding(NamedTuple):
    subject: str
    level: Level
    message: str
