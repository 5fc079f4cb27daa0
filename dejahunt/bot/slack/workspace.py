"""Signs in to Slack, and classifies the errors of its Web API."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from aiohttp import ClientError, ClientSession, ClientTimeout, ConnectionTimeoutError, DummyCookieJar
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.http_retry.builtin_async_handlers import AsyncRateLimitErrorRetryHandler
from slack_sdk.web.async_client import AsyncWebClient

from dejahunt.bot.settings import SlackSettings
from dejahunt.knowledge.common import UserError

T = TypeVar("T")
Json = dict[str, Any]

TIMEOUT_SECONDS = 15
CONNECT_SECONDS = 10
RETRY_DELAYS_SECONDS = (0.3, 1)
API_ERRORS = (SlackClientError, ClientError, TimeoutError)
LOOKUP_ERRORS = (*API_ERRORS, TypeError)  # a field that is missing from a response reads as None
_TRANSIENT_CODES = (
    "",  # no answer came
    "ratelimited",
    "rate_limited",
    "internal_error",
    "fatal_error",
    "service_unavailable",
    "request_timeout",
)
_IN_APP_SETTINGS = "in your Slack app's settings"


@dataclass(frozen=True)
class SlackWorkspace:
    """The workspace that the bot has signed in to, with the client that calls it."""

    client: AsyncWebClient
    name: str
    url: str  # such as https://example.slack.com/
    team_id: str
    enterprise_id: str | None
    bot_user: str
    bot_id: str | None
    scopes: frozenset[str] | None  # None if Slack did not list them

    def lacks_scope(self, scope: str) -> bool:
        return self.scopes is not None and scope not in self.scopes

    def is_own(self, message: Json) -> bool:
        """Whether this bot posted the message."""
        if message.get("user") == self.bot_user:
            return True
        return self.bot_id is not None and message.get("bot_id") == self.bot_id

    def permalink(self, channel: str, ts: str, thread: str | None = None) -> str:
        link = f"{self.url.rstrip('/')}/archives/{channel}/p{ts.replace('.', '')}"
        if thread and thread != ts:
            link += f"?thread_ts={thread}&cid={channel}"
        return link

    @asynccontextmanager
    async def connection_pool(self) -> AsyncIterator[None]:
        """Reuse connections. The client would otherwise open one for each of the five calls of a reply."""
        timeout = ClientTimeout(TIMEOUT_SECONDS, connect=CONNECT_SECONDS)
        async with ClientSession(timeout=timeout, cookie_jar=DummyCookieJar()) as session:
            self.client.session = session
            yield


async def sign_in(settings: SlackSettings) -> SlackWorkspace:
    token_fix = f"Set SLACK_BOT_TOKEN to the xoxb- token under OAuth & Permissions, {_IN_APP_SETTINGS}."
    if not settings.bot_token:
        raise UserError("no_slack", f"Slack is not set up. {token_fix} The README has the steps.")
    if not settings.app_token and not settings.signing_secret:
        choice = "Set SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP."
        raise UserError("no_slack", f"{choice} Both are under Basic Information, {_IN_APP_SETTINGS}.")
    client = AsyncWebClient(
        settings.bot_token,
        base_url=settings.api_url,
        timeout=TIMEOUT_SECONDS,
        retry_handlers=[AsyncRateLimitErrorRetryHandler(max_retry_count=2)],
    )
    try:
        identity = await with_retries(client.auth_test)
    except API_ERRORS as error:
        raise _sign_in_error(error, "SLACK_BOT_TOKEN", token_fix) from error
    scopes = header_value(identity.headers, "x-oauth-scopes")
    return SlackWorkspace(
        client=client,
        name=identity.get("team", ""),
        url=identity.get("url") or "https://slack.com/",
        team_id=identity["team_id"],
        enterprise_id=identity.get("enterprise_id"),
        bot_user=identity["user_id"],
        bot_id=identity.get("bot_id"),
        scopes=None if scopes is None else frozenset(scopes.replace(",", " ").split()),
    )


async def socket_url(workspace: SlackWorkspace, app_token: str) -> str:
    """Ask Slack for a Socket Mode URL."""
    try:
        response = await workspace.client.apps_connections_open(app_token=app_token)
    except API_ERRORS as error:
        fix = f"Set it to an xapp- token with connections:write, from Basic Information {_IN_APP_SETTINGS}."
        raise _sign_in_error(error, "SLACK_APP_TOKEN", fix) from error
    return str(response["url"])


def socket_blocked_error() -> UserError:
    fix = "Allow WebSockets to slack.com through the firewall and proxy, or use HTTP: see docs/slack.md."
    return UserError("slack_unreachable", f"Slack's API answers, but its WebSocket does not open. {fix}")


async def with_retries(look_up: Callable[[], Awaitable[T]]) -> T:
    """Retry a lookup after a transient failure. Not for posting, since a post may have gone through."""
    for delay in RETRY_DELAYS_SECONDS:
        try:
            return await look_up()
        except API_ERRORS as error:
            if not is_transient(error):
                raise
            await asyncio.sleep(delay)
    return await look_up()


def is_transient(error: Exception) -> bool:
    return error_code(error) in _TRANSIENT_CODES


def got_no_answer(error: Exception) -> bool:
    """Whether the call reached Slack and then timed out, so that it may have taken effect."""
    return isinstance(error, TimeoutError) and not isinstance(error, ConnectionTimeoutError)


def error_code(error: Exception) -> str:
    """Slack's code for what went wrong. Empty if the call did not get that far."""
    if not isinstance(error, SlackApiError):
        return ""
    data = getattr(error.response, "data", None)
    return str(data.get("error", "")) if isinstance(data, dict) else ""


def loggable_cause(error: Exception) -> str:
    """The error's code or type. Its own text can quote a message, so that must stay out of the log."""
    return error_code(error) or type(error).__name__


def header_value(headers: Mapping[str, Any], lowercase_name: str) -> str | None:
    """The SDK gives headers as a plain dict, in whichever case the server sent them."""
    for name, value in headers.items():
        if name.lower() == lowercase_name:
            return str(value)
    return None


def _sign_in_error(error: Exception, setting: str, fix: str) -> UserError:
    if code := error_code(error):
        return UserError("slack_refused", f"Slack refused {setting} ({code}). {fix}")
    advice = "Check the network, the proxy and SLACK_API_URL."
    return UserError("slack_unreachable", f"Slack cannot be reached ({type(error).__name__}). {advice}")
