"""Requests are stored before they are acknowledged."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

from pydantic import TypeAdapter

from dejahunt.bot.flood import FloodLimit
from dejahunt.bot.metrics import Metrics
from dejahunt.bot.outbox import Outbox
from dejahunt.bot.platform import Arrival, Outgoing
from dejahunt.bot.threads import in_own_thread
from dejahunt.knowledge.store.database import Database
from dejahunt.knowledge.store.queue import Job, Queue
from dejahunt.knowledge.store.tables import inbox


@dataclass
class _Batch:
    """What arrives while the write lock is awaited shares one transaction, so that no backlog can build."""

    arrivals: list[Arrival] = field(default_factory=list)
    stored: asyncio.Future[None] | None = None


class Inbox:
    def __init__(
        self, database: Database, outbox: Outbox, metrics: Metrics, rate_limit: int, wake: Callable[[], None]
    ) -> None:
        """`wake` is called whenever there may be something new to answer."""
        self._database = database
        self._outbox = outbox
        self._metrics = metrics
        self._wake = wake
        self._queue = Queue(database, inbox, crowd=rate_limit // 2)
        self._flood = FloodLimit(database, self._queue, rate_limit)
        self._accepting = asyncio.Lock()
        self._batch = _Batch()
        self._writer = ThreadPoolExecutor(1)  # its own, so that it never waits for a thread

    async def accept(self, arrival: Arrival) -> None:
        """A request that was accepted before is dropped."""
        batch = self._batch
        batch.arrivals.append(arrival)
        async with self._accepting:  # in the order of their arrival
            if batch.stored is None:
                self._batch = _Batch()
                batch.stored = asyncio.wrap_future(self._writer.submit(self._admit_all, batch.arrivals))
            await asyncio.shield(batch.stored)
        self._wake()

    async def pass_on(self, identity: str, outgoing: Outgoing) -> None:
        """For a press that needs no handler. Its answer is stored, once."""
        await in_own_thread(partial(self._outbox.add_once, identity, outgoing))
        self._outbox.pump.wake()

    def _admit_all(self, arrivals: list[Arrival]) -> None:
        with self._database.write():
            for arrival in arrivals:
                self._admit(arrival)

    def _admit(self, arrival: Arrival) -> None:
        request = arrival.request.masked()
        lane, key, payload = as_job(replace(arrival, request=request))
        if self._queue.knows(key):
            return
        if arrival.route.home:  # opening a tab is no request that a person would count
            self._queue.put(lane, payload, key)
        elif self._flood.is_paused(request.author):
            self._queue.refuse(lane, key)
        elif self._flood.is_reached(request.author):
            self._queue.refuse(lane, key)
            self._outbox.notify(arrival.origin or arrival.route, notice := self._flood.pause(request))
            self._metrics.answered(request, notice, 0)
        else:
            self._queue.put(lane, payload, key, author=request.author)


def as_job(arrival: Arrival) -> tuple[str, str, dict[str, Any]]:
    """Its lane, key and payload."""
    channel = arrival.request.place.channel
    return channel, f"{channel}/{arrival.request.id}", _json().dump_python(arrival, mode="json")


def arrival_in(job: Job) -> Arrival:
    return _json().validate_python(job.payload)


@cache
def _json() -> TypeAdapter[Arrival]:
    return TypeAdapter(Arrival)
