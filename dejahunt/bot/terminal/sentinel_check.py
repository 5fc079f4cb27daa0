"""What `doctor` finds out about Sentinel, by asking each API for a little."""

import threading
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta

from dejahunt.bot.terminal.finding import Finding
from dejahunt.knowledge.base import KnowledgeBase
from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.progress import unreported
from dejahunt.knowledge.sentinel.api import Patience
from dejahunt.knowledge.sentinel.model import Scope
from dejahunt.knowledge.sentinel.sync import SentinelSync


def check_sentinel(knowledge: KnowledgeBase) -> Iterator[Finding]:
    sentinel = knowledge.sentinel
    if not sentinel.is_wanted:
        return
    try:
        sentinel.config()
    except UserError as error:
        yield Finding("Sentinel", "problem", error.message)
        return
    yield _checked("Sentinel incidents", lambda: _feed(knowledge), is_set=sentinel.has_feed)
    yield _checked("Sentinel logs", lambda: _logs(knowledge), is_set=sentinel.has_logs)


def _checked(subject: str, probe: Callable[[], str], *, is_set: bool) -> Finding:
    try:
        return Finding(subject, "ok", probe())
    except UserError as error:
        return Finding(subject, "problem" if is_set else "warning", error.message)


def _feed(knowledge: KnowledgeBase) -> str:
    feed = knowledge.sentinel.feed()
    next(feed.pages(feed.listing(feed.modified, datetime.now(UTC)), Patience()))
    finished = SentinelSync(knowledge, unreported, threading.Event()).cursor().finished_at
    if finished is None:
        return f"{feed.api.name} answers. `dejahunt sync sentinel` brings them in, and so does `serve`."
    return f"{feed.api.name} answers. Last brought in at {finished:%Y-%m-%d %H:%M} UTC."


def _logs(knowledge: KnowledgeBase) -> str:
    knowledge.sentinel.logs().alerts(Scope(timedelta(hours=1)), 1)
    return "Log Analytics answers."
