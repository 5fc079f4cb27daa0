"""Carbon Black Cloud's Lucene syntax. A term is a Comparison with `:`, or a Literal if it has no field."""

import re
from collections.abc import Callable

from dejahunt.knowledge.hunting.parsing.tokens import Token, Tokens, UnreadableError
from dejahunt.knowledge.hunting.parsing.tree import Comparison, Literal, Logic, Name, Node

_TOKENS = r"""
    (?P<skip>\s+)
  | (?P<phrase>"(?:[^"\\]|\\[\s\S])*+"(?:~\d*+)?)
  | (?P<regex>/(?:[^/\\\n]|\\.)++/(?![^\s)]))
  | (?P<range>[\[{][^\[\]{}]*+[\]}])
  | (?P<symbol>&&|\|\||[-+!():])
  | (?P<term>(?![“”„‘’])(?:[^\s"():\\\[\]{}“”„]|\\[\s\S])++)
  | (?P<stray>.)
"""
_RANGE = re.compile(r".\s*\S+\s+TO\s+\S+\s*.")
_ESCAPE = re.compile(r"(?s)\\(.)")
_SPELLINGS = {"or": ("OR", "||"), "and": ("AND", "&&")}
_ESCAPE_IT = "Put a backslash before it, or put the value in double quotes."


def parse_carbon_black(text: str) -> Node:
    parser = _Parser(Tokens(text, _TOKENS))
    query = parser.group(None)
    parser.tokens.finish(_ESCAPE_IT)
    return query


class _Parser:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens

    def group(self, field: Name | None) -> Node:
        return self._joined("or", lambda: self._joined("and", lambda: self._clause(field)))

    def _joined(self, operator: str, parse: Callable[[], Node]) -> Node:
        operands = [parse()]
        while self.tokens.accept(*_SPELLINGS[operator]) or (operator == "and" and self._at_clause()):
            operands.append(parse())
        return operands[0] if len(operands) == 1 else Logic(operands[0].at, operator, tuple(operands))

    def _at_clause(self) -> bool:
        return self.tokens.next.text not in ("", ")", ":", "OR", "||")

    def _clause(self, field: Name | None) -> Node:
        with self.tokens.nested():
            self.tokens.accept("+")
            if sign := self.tokens.accept("NOT", "-", "!"):
                return Logic(sign.at, "not", (self._clause(field),))
            if self.tokens.next.kind == "term" and self.tokens.peek(1).text == ":":
                token = self.tokens.take()
                self.tokens.take()
                field = Name(token.at, token.text)
            if opening := self.tokens.accept("("):
                group = self.group(field)
                self.tokens.close(opening)
                return group
            value = self._value()
            return Comparison(field.at, ":", field, value) if field else value

    def _value(self) -> Literal:
        token = self.tokens.next
        if token.text == "-":
            raise UnreadableError(token.at, f"A `-` at the start of a value means NOT. {_ESCAPE_IT}")
        if token.kind in ("symbol", "end") or token.text in ("AND", "OR", "NOT"):
            raise self.tokens.missing("a value")
        if token.kind == "range" and not _RANGE.fullmatch(token.text):
            raise UnreadableError(token.at, "Brackets hold a range, as in `[1 TO 9]`. A list is `(a OR b)`.")
        return _literal(self.tokens.take())


def _literal(token: Token) -> Literal:
    if token.kind == "phrase":
        return Literal(token.at, "string", _unescaped(token.text.rpartition('"')[0][1:]))
    if token.kind != "term":
        return Literal(token.at, token.kind, token.text[1:-1])
    bare = _ESCAPE.sub("", token.text)
    if "*" not in bare and "?" not in bare:
        return Literal(token.at, "term", _unescaped(token.text))
    return Literal(token.at, "glob", _unescaped(_ESCAPE.sub(_bracketed, token.text)))


def _bracketed(escape: re.Match[str]) -> str:
    return f"[{escape[1]}]" if escape[1] in "*?[" else escape[0]


def _unescaped(text: str) -> str:
    return "".join(_ESCAPE.split(text))
