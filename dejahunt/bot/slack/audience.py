"""Who can read a message, asked of Slack each time. Whatever cannot be confirmed counts as external."""

import logging
from dataclasses import dataclass
from typing import Any

from dejahunt.bot.platform import Route, TryLaterError
from dejahunt.bot.slack.people import People
from dejahunt.bot.slack.workspace import CALL_FAILED, Workspace, cause_of, is_passing, patiently

log = logging.getLogger(__name__)

Conversation = dict[str, Any]


@dataclass(frozen=True)
class Audiences:
    workspace: Workspace
    people: People
    trusted_channels: frozenset[str]

    async def conversation(self, channel: str, *, insist: bool = False) -> Conversation | None:
        """None if Slack will not say, as it will not for a private channel that the bot is not in."""
        if channel.startswith("D"):
            return {"is_im": True}
        try:
            found = await patiently(lambda: self.workspace.client.conversations_info(channel=channel))
            return dict(found["channel"])
        except (*CALL_FAILED, TypeError) as error:
            log.warning("Cannot look up channel %s (%s)", channel, cause_of(error))
            if insist and isinstance(error, CALL_FAILED) and is_passing(error):
                raise TryLaterError from error
            return None

    async def is_internal(self, route: Route, conversation: Conversation | None) -> bool | None:
        """None when the check failed."""
        channel = route.place.channel
        if channel in self.trusted_channels:
            return True
        if route.ephemeral or route.direct:
            return await self.is_full_member(route.author)
        if conversation is None:
            return None
        if conversation.get("is_ext_shared") or conversation.get("is_pending_ext_shared"):
            return False
        try:
            return await patiently(lambda: self._all_full_members(route))
        except (*CALL_FAILED, TypeError) as error:
            log.warning("Cannot check who is in %s (%s)", channel, cause_of(error))
            return None

    async def _all_full_members(self, route: Route) -> bool:
        members = await self._members(route.place.channel)
        return await self.people.all_full_members({*members, route.author} - {self.workspace.bot_user, ""})

    async def has_member(self, channel: str, user: str) -> bool:
        try:
            return user in await patiently(lambda: self._members(channel))
        except (*CALL_FAILED, TypeError):
            return False

    async def _members(self, channel: str) -> set[str]:
        pages = await self.workspace.client.conversations_members(channel=channel, limit=1000)
        return {member async for page in pages for member in page["members"]}

    async def is_full_member(self, user: str) -> bool | None:
        try:
            return await patiently(lambda: self.people.all_full_members([user]))
        except (*CALL_FAILED, TypeError) as error:
            log.warning("Cannot look up user %s (%s)", user, cause_of(error))
            return None

    async def is_outsider(self, route: Route) -> bool:
        is_analyst = await self.people.is_analyst(route.author)
        if is_analyst is not None:
            return not is_analyst
        trusted = route.place.channel in self.trusted_channels
        return not trusted and await self.is_full_member(route.author) is False


def is_private(conversation: Conversation | None) -> bool | None:
    if conversation is None:
        return None
    return any(conversation.get(flag) for flag in ("is_private", "is_group", "is_im", "is_mpim"))
