"""Requests and replies as JSON, one to a line."""

import json
import sys
from dataclasses import asdict, replace
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from dejahunt.bot.terminal.conversation import Terminal
from dejahunt.bot.terminal.lines import next_line
from dejahunt.bot.text import as_text
from dejahunt.handlers.messages import Audience, Reply, Request
from dejahunt.knowledge.cases.model import Place
from dejahunt.knowledge.errors import UserError

AUDIENCES = {
    "public": Audience(external=False, private=False),
    "private": Audience(external=False, private=True),
    "external": Audience(external=True, private=None),
}


class _Line(BaseModel):
    # A misspelt `audience` must not pass for a public one.
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    text: str
    channel: str | None = None
    thread: str | None = None
    user: str | None = None
    audience: Literal["public", "private", "external"] | None = None
    id: str | None = None
    parent: str | None = None
    guard: str | None = None


def chat_in_json(terminal: Terminal) -> None:
    while True:
        try:
            if (line := next_line(sys.stdin.buffer)).strip():
                print_json(terminal.ask(_request(terminal, line), with_edits=True))
        except EOFError:
            return
        except UserError as error:
            print_json(Reply.failure(error.code, error.message))


def _request(terminal: Terminal, raw: bytes) -> Request:
    try:
        line = _Line.model_validate_json(raw.decode("utf-8-sig", errors="replace"))
    except ValidationError as error:
        problem = error.errors()[0]
        where = "".join(f"`{step}`: " for step in problem["loc"])
        fix = (
            f"Send one JSON object a line, with `text` and any of {', '.join(list(_Line.model_fields)[1:])}."
        )
        raise UserError("bad_request", f"{where}{problem['msg']}. {fix}") from error
    request = terminal.request(line.text, line.channel, line.user)
    return replace(
        request,
        place=Place(request.place.channel, line.thread or None),
        audience=AUDIENCES[line.audience or "public"],
        id=line.id,
        parent=line.parent or "",
        guard=line.guard,
    )


def print_json(reply: Reply) -> None:
    fields = {
        "ok": reply.error is None,
        "verb": reply.verb or None,
        "text": as_text(reply),
        "sources": [asdict(source) for source in reply.sources],
        "warnings": [asdict(warning) for warning in reply.warnings],
        "buttons": [
            {"label": button.label, "text": button.text} | ({"guard": button.guard} if button.guard else {})
            for button in reply.buttons
        ],
        "error": asdict(reply.error) if reply.error else None,
        "data": reply.data,
    }
    print(json.dumps(fields), flush=True)
