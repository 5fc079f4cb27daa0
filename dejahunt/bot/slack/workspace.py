"""Signing in to Slack, and what to tell the operator when that fails."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TypeVar

from aiohttp import ClientError, ClientSession, ClientTimeout, DummyCookieJar
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.http_retry.builtin_async_handlers import AsyncRateLimitErrorRetryHandler
from slack_sdk.web.async_client import AsyncWebClient

from dejahunt.bot.settings import SlackSettings
from dejahunt.knowledge.errors import UserError

Result = TypeVar("Result")

TIMEOUT_SECONDS = 15
RETRY_SECONDS = (0.3, 1)
_PASSING = (
    "",
    "ratelimited",
    "rate_limited",
    "internal_error",
    "fatal_error",
    "service_unavailable",
    "request_timeout",
)
CALL_FAILED = (SlackClientError, ClientError, TimeoutError)
SCOPES = {
    "app_mentions:read": "hear mentions",
    "channels:history": "read the alert above a mention",
    "channels:read": "see who can read a channel",
    "chat:write": "reply",
    "commands": "offer /kb and the shortcut",
    "files:write": "upload an export",
    "groups:history": "read the alert above a mention in a private channel",
    "groups:read": "see who can read a private channel",
    "im:history": "hear direct messages",
    "users:read": "tell guests from full members",
}
_WHERE = "in the app's settings at `api.slack.com/apps`"


@dataclass(frozen=True)
class Workspace:
    client: AsyncWebClient
    name: str
    team: str
    enterprise: str | None
    bot_user: str
    bot: str | None
    scopes: frozenset[str] | None  # None when Slack did not say

    @asynccontextmanager
    async def keeping_connections(self) -> AsyncIterator[None]:
        """The client would otherwise connect anew for each of the five or so calls behind one reply."""
        timeout = ClientTimeout(TIMEOUT_SECONDS)
        async with ClientSession(timeout=timeout, cookie_jar=DummyCookieJar()) as self.client.session:
            yield


async def sign_in(settings: SlackSettings) -> Workspace:
    token_fix = f"Set SLACK_BOT_TOKEN to the xoxb- token under OAuth & Permissions, {_WHERE}."
    if not settings.bot_token:
        raise UserError("no_slack", f"Slack is not set up. {token_fix} The README has the steps.")
    if not settings.app_token and not settings.signing_secret:
        choice = "Set SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP."
        raise UserError("no_slack", f"{choice} Both are under Basic Information, {_WHERE}.")
    client = AsyncWebClient(
        settings.bot_token,
        base_url=settings.api_url,
        timeout=TIMEOUT_SECONDS,
        retry_handlers=[AsyncRateLimitErrorRetryHandler(max_retry_count=2)],
    )
    try:
        me = await patiently(client.auth_test)
    except CALL_FAILED as error:
        raise _refusal(error, "SLACK_BOT_TOKEN", token_fix) from error
    granted = next((value for name, value in me.headers.items() if name.lower() == "x-oauth-scopes"), None)
    scopes = None if granted is None else frozenset(granted.replace(",", " ").split())
    return Workspace(
        client,
        me.get("team", ""),
        me["team_id"],
        me.get("enterprise_id"),
        me["user_id"],
        me.get("bot_id"),
        scopes,
    )


async def socket_url(workspace: Workspace, app_token: str) -> str:
    try:
        return str((await workspace.client.apps_connections_open(app_token=app_token))["url"])
    except CALL_FAILED as error:
        fix = f"Set it to an xapp- token with connections:write, from Basic Information {_WHERE}."
        raise _refusal(error, "SLACK_APP_TOKEN", fix) from error


async def check_socket(workspace: Workspace, app_token: str) -> None:
    """A proxy can let the Web API through and still block this."""
    url = await socket_url(workspace, app_token)
    try:
        async with (
            asyncio.timeout(TIMEOUT_SECONDS),
            ClientSession() as session,
            session.ws_connect(url, proxy=workspace.client.proxy),
        ):
            pass
    except (ClientError, TimeoutError) as error:
        raise socket_blocked() from error


def socket_blocked() -> UserError:
    fix = "Allow WebSockets to slack.com through the firewall and proxy, or use HTTP: see docs/slack.md."
    return UserError("slack_unreachable", f"Slack's API answers, but its WebSocket does not open. {fix}")


async def patiently(look_up: Callable[[], Awaitable[Result]]) -> Result:
    """Try again after a passing failure. Not for a post, which may have gone through."""
    for pause in RETRY_SECONDS:
        try:
            return await look_up()
        except CALL_FAILED as error:
            if not is_passing(error):
                raise
            await asyncio.sleep(pause)
    return await look_up()


def is_passing(error: Exception) -> bool:
    return error_code(error) in _PASSING


def error_code(error: Exception) -> str:
    """Slack's word for what went wrong, or nothing if the call did not get that far."""
    data = getattr(error.response, "data", None) if isinstance(error, SlackApiError) else None
    return str(data.get("error", "")) if isinstance(data, dict) else ""


def cause_of(error: Exception) -> str:
    """For the log, which must not get the error's own text: that can quote a message."""
    return error_code(error) or type(error).__name__


def _refusal(error: Exception, setting: str, fix: str) -> UserError:
    if code := error_code(error):
        return UserError("slack_refused", f"Slack refused {setting} ({code}). {fix}")
    advice = "Check the network, the proxy and SLACK_API_URL."
    return UserError("slack_unreachable", f"Slack cannot be reached ({type(error).__name__}). {advice}")
