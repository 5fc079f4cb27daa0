"""A Reply as Adaptive Cards, within Teams' limit."""

from collections.abc import Iterator

from dejahunt.bot.teams.buttons import actions
from dejahunt.bot.teams.runs import code, fill, label, paragraph
from dejahunt.bot.teams.web import Json
from dejahunt.bot.text import as_text
from dejahunt.handlers.blocks import (
    Aside,
    Block,
    Code,
    Heading,
    Item,
    Line,
    Listing,
    Paragraph,
    Title,
    with_small_print,
)
from dejahunt.handlers.messages import Reply, Request

PAGE_BYTES = 70_000  # of 100 KB, leaving room for the banner, the envelope and people's names
MAX_PAGES = 5
SUMMARY_CHARACTERS = 150


def render(reply: Reply, private_request: Request | None = None) -> list[Json]:
    """When there is too much, the body is cut and the warnings and buttons are kept."""
    body = [*_opening(reply)]
    for block, is_small in with_small_print(reply.blocks):
        body += _small_print(block) if is_small else _block(block)
    ending = [*_warnings(reply), *actions(reply, private_request)]
    pages = fill([*body, *ending], PAGE_BYTES)
    if len(pages) > MAX_PAGES:
        cut = _small("The rest is too long for Teams. Ask for one part of it, or use the terminal.")
        pages = [*pages[: MAX_PAGES - 1], fill([*cut, *ending], PAGE_BYTES)[0]]
    gist = as_text(Reply(reply.blocks[:3], reply.doubts, error=reply.error))[: SUMMARY_CHARACTERS * 2]
    return [message(page, gist, reply.banner) for page in pages]


def message(body: list[Json], summary: str, banner: str = "") -> Json:
    """`summary` is what a notification shows."""
    head = list(paragraph(label(banner, 200), weight="Bolder", size="Small")) if banner else []
    card = {
        "type": "AdaptiveCard",
        "version": "1.5",
        "msteams": {"width": "Full"},
        "body": [{"type": "Container", "style": "warning", "items": head}, *body] if head else body,
    }
    return {
        "type": "message",
        "summary": label(f"{banner} {summary}", SUMMARY_CHARACTERS),
        "attachments": [{"contentType": "application/vnd.microsoft.card.adaptive", "content": card}],
    }


def notice(line: Line, banner: str = "", *more: Json) -> Json:
    """A message of the adapter's own."""
    return message([*paragraph(line), *more], as_text(Reply([Paragraph(line)])), banner)


def _opening(reply: Reply) -> Iterator[Json]:
    for doubt in reply.doubts:
        yield from paragraph(f"⚠ {doubt.message}", weight="Bolder")
    if reply.error:
        yield from paragraph(reply.error.message, color="Attention")


def _warnings(reply: Reply) -> Iterator[Json]:
    for warning in reply.footnotes:
        yield from paragraph(f"⚠ {warning.message}", size="Small")


def _block(block: Block) -> Iterator[Json]:
    match block:
        case Title(text):
            yield from paragraph(text, "Medium", size="Large", weight="Bolder")
        case Heading(text):
            yield from paragraph(text, "Medium", weight="Bolder")
        case Paragraph(line):
            yield from paragraph(line, "Default")
        case Aside(line):
            yield from _small(line)
        case Listing(rows):
            for marker, line in rows:
                yield from _row(marker, line)
        case Code(text, language):
            yield from code(text, language)
        case Item():
            yield from _item(block)


def _row(marker: str, line: Line) -> Iterator[Json]:
    """Two columns, so that a step that wraps stays clear of its number."""
    lines = list(paragraph(line))
    columns = [
        {"type": "Column", "width": "auto", "items": list(paragraph(marker))},
        {"type": "Column", "width": "stretch", "spacing": "Small", "items": lines[:1]},
    ]
    yield {"type": "ColumnSet", "spacing": "Small", "columns": columns}
    yield from lines[1:]


def _item(item: Item) -> Iterator[Json]:
    yield from paragraph((item.label,), "Small")
    for line in item.body:
        yield from paragraph(line)
    yield from _small(item.remarks, "None")


def _small_print(block: Block) -> Iterator[Json]:
    if isinstance(block, Heading):
        yield from paragraph(block.text, "Default", size="Small", weight="Bolder")
    elif isinstance(block, Item):
        yield from paragraph((block.label, f" · {block.remarks}"), "Small", size="Small")
        for line in block.body:
            yield from _small(line, "None")


def _small(line: Line, spacing: str = "Small") -> Iterator[Json]:
    return paragraph(line, spacing, size="Small", isSubtle=True)
