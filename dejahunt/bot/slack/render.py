"""A Reply as Block Kit messages, within Slack's limits."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from dejahunt.bot.slack.incoming import SHARE
from dejahunt.bot.slack.mrkdwn import bold, code, label, pieces, prose
from dejahunt.bot.text import as_text
from dejahunt.handlers.blocks import (
    Aside,
    Block,
    Code,
    Heading,
    Item,
    Listing,
    Paragraph,
    Title,
    with_small_print,
)
from dejahunt.handlers.messages import Form, Reply, Request

Page = dict[str, Any]
Native = dict[str, Any]

TEXT_CHARACTERS = 2900  # of 3,000, leaving room for a code fence
PAGE_CHARACTERS = 12_000  # as JSON, since Slack does not say what it counts towards its 13,000 or so
PAGE_BLOCKS = 49  # of 50, leaving room for a banner
MAX_PAGES = 4  # a response URL can be used five times
BUTTON_CHARACTERS = 75
VALUE_CHARACTERS = 2000
MAX_BUTTONS = 24
FALLBACK_CHARACTERS = 300
PROMPT_CHARACTERS = 1200


def render(reply: Reply, private_request: Request | None = None) -> list[Page]:
    """`private_request` is given for a private reply, whose buttons Slack sends back with no thread."""
    opening = [f":warning: {bold(doubt.message)}" for doubt in reply.doubts]
    opening += [f":no_entry: {prose(reply.error.message)}"] if reply.error else []
    warnings = [f":warning: {prose(item.message)}" for item in reply.footnotes]
    blocks = [*_sections("\n".join(opening)), *_body(reply.blocks)]
    ending = [*_contexts("\n".join(warnings)), *_actions(reply, private_request)]
    fallback = label(
        as_text(Reply(reply.blocks[:6], reply.doubts, error=reply.error, banner=reply.banner))[
            : FALLBACK_CHARACTERS * 2
        ],
        FALLBACK_CHARACTERS,
    )
    banner = _contexts(f":test_tube: {bold(reply.banner)}") if reply.banner else []
    return [{"text": fallback, "blocks": [*banner, *page]} for page in _paginate(blocks, ending)]


def _body(blocks: list[Block]) -> Iterator[Native]:
    for is_small, marked in groupby(with_small_print(blocks), key=itemgetter(1)):
        run = [block for block, _ in marked]
        yield from _small_print(run) if is_small else _in_full(run)


def _small_print(blocks: Iterable[Block]) -> Iterator[Native]:
    lines: list[str] = []
    for block in blocks:
        if isinstance(block, Heading):
            yield from _contexts("\n".join(lines))
            lines = [bold(block.text)]
        elif isinstance(block, Item):
            lines += [_caption(block), *map(prose, block.body)]
    yield from _contexts("\n".join(lines))


def _in_full(blocks: Iterable[Block]) -> Iterator[Native]:
    heading = ""  # shares a section with what follows it, which saves a gap on a phone
    for block in blocks:
        match block:
            case Heading(text):
                heading += f"{bold(text)}\n"
                continue
            case Paragraph(line):
                yield from _sections(heading + prose(line))
            case Listing(rows):
                yield from _sections(heading + "\n".join(f"{mark} {prose(line)}" for mark, line in rows))
            case Item():
                yield from _sections(heading + _item(block))
            case _:
                yield from _sections(heading)
                yield from _standalone(block)
        heading = ""
    yield from _sections(heading)


def _standalone(block: Title | Aside | Code) -> Iterator[Native]:
    match block:
        case Title(text):
            yield {"type": "header", "text": {"type": "plain_text", "text": label(text, 150), "emoji": False}}
        case Aside(line):
            yield from _contexts(prose(line))
        case Code(text):
            for piece in filter(str.strip, pieces(code(text), TEXT_CHARACTERS)):
                yield {"type": "section", "text": _mrkdwn(f"```\n{piece}\n```")}


def _item(item: Item) -> str:
    quoted = [f">{prose(line)}".replace("\n", "\n>") for line in item.body]
    return "\n".join([_caption(item), *quoted])


def _caption(item: Item) -> str:
    return f"{prose((item.label,))}  ·  _{prose(item.remarks)}_"


def _sections(markup: str) -> list[Native]:
    return [
        {"type": "section", "text": _mrkdwn(piece)}
        for piece in pieces(markup, TEXT_CHARACTERS)
        if piece.strip()
    ]


def _contexts(markup: str) -> list[Native]:
    return [{"type": "context", "elements": [section["text"]]} for section in _sections(markup)]


def _mrkdwn(text: str) -> Native:
    """Verbatim, so that Slack adds no links or mentions of its own."""
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def _actions(reply: Reply, private_request: Request | None) -> Iterator[Native]:
    thread = private_request.place.thread if private_request else None
    buttons = [
        _button(
            f"request-{number}",
            button.label,
            text=button.text,
            guard=button.guard,
            thread=thread,
            form=_form(button.form),
        )
        for number, button in enumerate(reply.buttons[:MAX_BUTTONS])
    ]
    if private_request and reply.shareable:
        text, parent = private_request.text, private_request.parent
        buttons.append(
            _button(SHARE, "Share", text=text, parent=parent, guard=private_request.guard, thread=thread)
        )
        if buttons[-1] is None:
            yield from _contexts(
                "That was too long for a Share button. To show the channel, mention me there."
            )
    if any(buttons):
        yield {"type": "actions", "elements": list(filter(None, buttons))}


def _form(form: Form | None) -> Native | None:
    """It travels in the button, since Slack allows too little time to fetch it when that is pressed."""
    if form is None:
        return None
    return {"prompt": form.prompt[:PROMPT_CHARACTERS], "choices": form.choices, "title": form.title}


def _button(action_id: str, title: str, **request: object) -> Native | None:
    value = json.dumps(
        {"text": "", **{key: text for key, text in request.items() if text}}, ensure_ascii=False
    )
    if len(value) > VALUE_CHARACTERS:
        return None
    text = {"type": "plain_text", "text": label(title, BUTTON_CHARACTERS), "emoji": False}
    return {"type": "button", "action_id": action_id, "text": text, "value": value}


def _paginate(blocks: list[Native], ending: list[Native]) -> list[list[Native]]:
    """When there is too much, the body is cut and the warnings and buttons are kept."""
    pages = _fill([*blocks, *ending])
    if len(pages) <= MAX_PAGES:
        return pages
    cut = _contexts("The rest is too long for Slack. Ask for one part of it, or use the terminal.")
    return [*pages[: MAX_PAGES - 1], _fill([*cut, *ending])[0]]


def _fill(blocks: list[Native]) -> list[list[Native]]:
    pages: list[list[Native]] = [[]]
    used = 0
    for block in blocks:
        size = len(json.dumps(block, ensure_ascii=False))
        if pages[-1] and (used + size > PAGE_CHARACTERS or len(pages[-1]) == PAGE_BLOCKS):
            pages.append([])
            used = 0
        pages[-1].append(block)
        used += size
    return pages
