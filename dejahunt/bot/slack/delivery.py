"""Handing one message to Slack."""

import logging
from contextlib import suppress
from dataclasses import replace
from typing import Any

from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.webhook.async_client import AsyncWebhookClient

from dejahunt.bot.platform import Route, TryLaterError
from dejahunt.bot.slack.render import Page
from dejahunt.bot.slack.workspace import CALL_FAILED, TIMEOUT_SECONDS, cause_of, error_code, is_passing

log = logging.getLogger(__name__)

_NO_UNFURLS: dict[str, Any] = {"unfurl_links": False, "unfurl_media": False}
_GONE = ("message_not_found", "cant_update_message", "edit_window_closed")
_SHUT_OUT = ("not_in_channel", "channel_not_found")


class Delivery:
    def __init__(self, client: AsyncWebClient) -> None:
        self._client = client

    async def send(self, route: Route, page: Page, edit: str | None) -> str | None:
        try:
            return await self._attempt(route, page, edit)
        except CALL_FAILED as error:
            code = error_code(error)
            log.warning("Slack did not take a message to %s (%s)", route.place.channel, cause_of(error))
            if is_passing(error):
                headers = error.response.headers if isinstance(error, SlackApiError) else {}
                raise TryLaterError(_retry_after(headers)) from error
            if edit and code in _GONE:
                return await self.send(route, page, None)
            if not route.home:
                await self._explain(route, code)
            return None

    async def show_working(self, route: Route) -> None:
        """A status belongs to a thread, and Slack clears it when the answer is posted there."""
        channel, thread = route.place.channel, route.place.thread
        with suppress(*CALL_FAILED, TryLaterError):
            if thread and not route.ephemeral:
                await self._client.assistant_threads_setStatus(
                    channel_id=channel, thread_ts=thread, status="is reading the sources…"
                )
            else:
                await self._attempt(replace(route, ephemeral=True), {"text": "Reading the sources…"}, None)

    async def _attempt(self, route: Route, page: Page, edit: str | None) -> str | None:
        channel, thread = route.place.channel, route.place.thread
        if "file" in page:
            await self._upload(route, **page["file"])
            return None
        if route.home:
            await self._client.views_publish(
                user_id=route.author, view={"type": "home", "blocks": page["blocks"]}
            )
            return None
        if route.ephemeral:
            if not await self._respond(route, page):
                await self._client.chat_postEphemeral(
                    channel=channel, user=route.author, thread_ts=thread, **page
                )
            return None
        if edit:
            await self._client.chat_update(channel=channel, ts=edit, **page)
            return edit
        sent = await self._client.chat_postMessage(channel=channel, thread_ts=thread, **page, **_NO_UNFURLS)
        return sent.get("ts")

    async def _upload(self, route: Route, name: str, content: str) -> None:
        channel, thread = route.place.channel, route.place.thread
        if route.ephemeral:  # a file cannot be; posting to a user opens their direct messages
            text = "Here is the file that you asked for."
            opening = await self._client.chat_postMessage(channel=route.author, text=text, **_NO_UNFURLS)
            channel, thread = opening["channel"], None
        await self._client.files_upload_v2(channel=channel, thread_ts=thread, filename=name, content=content)

    async def _respond(self, route: Route, page: Page) -> bool:
        """A response URL works where the bot is not a member, but only five times and for half an hour."""
        if not route.response_url:
            return False
        body = {**page, **_NO_UNFURLS, "response_type": "ephemeral", "replace_original": False}
        response = await AsyncWebhookClient(route.response_url, timeout=TIMEOUT_SECONDS).send_dict(body)
        if response.status_code == 429:
            raise TryLaterError(_retry_after(response.headers))
        return response.status_code == 200

    async def _explain(self, route: Route, code: str) -> None:
        """Tell the author why nothing appeared, by whichever way is still open."""
        if code in _SHUT_OUT:
            text = "I cannot post here. In a channel, invite me with /invite and ask again."
        else:
            text = f"Slack refused my message ({code}). Ask again. If it happens again, run dejahunt doctor."
        try:
            if not await self._respond(route, {"text": text}):
                await self._attempt(route, {"text": text}, None)
        except (*CALL_FAILED, TryLaterError):
            log.error("Could not tell %s so either. Run `dejahunt doctor`.", route.author)


def _retry_after(headers: dict[str, Any]) -> float:
    value = next((str(value) for name, value in headers.items() if name.lower() == "retry-after"), "")
    return float(value) if value.isdecimal() else 0
