"""Slack, as the inbox and the outbox see it."""

import asyncio
import logging
import re
from dataclasses import replace

from dejahunt.bot.platform import Arrival, Route
from dejahunt.bot.settings import Settings
from dejahunt.bot.slack.audience import Audiences, is_private
from dejahunt.bot.slack.delivery import Delivery
from dejahunt.bot.slack.people import People
from dejahunt.bot.slack.plain import message_text
from dejahunt.bot.slack.render import Page, render
from dejahunt.bot.slack.workspace import CALL_FAILED, Workspace, cause_of, patiently
from dejahunt.handlers.drill.arguments import channels_to_enter
from dejahunt.handlers.messages import Audience, Reply, Request
from dejahunt.knowledge.errors import Caveat
from dejahunt.knowledge.store.database import Database

log = logging.getLogger(__name__)

_MENTION = re.compile(r"@([UW][A-Z0-9]+)\b")
_CHANNEL = re.compile(r"[CGD][A-Z0-9]+")
FORM_SECONDS = 2  # of the three in which a press must be acknowledged
UNCHECKED = Caveat(
    "audience_unknown",
    "Slack would not tell me who can read this, so I used only public material,"
    " and a case that starts now is seen here only. Run `dejahunt doctor`.",
)
UNREAD = Caveat(
    "parent_unread", "I could not read the message above. Paste its text, or use the shortcut on it."
)


class Slack:
    def __init__(self, workspace: Workspace, settings: Settings, database: Database) -> None:
        self.workspace = workspace
        self.people = People(workspace, settings.analysts, database)
        self._audiences = Audiences(workspace, self.people, settings.trusted_channels)
        self._delivery = Delivery(workspace.client)

    def serves(self, channel: str) -> bool:
        return ":" not in channel

    async def show_working(self, route: Route) -> None:
        await self._delivery.show_working(route)

    async def complete(self, arrival: Arrival) -> Request:
        request, route = arrival.request, arrival.route
        conversation = (
            {"is_im": True} if route.direct else await self._audiences.conversation(request.place.channel)
        )
        if conversation is not None and request.audience.external:
            conversation["is_ext_shared"] = True  # the event said so
        internal = await self._audiences.is_internal(route, conversation)
        parent = request.parent or await self._parent(request)
        return replace(
            request,
            audience=Audience(external=not internal, private=is_private(conversation)),
            outsider=await self._audiences.is_outsider(route),
            parent=parent or "",
            platform="slack",
            channels=await self._channels(request),
            names=await self.people.names([request.author, *_MENTION.findall(request.text)[:1]]),
            caveats=(*request.caveats, *[UNCHECKED] * (internal is None), *[UNREAD] * (parent is None)),
        )

    async def is_internal(self, route: Route) -> bool:
        alone = route.ephemeral or route.direct
        conversation = None if alone else await self._audiences.conversation(route.place.channel)
        return bool(await self._audiences.is_internal(route, conversation))

    async def is_private(self, channel: str) -> bool | None:
        if not _CHANNEL.fullmatch(channel):
            return None
        return is_private(await self._audiences.conversation(channel, insist=True))

    def pages(self, reply: Reply, private_request: Request | None) -> list[Page]:
        uploads = ({"file": {"name": file.name, "content": file.content}} for file in reply.files)
        return [*render(reply, private_request), *uploads]

    async def send(self, route: Route, page: Page, *, edit: str | None = None) -> str | None:
        return await self._delivery.send(route, page, edit)

    async def open_form(self, trigger: str, view: Page) -> bool:
        try:
            await asyncio.wait_for(
                self.workspace.client.views_open(trigger_id=trigger, view=view), FORM_SECONDS
            )
        except CALL_FAILED as error:
            log.warning("Cannot open a form (%s)", cause_of(error))
            return False
        return True

    async def _channels(self, request: Request) -> dict[str, str | None]:
        wanted = channels_to_enter(request.text)
        channels = [] if wanted is None else wanted or [request.place.channel]
        return {channel: await self._name_if_open_to(request, channel) for channel in channels}

    async def _name_if_open_to(self, request: Request, channel: str) -> str | None:
        """The bot must be in it, and so must the author if it is private."""
        found = await self._audiences.conversation(channel) if _CHANNEL.fullmatch(channel) else None
        if not found or not found.get("is_member", True):
            return None
        is_closed = channel != request.place.channel and is_private(found)
        if is_closed and not await self._audiences.has_member(channel, request.author):
            return None
        return str(found.get("name", channel))

    async def _parent(self, request: Request) -> str | None:
        """The thread's first message, unless that was to or from this bot. None if it is unreadable."""
        client, channel, thread = self.workspace.client, request.place.channel, request.place.thread
        if not thread:
            return ""
        try:
            replies = await patiently(
                lambda: client.conversations_replies(channel=channel, ts=thread, limit=1)
            )
            first = replies["messages"][0]
        except (*CALL_FAILED, LookupError, TypeError) as error:
            log.warning("Cannot read a thread in %s (%s)", channel, cause_of(error))
            return None
        me = self.workspace
        is_mine = first.get("user") == me.bot_user or (me.bot is not None and first.get("bot_id") == me.bot)
        return "" if is_mine or f"<@{me.bot_user}" in first.get("text", "") else message_text(first)
