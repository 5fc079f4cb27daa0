"""A Reply as plain, defanged text: for a terminal, a program or a notification."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from dejahunt.handlers.blocks import (
    Aside,
    Block,
    Channel,
    Code,
    Heading,
    Item,
    Line,
    Link,
    Listing,
    Paragraph,
    Person,
    Span,
    Strong,
    Title,
    spans_of,
    with_small_print,
)
from dejahunt.handlers.messages import Reply
from dejahunt.knowledge.indicators.defang import defang, printable

Role = Literal["title", "heading", "text", "aside", "code", "warning", "error", "banner"]


@dataclass(frozen=True)
class Row:
    text: str
    role: Role = "text"
    margin: str = ""  # what goes before its first line; later lines are indented as far
    aside: str = ""

    def __str__(self) -> str:
        text = self.text.replace("\n", "\n" + " " * len(self.margin))
        return f"{self.margin}{text}{'  ' if self.aside else ''}{self.aside}"


GAP = Row("")


def as_text(reply: Reply) -> str:
    return "\n".join(map(str, rows_of(reply)))


def rows_of(reply: Reply) -> list[Row]:
    rows = [Row(_prose(doubt.message), "warning", "! ") for doubt in reply.doubts]
    rows += [Row(_prose(reply.error.message), "error")] if reply.error else []
    before, was_small = None, False
    for block, is_small in with_small_print(reply.blocks):
        is_joined = isinstance(before, Heading) or (is_small and was_small)
        if rows and not is_joined and isinstance(block, Title | Heading | Paragraph):
            rows.append(GAP)
        rows += _rows(block)
        before, was_small = block, is_small
    warnings = [Row(_prose(item.message), "warning", "! ") for item in reply.footnotes]
    banner = [Row(f"[{reply.banner}]", "banner")] if reply.banner else []
    return [*banner, *rows, *([GAP, *warnings] if warnings else [])]


def _rows(block: Block) -> Iterator[Row]:
    match block:
        case Title(text):
            yield Row(_prose(text), "title")
        case Heading(text):
            yield Row(_prose(text), "heading")
        case Paragraph(line):
            yield Row(_prose(line))
        case Aside(line):
            yield Row(_prose(line), "aside", " ")
        case Listing(rows):
            yield from (Row(_prose(line), margin=f" {marker} ") for marker, line in rows)
        case Code(text, "diagnostics"):
            yield Row(printable(text), "code")  # editors look for `file:line:` at the margin
        case Code(text):
            yield Row(printable(text), "code", "    ")  # to be copied, and nothing here would fetch a URL
        case Item():
            title = _prose(block.title) + " (weak match)" * block.weak
            yield Row(title, margin=" ", aside=_prose(block.source.attribution))
            yield from (Row(_prose(line), margin="   ") for line in block.body)
            if block.url and block.source.kind != "technique":  # a technique's ID says where its page is
                yield Row(printable(block.url), "code", "   ")


def _prose(line: Line) -> str:
    return printable("".join(map(_span, spans_of(line))))


def _span(span: Span) -> str:
    match span:
        case Strong(text):
            return defang(text)
        case Person(name):
            return f"@{name}"
        case Channel(name):
            return f"#{name}"
        case Link(_, url):
            return url
    return defang(span)
