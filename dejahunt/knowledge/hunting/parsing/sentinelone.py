"""SentinelOne's S1QL and PowerQuery. Filters are parsed; other commands are passed over."""

import re

from dejahunt.knowledge.hunting.parsing.expressions import ExpressionParser
from dejahunt.knowledge.hunting.parsing.tokens import Token, Tokens
from dejahunt.knowledge.hunting.parsing.tree import Literal, Name, Node, Pipeline, Stage, Values

_TOKENS = r"""
    (?P<skip>\s+|//[^\n]*)
  | (?P<string>\$?"(?:[^"\\]|\\[\s\S])*+"|'(?:[^'\\]|\\[\s\S])*+')
  | (?P<number>\d++(?:\.\d++)?(?!\w))
  | (?P<name>in~|(?i:(?:in|contains|matches):(?:any|match)case)|[$\#]?\w++(?:(?:\.|\\-)\w++|\[[\d*]++\])*+)
  | (?P<symbol>!(?:in|contains)\b|[=!]==?|[=!]~|~=|<>|[<>]=|&&|\|\||[-+*/%<>=!|,:?.()\[\]{}])
  | (?P<stray>.)
"""


def parse_sentinelone(text: str) -> Pipeline:
    """The source is the opening filter, which may be empty."""
    parser = _Parser(Tokens(text, _TOKENS))
    source = Values(0, ()) if parser.tokens.next.text == "|" else parser.expression()
    stages = []
    while parser.tokens.accept("|"):
        stages.append(parser.stage())
    parser.tokens.finish("Is a `|`, `and` or an operator missing before it?")
    return Pipeline(0, source, tuple(stages))


class _Parser(ExpressionParser):
    def stage(self) -> Stage:
        if self.tokens.next.kind != "name":
            raise self.tokens.missing("a command such as `filter` or `columns`")
        token = self.tokens.take()
        if token.text == "filter":
            return Stage(token.at, token.text, (self.expression(),))
        return Stage(token.at, token.text, words=self.tokens.pass_over_stage())

    def implies_and(self) -> bool:
        token = self.tokens.next
        return (token.kind in ("name", "string") or token.text in ("(", "!")) and token.text.lower() != "or"

    def string(self, token: Token) -> str:
        return re.sub(r"""\\([\\"'])""", r"\1", token.text.removeprefix("$")[1:-1])

    def value(self) -> Node:
        token = self.tokens.next
        if token.text == "null":
            return Literal(token.at, "null", self.tokens.take().text)
        if token.kind == "name" and "." in token.text:  # never a function, even before a parenthesis
            return Name(token.at, self.tokens.take().text)
        return super().value()
