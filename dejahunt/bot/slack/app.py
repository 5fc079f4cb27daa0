"""The Bolt app. Each listener stores its request and acknowledges; the inbox does the rest."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from http import HTTPStatus

from aiohttp import web
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_bolt.response import BoltResponse

from dejahunt.bot.inbox import Inbox
from dejahunt.bot.platform import Arrival
from dejahunt.bot.settings import SlackSettings
from dejahunt.bot.slack.forms import FORM
from dejahunt.bot.slack.incoming import (
    Payload,
    form_behind,
    from_button,
    from_command,
    from_form,
    from_home,
    from_message,
    from_shortcut,
)
from dejahunt.bot.slack.platform import Slack
from dejahunt.bot.slack.workspace import TIMEOUT_SECONDS, Workspace, socket_blocked, socket_url
from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.store.backend import UNREACHABLE

log = logging.getLogger(__name__)

ANYTHING = re.compile(".*")
PING_SECONDS = 5  # a dropped socket is opened again at the next one


@asynccontextmanager
async def listening(
    slack: Slack, inbox: Inbox, site: web.Application, settings: SlackSettings
) -> AsyncIterator[None]:
    app = _build_app(slack, inbox, settings)

    async def receive(request: web.Request) -> web.Response:
        return await to_aiohttp_response(await app.async_dispatch(await to_bolt_request(request)))

    if settings.signing_secret:  # with no secret, anyone could sign a request
        site.router.add_post("/slack/events", receive)
    if not settings.app_token:
        yield
        return
    socket = AsyncSocketModeHandler(app, settings.app_token, ping_interval=PING_SECONDS)
    try:
        # Asked for here, because the handler would retry a bad token for ever.
        socket.client.wss_uri = await socket_url(slack.workspace, settings.app_token)
        try:
            await asyncio.wait_for(socket.connect_async(), TIMEOUT_SECONDS)  # type: ignore[no-untyped-call]
        except TimeoutError as error:
            raise socket_blocked() from error
        log.info("Connected to %s in Socket Mode", slack.workspace.name)
        yield
    finally:
        await socket.close_async()  # type: ignore[no-untyped-call]


def _build_app(slack: Slack, inbox: Inbox, settings: SlackSettings) -> AsyncApp:
    app = _bare_app(slack.workspace, settings)

    async def store(arrival: Arrival) -> None:
        await inbox.accept(replace(arrival, request=replace(arrival.request, platform="slack")))

    def storing(convert: Callable[[Payload], Arrival | None]) -> Callable[..., object]:
        async def listener(body: Payload, ack: AsyncAck) -> None:
            if arrival := convert(body):
                await store(arrival)
            await ack()

        return listener

    async def pressed(body: Payload, ack: AsyncAck) -> None:
        form = form_behind(body)
        if not form or not await slack.open_form(body["trigger_id"], form):
            await store(from_button(body))  # with no value, its reply says what to type instead
        await ack()

    async def user_changed(event: Payload) -> None:
        await slack.people.changed(event["user"])

    app.event(re.compile("^(app_mention|message)$"))(
        storing(lambda body: from_message(body, slack.workspace))
    )
    app.event("app_home_opened")(storing(from_home))
    app.command(ANYTHING)(storing(from_command))
    app.message_shortcut(ANYTHING)(storing(from_shortcut))
    app.block_action(ANYTHING)(pressed)
    app.view(FORM)(storing(from_form))
    app.event("user_change")(user_changed)
    app.error(_unacknowledged)
    return app


async def _unacknowledged(error: Exception) -> BoltResponse:
    if isinstance(error, UserError) and error.code == UNREACHABLE:
        log.warning("A request was not acknowledged, as the database is out of reach")
        return BoltResponse(status=HTTPStatus.SERVICE_UNAVAILABLE)
    log.error("A request from Slack could not be stored", exc_info=error)
    return BoltResponse(status=HTTPStatus.INTERNAL_SERVER_ERROR)


def _bare_app(workspace: Workspace, settings: SlackSettings) -> AsyncApp:
    async def authorize() -> AuthorizeResult:
        """Known since start-up. Bolt's own would call Slack before the first acknowledgement."""
        return AuthorizeResult(
            enterprise_id=workspace.enterprise,
            team_id=workspace.team,
            bot_token=settings.bot_token,
            bot_id=workspace.bot,
            bot_user_id=workspace.bot_user,
        )

    # Bolt warns that it ignores the client's token beside `authorize`, which is what is wanted.
    quiet = logging.getLogger("slack_bolt")
    quiet.setLevel(logging.ERROR)
    return AsyncApp(
        name="slack_bolt",  # Bolt sets the level of the logger of this name
        client=workspace.client,
        authorize=authorize,
        signing_secret=settings.signing_secret,
        process_before_response=True,  # the acknowledgement waits for the inbox write, and for nothing else
        logger=quiet,
    )
