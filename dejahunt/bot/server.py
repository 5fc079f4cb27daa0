"""`serve`: the running bot."""

import asyncio
import logging
import signal
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from http import HTTPStatus

from aiohttp import web
from aiohttp.typedefs import Handler

from dejahunt.bot.answering import Answering
from dejahunt.bot.inbox import Inbox
from dejahunt.bot.metrics import Metrics
from dejahunt.bot.outbox import Outbox
from dejahunt.bot.platform import Platform, Platforms
from dejahunt.bot.pump import Pump
from dejahunt.bot.settings import Settings
from dejahunt.bot.slack import app as slack_app
from dejahunt.bot.slack.platform import Slack
from dejahunt.bot.slack.workspace import sign_in
from dejahunt.bot.upkeep import Upkeep
from dejahunt.bot.wiring import open_knowledge
from dejahunt.handlers.router import Router
from dejahunt.knowledge.base import KnowledgeBase
from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.store.backend import UNREACHABLE
from dejahunt.knowledge.store.database import Database
from dejahunt.knowledge.store.worker import Worker

log = logging.getLogger(__name__)

DRAIN_SECONDS = 20  # hosts commonly allow 30 between SIGTERM and SIGKILL
TAKING_SECONDS = (15, 18)  # of those, in which the inbox and the outbox still begin a job
Listening = Callable[[Inbox, web.Application], AbstractAsyncContextManager[None]]


def serve(settings: Settings) -> None:
    if not (settings.storage.disk_lasts or settings.storage.database_url):
        log.warning(
            "Cases are kept in SQLite, on a disk that this host may erase at every restart."
            " Set DATABASE_URL to a PostgreSQL database."
        )
    with open_knowledge(settings, hold_index=True) as knowledge:
        asyncio.run(_run(settings, knowledge))


async def _run(settings: Settings, knowledge: KnowledgeBase) -> None:
    stopped = asyncio.Event()
    loop = asyncio.get_running_loop()
    async with running(settings, knowledge):  # until it is, a signal simply ends the process
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopped.set))
        await stopped.wait()
        log.info("Stopping, once the requests in hand are answered")


@asynccontextmanager
async def running(settings: Settings, knowledge: KnowledgeBase) -> AsyncIterator[int]:
    """The whole bot, for as long as the block lasts. Yields the port that it listens on."""
    async with AsyncExitStack() as stack:  # unwinds in reverse: stop listening, then drain, then leave
        connected = await _connect(settings, knowledge.database, stack)
        platforms = Platforms(*connected)
        upkeep, metrics = Upkeep(knowledge, offline=settings.offline), Metrics(knowledge)
        router = Router(knowledge, upkeep.wait_until_warm)
        outbox = Outbox(knowledge.database, platforms, metrics)
        answering = Answering(knowledge, router, platforms, outbox, metrics)
        inbox = Inbox(knowledge.database, outbox, metrics, settings.storage.rate_limit, answering.pump.wake)
        site = web.Application(middlewares=[_unavailable_in_an_outage])
        worker = stack.enter_context(Worker(knowledge.database).present())
        site.router.add_get("/healthz", partial(_health, worker))
        stack.enter_context(metrics.published(settings.monitoring))
        await stack.enter_async_context(_working(upkeep, worker, answering.pump, outbox.pump))
        for listening in connected.values():
            await stack.enter_async_context(listening(inbox, site))
        yield await stack.enter_async_context(_serving(site, settings))


async def _connect(
    settings: Settings, database: Database, stack: AsyncExitStack
) -> dict[Platform, Listening]:
    connected: dict[Platform, Listening] = {}
    if settings.slack.bot_token or settings.slack.app_token or not settings.teams:
        slack = Slack(await sign_in(settings.slack), settings, database)
        await stack.enter_async_context(slack.workspace.keeping_connections())
        connected[slack] = partial(slack_app.listening, slack, settings=settings.slack)
    if settings.teams:
        from dejahunt.bot.teams import app as teams_app

        teams = await teams_app.connect(settings, database)
        await stack.enter_async_context(teams.identity.keeping_connections())
        connected[teams] = partial(teams_app.listening, teams)
    return connected


async def _health(worker: Worker, request: web.Request) -> web.Response:
    if worker.is_connected:
        return web.Response(text="ok\n")
    return _out_of_reach()


@web.middleware
async def _unavailable_in_an_outage(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except UserError as error:
        if error.code != UNREACHABLE:
            raise
        log.warning("A request was not acknowledged, as the database is out of reach")
        return _out_of_reach()


def _out_of_reach() -> web.Response:
    return web.Response(text="The database is out of reach.\n", status=HTTPStatus.SERVICE_UNAVAILABLE)


@asynccontextmanager
async def _working(upkeep: Upkeep, worker: Worker, *pumps: Pump) -> AsyncIterator[None]:
    upkeep.start()
    tasks = {pump: asyncio.create_task(pump.run(worker)) for pump in pumps}
    try:
        yield
    finally:
        upkeep.stop()
        stopped_at = time.monotonic()
        with suppress(TimeoutError):  # what is left stays queued, for another process or the next start
            async with asyncio.timeout(DRAIN_SECONDS):
                for pump, seconds in zip(pumps, TAKING_SECONDS, strict=True):
                    pump.stop(stopped_at + seconds - time.monotonic())
                    await tasks[pump]
        for task in tasks.values():
            task.cancel()


@asynccontextmanager
async def _serving(site: web.Application, settings: Settings) -> AsyncIterator[int]:
    runner = web.AppRunner(site, access_log=None)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, settings.host, settings.port).start()
        except OSError as error:
            address = f"{settings.host}:{settings.port}"
            raise UserError(
                "bad_port", f"Cannot listen on {address} ({error}). Change HOST or PORT."
            ) from error
        host, port = runner.addresses[0][:2]
        log.info("Ready, at http://%s:%d", host, port)
        yield port
    finally:
        await runner.cleanup()
