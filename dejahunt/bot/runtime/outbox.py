"""The outbox: messages are stored with the change that caused them, and retried until they are sent."""

import asyncio
import logging
import time
from collections.abc import Awaitable
from dataclasses import replace
from typing import Any, TypeVar

from dejahunt.bot.adapter import (
    MAX_POSTPONEMENTS,
    NOBODY,
    ChatAdapter,
    ConnectedAdapters,
    OutboundMessage,
    PostOutcome,
    Route,
    TryLaterError,
    UnconfirmedError,
    infer_platform,
)
from dejahunt.bot.runtime.consumer import QueueConsumer
from dejahunt.bot.runtime.metrics import BotMetrics
from dejahunt.bot.runtime.payloads import dump_outbound, load_outbound
from dejahunt.handlers.core.messages import ChannelPost, Reply, Request
from dejahunt.knowledge.store import Database, JobQueue, PostedMessages, QueuedJob
from dejahunt.knowledge.store.tables import outbox

log = logging.getLogger(__name__)

T = TypeVar("T")

CONCURRENCY = 8
FAIR_SHARE = 10  # messages waiting for one person, beyond which a slow channel serves others first
MAX_ATTEMPTS = 20  # about an hour
MAX_UNCONFIRMED = 2  # sendings of one page that get no answer
# Slack takes one post a second in a channel, and Teams 1,800 an hour. The rest is left for people.
ALERT_GAP_SECONDS = 2.5
HELD_BACK = Reply.failure(
    "audience_changed",
    "I could no longer confirm that only the team can read this, so I held my answer back."
    " Any change that you asked for was made. Ask again, or ask me in private.",
)


class Outbox:
    """Queues outgoing messages and sends them, checking their audience again at the last moment."""

    def __init__(self, database: Database, adapters: ConnectedAdapters, metrics: BotMetrics) -> None:
        self._adapters = adapters
        self._metrics = metrics
        self._queue = JobQueue(database, outbox, crowd=FAIR_SHARE, durable_claims=True)
        self._posted = PostedMessages(database)
        self.consumer = QueueConsumer(self._queue, self._process, concurrency=CONCURRENCY)

    def add(self, route: Route, request: Request, reply: Reply) -> None:
        """Queue a reply, and the posts that come with it."""
        if not (reply.is_blank or request.scheduled):
            _enqueue(self._queue, _reply_message(route, request, reply), request.author)
        for post in reply.posts:
            if post.key and self._posted.get(post.key):
                self._queue.cancel_waiting(post.key)  # this edit would overwrite the waiting ones anyway
            author = None if post.key else request.author  # edits keep their order, whoever made them
            _enqueue(self._queue, _post_message(_post_route(route, post), post), author)

    def add_triage(self, route: Route, request: Request, reply: Reply) -> None:
        """Queue the answer to an alert that nobody asked about, in the channel's slow lane."""
        if not reply.is_blank:
            _enqueue(self._queue, replace(_reply_message(route, request, reply), paced=True))
        for post in reply.posts:
            if post.key:
                self._queue.cancel_waiting(post.key)  # only the latest count of a storm matters
            _enqueue(self._queue, replace(_post_message(_post_route(route, post), post), paced=True))

    def add_notice(self, route: Route, notice: Reply) -> None:
        """Queue a message that anyone may read. It does not wait behind the author's other answers."""
        _enqueue(self._queue, OutboundMessage(route, notice))

    def add_once(self, event_id: str, message: OutboundMessage) -> None:
        """Queue a message, unless one has been queued for this event before."""
        lane = message.route.place.channel
        self._queue.put(lane, dump_outbound(message), f"{lane}/{event_id}", author=message.route.author)

    async def _process(self, job: QueuedJob) -> None:
        if job.payload.get("sent"):
            await asyncio.to_thread(self._queue.finish, job)
            return
        message = load_outbound(job.payload)
        if job.attempts > MAX_ATTEMPTS:
            log.error("Gave up on a message to %s. Run `dejahunt doctor`.", job.lane)
            self._metrics.record_abandoned_delivery()
        else:
            with self._metrics.record_delivery():
                await self._send(job, message)
        if message.paced:  # a job that waits for a retry keeps its lane shut, for every process
            await asyncio.to_thread(self._queue.update_payload, job, {"sent": True})
            await asyncio.to_thread(self._queue.postpone, job, ALERT_GAP_SECONDS)
        else:
            await asyncio.to_thread(self._queue.finish, job)

    async def _send(self, job: QueuedJob, message: OutboundMessage) -> None:
        route, reply = message.route, message.reply
        adapter = self._adapters.for_route(route)
        if message.for_team:
            is_team_only = await self._check(job, adapter.is_team_only(route), fallback=False)
            reply = message.for_team if is_team_only else reply
        pages = [message.page] if message.page else adapter.render(reply, message.private_request)
        if message.key:
            await self._post_or_edit(job, adapter, route, pages[0], message.key)
            return
        for number in range(job.payload.get("pages_sent", 0), len(pages)):
            if number > job.payload.get("pages_sent", 0):  # a retry must not repeat what went through
                await self._save_progress(job, pages_sent=number, unconfirmed=[])
            await self._post(job, adapter, route, pages[number])

    async def _post_or_edit(
        self, job: QueuedJob, adapter: ChatAdapter, route: Route, page: dict[str, Any], key: str
    ) -> None:
        if earlier_id := await asyncio.to_thread(self._posted.get, key):
            message_id = await adapter.send(route, page, edit=earlier_id)
        else:
            message_id = await self._post(job, adapter, route, page)
        if message_id:
            await asyncio.to_thread(self._posted.put, key, message_id)

    async def _post(
        self, job: QueuedJob, adapter: ChatAdapter, route: Route, page: dict[str, Any]
    ) -> str | None:
        """A page whose sending got no answer is sent again only if it is known not to have arrived.

        One that a dead process may or may not have begun to send is sent unless it is found.
        """
        unconfirmed: list[float] = job.payload.get("unconfirmed", [])  # when each such sending began
        if unconfirmed:
            outcome = await self._check(
                job, adapter.find_sent(route, page, unconfirmed[0]), fallback=PostOutcome()
            )
            if not outcome.is_missing or len(unconfirmed) >= MAX_UNCONFIRMED:
                return outcome.message_id
        elif job.was_abandoned:
            outcome = await self._check(
                job, adapter.find_sent(route, page, job.queued_at), fallback=PostOutcome()
            )
            if outcome.message_id:
                return outcome.message_id
        started = time.time()
        try:
            return await adapter.send(route, page)
        except UnconfirmedError:
            await self._save_progress(job, unconfirmed=[*unconfirmed, started])
            raise

    async def _check(self, job: QueuedJob, check: Awaitable[T], *, fallback: T) -> T:
        """A transient failure postpones the job a few times. After that, the answer is `fallback`."""
        try:
            return await check
        except TryLaterError:
            postponements = job.payload.get("postponed", 0)
            if postponements >= MAX_POSTPONEMENTS:
                return fallback
            await self._save_progress(job, postponed=postponements + 1)
            raise

    async def _save_progress(self, job: QueuedJob, **progress: object) -> None:
        job.payload.update(progress)
        await asyncio.to_thread(self._queue.update_payload, job, job.payload)


def alert_lane(channel: str) -> str:
    """A watched channel's alerts queue apart from its people's requests, which never wait for them."""
    return f"alerts/{channel}"


def queue_edits(database: Database, request: Request, reply: Reply) -> None:
    """After a change from the terminal, have the running bot update the messages that it posted."""
    for post in reply.posts:
        if post.key and PostedMessages(database).get(post.key):
            route = Route(infer_platform(post.place.channel), post.place, NOBODY)
            _enqueue(JobQueue(database, outbox), _post_message(route, post))


def private_route(route: Route, request: Request) -> Route:
    """The route by which only the request's author is answered."""
    if route.direct or route.ephemeral:
        return route
    return replace(route, place=request.place, ephemeral=True)


def _reply_message(route: Route, request: Request, reply: Reply) -> OutboundMessage:
    if reply.private:
        route = private_route(route, request)
    private_request = None
    if route.ephemeral:
        shown_in = None if route.new_thread else route.place.thread
        private_request = replace(request.masked(), answer_thread=shown_in)
    answer = replace(reply, posts=[], data={}, timers=[])
    if request.viewer.external:
        return OutboundMessage(route, answer, private_request=private_request)
    held_back = replace(HELD_BACK, banner=reply.banner)
    return OutboundMessage(route, held_back, for_team=answer, private_request=private_request)


def _post_route(reply_route: Route, post: ChannelPost) -> Route:
    if post.place.channel == reply_route.place.channel:
        return replace(reply_route, place=post.place, ephemeral=False)
    return reply_route.redirect(post.place)


def _post_message(route: Route, post: ChannelPost) -> OutboundMessage:
    return OutboundMessage(route, post.reply, post.for_team, post.key)


def _enqueue(queue: JobQueue, message: OutboundMessage, author: str | None = None) -> None:
    channel = message.route.place.channel
    lane = alert_lane(channel) if message.paced else channel
    queue.put(lane, dump_outbound(message), author=author, topic=message.key, low_priority=message.paced)
