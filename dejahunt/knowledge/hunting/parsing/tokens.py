"""Cutting a query into tokens, and stepping through them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

MAX_CHARACTERS = 500_000
MAX_DEPTH = 40
CURLY_QUOTES = "“”„‟‘’‚«»"
BRACKETS = {"(": ")", "[": "]", "{": "}"}
_CURLY = re.compile(f"[{CURLY_QUOTES}]")


class UnreadableError(Exception):
    """The text is not a query in this language. The message names the fix."""

    def __init__(self, at: int, message: str, code: str = "syntax") -> None:
        super().__init__(message)
        self.at, self.message, self.code = at, message, code


class TooComplexError(UnreadableError):
    """It may well be a query, but is more than we read."""


class Token(NamedTuple):
    kind: str  # the name of the group that matched it, or `end`
    text: str
    at: int

    @property
    def shown(self) -> str:
        return "the end of the query" if self.kind == "end" else f"`{self.text[:40]}`"


class Tokens:
    def __init__(self, text: str, pattern: str) -> None:
        """`pattern` has a named group for each kind of token. `skip` is dropped, and `stray` refused."""
        if len(text) > MAX_CHARACTERS:
            raise TooComplexError(0, f"It is over {MAX_CHARACTERS:,} characters long. Check it in parts.")
        self.text = text
        self._tokens = []
        for found in re.finditer(pattern, text, re.VERBOSE):
            if found.lastgroup == "stray":
                raise _stray(text, found.start())
            if found.lastgroup != "skip":
                self._tokens.append(Token(found.lastgroup or "", found[0], found.start()))
        self._tokens.append(Token("end", "", len(text.rstrip())))
        self._index = self._depth = 0
        self.next = self._tokens[0]

    def peek(self, ahead: int) -> Token:
        return self._tokens[max(0, min(self._index + ahead, len(self._tokens) - 1))]

    def take(self) -> Token:
        taken = self.next
        if taken.kind != "end":
            self._index += 1
            self.next = self._tokens[self._index]
        return taken

    def accept(self, *texts: str) -> Token | None:
        return self.take() if self.next.text in texts else None

    def expect(self, text: str) -> Token:
        if self.next.text != text:
            raise self.missing(f"`{text}`")
        return self.take()

    def close(self, opening: Token) -> None:
        closing = BRACKETS[opening.text]
        if self.next.text in ("", "|", ";"):
            raise UnreadableError(opening.at, f"This `{opening.text}` is never closed. Add `{closing}`.")
        self.expect(closing)

    def missing(self, what: str) -> UnreadableError:
        after = f" after {self.peek(-1).shown}" if self._index else ""
        return UnreadableError(self.next.at, f"Expected {what}{after}, but found {self.next.shown}.")

    def finish(self, advice: str) -> None:
        if self.next.text in BRACKETS.values():
            raise UnreadableError(self.next.at, f"This {self.next.shown} closes nothing. Remove it.")
        if self.next.kind != "end":
            raise UnreadableError(self.next.at, f"{self.next.shown} is unexpected here. {advice}")

    def pass_over(self) -> list[Token]:
        """Take one token, or a bracket and all that is in it."""
        passed, opened = [], []
        while True:
            passed.append(token := self.take())
            if token.text in BRACKETS:
                opened.append(token)
            while opened and self.next.text in ("", ")", "]", "}"):
                self.close(opened.pop())
            if not opened:
                return passed

    def pass_over_stage(self) -> tuple[str, ...]:
        """Take the rest of a pipeline's stage, and return its words."""
        words: list[str] = []
        while self.next.text not in ("", "|", ")", "]", "}"):
            words += [passed.text for passed in self.pass_over()]
        return tuple(words)

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise TooComplexError(self.next.at, f"It is nested over {MAX_DEPTH} deep. Check it in parts.")
        yield
        self._depth -= 1


def _stray(text: str, at: int) -> UnreadableError:
    character, line = text[at], text[at:].partition("\n")[0]
    curly = _CURLY.search(line)
    if curly and (character in "\"'" or curly.start() == 0):
        message = f"{curly[0]} is a typographic quote, as chat and word processors make. Type a straight one."
        return UnreadableError(at + curly.start(), message, "typographic_quote")
    if character in "\"'":
        escaped = " A backslash before a quote escapes it: double the backslash." * (f"\\{character}" in line)
        return UnreadableError(at, f"This string is never closed. Add {character} at its end.{escaped}")
    shown = character if character.isprintable() else f"U+{ord(character):04X}"
    return UnreadableError(at, f"The character {shown} cannot stand here. Remove it, or put it in quotes.")
