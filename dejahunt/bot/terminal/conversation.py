"""Requests from a terminal: who is asking, and what they are shown."""

import getpass
from dataclasses import dataclass, replace
from functools import partial

from dejahunt.bot.outbox import queue_edits
from dejahunt.bot.settings import Settings
from dejahunt.bot.terminal.progress import showing_progress
from dejahunt.handlers.messages import Reply, Request
from dejahunt.handlers.router import Router
from dejahunt.knowledge.base import KnowledgeBase
from dejahunt.knowledge.cases.model import TERMINAL, Place
from dejahunt.knowledge.lazy import cached_property


@dataclass(frozen=True)
class Terminal:
    knowledge: KnowledgeBase
    settings: Settings
    channel: str | None = None
    user: str | None = None

    def request(self, text: str, channel: str | None = None, user: str | None = None) -> Request:
        """Whoever can open the data folder is of the team, unless they say that they are someone else."""
        user = user or self.user
        outsider = bool(user and self.settings.analysts) and user not in self.settings.analysts
        place = Place(channel or self.channel or TERMINAL)
        return Request(text, user or _login_name(), place, outsider=outsider)

    def ask(self, request: Request, *, with_edits: bool = False) -> Reply:
        """Posts to the request's own channel become part of the reply."""
        reply = self._router.handle(request, partial(queue_edits, self.knowledge.database, request))
        for post in reply.posts:
            if post.place.channel == request.place.channel and (with_edits or not post.is_edit):
                shown = post.for_team if post.for_team and not request.viewer.external else post.reply
                buttons = reply.buttons if post.key else [*dict.fromkeys([*reply.buttons, *shown.buttons])]
                reply = replace(reply, blocks=[*reply.blocks, *shown.blocks], buttons=buttons)
        return reply

    def prepare(self) -> None:
        with showing_progress() as progress:
            self.knowledge.prepare(progress)

    @cached_property
    def _router(self) -> Router:
        return Router(self.knowledge, before_search=self.prepare)


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "operator"
