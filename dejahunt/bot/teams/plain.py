"""What a Teams message says, as plain text."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from html.parser import HTMLParser
from typing import Any

from dejahunt.bot.teams.activity import Attachment, Message

MENTION = re.compile(r"<at(?: [^<>]*)?>(.*?)</at>")
# Not all of HTML's, or `&copy=1` in a pasted URL would change.
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&nbsp;": " ", "&amp;": "&"}
_BREAKS = ("br", "p", "div", "li", "tr", "blockquote", "h1", "h2", "h3", "h4")
_NEVER_CLOSED = ("br", "img", "hr", "col", "wbr")
_CARD_CONTENT = (
    *("title", "subtitle", "activityTitle", "activitySubtitle", "text", "activityText", "codeSnippet"),
    *("body", "items", "columns", "rows", "cells", "sections", "facts", "messagePreview"),
)


def unescaped(text: str) -> str:
    text = re.sub(r"<quoted messageId=[^<>]*>", "", text)
    return re.sub("|".join(_ENTITIES), lambda entity: _ENTITIES[entity[0]], text)


class Html(HTMLParser):
    """The author's own words, with mentions as `<at>Name</at>`, and apart from them what they quoted."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self._own: list[str] = []
        self._quoted: list[str] = []
        self._into = self._own
        # Each tag, its closing text and what it interrupted.
        self._open: list[tuple[str, str, list[str]]] = []
        self._in_block = False
        self.feed(html)
        self.close()
        self.text, self.quote = _tidy(self._own), _tidy(self._quoted)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        outer, opening, closing = self._into, "", ""
        if given.get("itemtype", "").endswith(("/Reply", "/Forward")):
            self._into = self._quoted
        elif given.get("itemprop") in ("mri", "time"):  # the head of a quotation
            self._into = []
        elif tag == "at" or given.get("itemtype", "").endswith("/Mention"):
            opening, closing = "<at>", "</at>"
        elif tag in ("pre", "codeblock") and not self._in_block:
            opening, closing, self._in_block = "\n```\n", "\n```\n", True
        elif tag == "code" and not self._in_block:
            opening = closing = "`"
        elif tag in _BREAKS:
            self._break(always=tag == "br")
        elif tag in ("td", "th"):
            closing = " "
        elif tag == "a":
            closing = given.get("href", "")
        self._into.append(opening)
        if tag not in _NEVER_CLOSED:
            self._open.append((tag, closing, outer))

    def handle_endtag(self, tag: str) -> None:
        if not self._open or self._open[-1][0] != tag:
            return
        _, closing, outer = self._open.pop()
        self._into.append(_target(closing, "".join(self._into[-1:])) if tag == "a" else closing)
        if tag in _BREAKS:
            self._break()
        self._in_block &= "```" not in closing
        self._into = outer

    def handle_data(self, data: str) -> None:
        if self._in_block or data.strip("\r\n"):
            self._into.append(data)

    def _break(self, *, always: bool = False) -> None:
        if always or not next(filter(None, reversed(self._into)), "\n").endswith("\n"):
            self._into.append("\n")


def _target(url: str, label: str) -> str:
    """Teams links a bare address to itself. Any other label hides where the link leads."""
    bare = re.sub(r"^(https?://|mailto:|tel:)", "", url).rstrip("/").lower()
    return "" if bare in label.lower() else f" {url}"


def _tidy(pieces: list[str]) -> str:
    return "".join(pieces).replace("\xa0", " ").replace("\r", "").strip()


def message_text(message: Message) -> str:
    """Alert bots usually leave the body empty and attach a card."""
    body = Html(message.body.content)
    parts = [message.subject, body.quote, MENTION.sub(r"\1", body.text), *_cards(message.attachments)]
    return "\n".join(filter(None, dict.fromkeys(part.strip() for part in parts)))


def _cards(attachments: list[Attachment]) -> Iterator[str]:
    for attachment in attachments:
        with suppress(ValueError, RecursionError):
            content = attachment.content
            yield from _content(json.loads(content) if isinstance(content, str) else content)


def _content(node: Any) -> Iterator[str]:
    if isinstance(node, str):
        yield re.sub(r"\*\*|</?(?:b|strong|p|br) ?/?>", "", node)
    elif isinstance(node, list):
        for child in node:
            yield from _content(child)
    elif not isinstance(node, dict):
        return
    elif isinstance(node.get("inlines"), list):
        yield "".join(_content(node["inlines"]))
    elif "value" in node and (label := node.get("title") or node.get("name")):
        yield f"{label}: {node['value']}"
    else:
        yield from (line for key in _CARD_CONTENT for line in _content(node.get(key)))
