"""Answering the requests in the inbox, off the event loop."""

import asyncio
import time
from dataclasses import replace
from functools import partial

from dejahunt.bot.inbox import arrival_in, as_job
from dejahunt.bot.metrics import Metrics
from dejahunt.bot.outbox import Outbox
from dejahunt.bot.platform import MAX_POSTPONEMENTS, Arrival, Platforms, RefusedError, Route, TryLaterError
from dejahunt.bot.pump import Pump
from dejahunt.bot.threads import Turns
from dejahunt.handlers.blocks import Aside, Person
from dejahunt.handlers.messages import EXERCISE, Audience, Reply, Request, Timer
from dejahunt.handlers.router import Commit, Router
from dejahunt.knowledge.base import KnowledgeBase
from dejahunt.knowledge.cases.model import TERMINAL
from dejahunt.knowledge.store.backend import UNREACHABLE
from dejahunt.knowledge.store.queue import Job, Queue
from dejahunt.knowledge.store.tables import inbox
from dejahunt.knowledge.text import clip, digest

LANES = 4
MAX_ATTEMPTS = 3  # a request that kills the bot must not do so for ever
GAVE_UP = Reply.failure(
    "gave_up",
    "I could not finish that request. Nothing changed. Send it again, in smaller parts if it was long.",
)


class Answering:
    def __init__(
        self, knowledge: KnowledgeBase, router: Router, platforms: Platforms, outbox: Outbox, metrics: Metrics
    ) -> None:
        self._database = knowledge.database
        self._cases = knowledge.cases
        self._drills = knowledge.drills
        self._router = router
        self._platforms = platforms
        self._outbox = outbox
        self._metrics = metrics
        self._queue = Queue(knowledge.database, inbox)
        self._turns = Turns()
        self.pump = Pump(self._queue, self._answer, lanes=LANES)

    async def _answer(self, job: Job) -> None:
        started = time.monotonic()
        postponed = job.payload.get("postponed", 0)
        arrival = replace(arrival_in(job), patient=postponed < MAX_POSTPONEMENTS)
        try:
            if job.attempts - postponed > MAX_ATTEMPTS:
                in_drill = await asyncio.to_thread(self._drills.open_in, arrival.request.place.channel)
                raise RefusedError(replace(GAVE_UP, banner=EXERCISE if in_drill else ""))
            request = await self._platforms.of(arrival.route).complete(arrival)
            request = replace(request, direct=arrival.route.direct, answer_thread=arrival.route.place.thread)
            reply = await self._handle(request, arrival, partial(self._finish, job, arrival, request))
        except RefusedError as refused:
            # It names nothing of the team's, so nobody need be asked who can read it.
            request, reply = replace(arrival.request, audience=Audience(external=True)), refused.reply
            if arrival.origin:
                request = replace(request, place=arrival.origin.place)
                arrival = Arrival(request, arrival.origin)
        except TryLaterError:
            if arrival.patient:  # so it does not count as a crash
                await asyncio.to_thread(self._queue.amend, job, {**job.payload, "postponed": postponed + 1})
            raise
        if not reply.committed:
            await asyncio.to_thread(self._finish, job, arrival, request, reply)
        self._outbox.pump.wake()
        self._metrics.answered(request, reply, time.monotonic() - started)

    async def _handle(self, request: Request, arrival: Arrival, commit: Commit) -> Reply:
        """Nothing tells the bot when a quiet channel is made private. So it asks before it quotes one, and
        answers again without those that are not public."""
        checked: set[str] = set()
        loop, route = asyncio.get_running_loop(), arrival.route

        def show_working() -> None:
            asyncio.run_coroutine_threadsafe(self._platforms.of(route).show_working(route), loop).result()

        while True:
            reply = await self._turns.run(partial(self._router.handle, request, commit, show_working))
            if reply.error and reply.error.code == UNREACHABLE:
                raise TryLaterError
            fresh = {channel: platform for channel, platform in reply.cites.items() if channel not in checked}
            closed = {
                channel
                for channel, platform in fresh.items()
                if not await self._is_public(channel, platform, patient=arrival.patient)
            }
            if not closed:
                return reply
            checked.update(fresh)
            request = replace(request, unconfirmed=request.unconfirmed | closed)

    async def _is_public(self, channel: str, platform: str, *, patient: bool) -> bool:
        host = self._platforms.find(channel)
        try:
            private = await host.is_private(channel) if host else None
        except TryLaterError:
            if patient:
                raise
            return False
        if private:
            await asyncio.to_thread(self._cases.restrict, channel)
        # A case from the terminal may name a channel that no platform has heard of.
        return private is False or (private is None and platform == TERMINAL)

    def _finish(self, job: Job, arrival: Arrival, request: Request, reply: Reply) -> None:
        if arrival.shared:
            credit = Aside(("Shared by ", Person(request.author), f", who asked: {clip(request.text, 200)}"))
            reply = replace(reply, blocks=[credit, *reply.blocks])
        with self._database.write():
            self._queue.finish(job)
            self._outbox.add(arrival.route, request, reply)
            for timer in reply.timers:
                self._schedule(timer, request.author)

    def _schedule(self, timer: Timer, author: str) -> None:
        identity = digest(timer.text, timer.guard, str(timer.due_at))
        request = Request(timer.text, author, timer.place, id=identity, guard=timer.guard, scheduled=True)
        lane, key, payload = as_job(Arrival(request, Route(timer.place, author)))
        self._queue.put(lane, payload, key, timer.due_at)
