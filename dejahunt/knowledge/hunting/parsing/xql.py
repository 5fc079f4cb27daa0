"""Cortex XQL. Filters and field lists are parsed; other stages are passed over, brackets balanced."""

import re

from dejahunt.knowledge.hunting.parsing.expressions import ExpressionParser
from dejahunt.knowledge.hunting.parsing.tokens import Token, Tokens
from dejahunt.knowledge.hunting.parsing.tree import Computed, Literal, Node, Pipeline, Stage

_TOKENS = r'''
    (?P<skip>\s+|//[^\n]*|/\*[\s\S]*?(?:\*/|\Z))
  | (?P<string>"""(?:[^"\\]|\\[\s\S]|"(?!""(?!")))*+"""|"[^"]*+"|'[^'\n]*+')
  | (?P<number>\d++(?:\.\d++)?(?!\w))
  | (?P<name>in~|(?:in|contains|matches):(?:any|match)case|\$?\w++(?:\.\w++)*+|`[^`\n]++`)
  | (?P<symbol>->|!~=|!(?:in|contains)\b|[=!]==?|[=!]~|~=|<>|[<>]=|&&|\|\||[-+*/%<>=!|,;:.()\[\]{}])
  | (?P<stray>.)
'''


def parse_xql(text: str) -> Pipeline:
    """The source is the first stage, which is usually `config`, `dataset` or `preset`."""
    parser = _Parser(Tokens(text, _TOKENS))
    parser.tokens.accept("|")
    first, stages = parser.stage(), []
    while parser.tokens.accept("|"):
        stages.append(parser.stage())
    parser.tokens.finish("Is a `|`, `and` or an operator missing before it?")
    return Pipeline(0, first, tuple(stages))


class _Parser(ExpressionParser):
    def stage(self) -> Stage:
        if self.tokens.next.kind != "name":
            raise self.tokens.missing("a stage such as `dataset` or `filter`")
        token = self.tokens.take()
        name = token.text.lower()
        if name == "filter":
            return Stage(token.at, name, (self.expression(),))
        return Stage(token.at, name, words=self.tokens.pass_over_stage())

    def string(self, token: Token) -> str:
        """A star that stands for itself comes back as `[*]`, since any other is a wildcard."""
        if token.text.startswith('"""') and len(token.text) >= len('"""') * 2:
            return re.sub(r'\\([\\"*])', lambda m: "[*]" if m[1] == "*" else m[1], token.text[3:-3])
        return token.text[1:-1]

    def value(self) -> Node:
        token = self.tokens.next
        if token.kind == "string" and token.text[0] == "'":
            raise self.tokens.missing("a string in double quotes")
        if token.text.startswith("$") or token.text.lower() == "null":
            return Literal(token.at, "null" if token.text[0] != "$" else "unread", self.tokens.take().text)
        if token.text.upper().startswith("ENUM."):
            return Literal(token.at, "enum", self.tokens.take().text[len("ENUM.") :])
        if token.text == "(" and self.tokens.peek(1).text in ("dataset", "preset", "config", "datamodel"):
            self.tokens.pass_over()
            return Literal(token.at, "unread")
        value = super().value()
        if not self.tokens.accept("->"):
            return value
        self.tokens.pass_over()
        while self.tokens.next.text in ("[", "{", "."):
            self.tokens.accept(".")
            self.tokens.pass_over()
        return Computed(token.at, (value,))
