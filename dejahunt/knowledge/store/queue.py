"""A durable queue in which the jobs of one lane keep their order, however many processes take from it.
The inbox and the outbox are two."""

import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from sqlalchemy import Connection, Table, bindparam, delete, func, insert, select, text, update

from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.store.database import Database
from dejahunt.knowledge.store.tables import STARTED, WAITING
from dejahunt.knowledge.store.worker import Worker

# Slack can send an event again for a day, so a finished job's key is remembered for longer than that.
REMEMBER_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class Job:
    number: int
    lane: str
    payload: dict[str, Any]
    attempts: int  # also the proof of a claim: whoever takes the job next raises it


class TakenOverError(UserError):
    def __init__(self) -> None:
        super().__init__("taken_over", "Another process has taken this request over.")


class _Statements:
    """Each request runs these, and building one takes longer than running it."""

    def __init__(self, jobs: Table) -> None:
        waiting, theirs = text(WAITING), jobs.c.author == bindparam("author")
        self.insert = insert(jobs)
        self.known = select(jobs.c.number).where(jobs.c.key == bindparam("key"))
        self.added = select(func.count()).where(theirs, jobs.c.queued_at > bindparam("since"))
        self.yielding = (
            select(jobs.c.yields)
            .where(waiting, theirs, jobs.c.lane == bindparam("lane"))
            .limit(bindparam("most"))
        )
        self.started = (
            select(*jobs.c["number", "lane", "due_at", "worker"]).where(text(STARTED)).order_by(jobs.c.number)
        )
        self.first_due = (
            select(jobs.c.number, jobs.c.lane)
            .where(waiting, jobs.c.due_at <= bindparam("now"), jobs.c.lane.not_in(bindparam("held")))
            .order_by(jobs.c.yields, jobs.c.number)
            .limit(1)
        )
        self.claim = (
            update(jobs)
            .where(jobs.c.number.in_(bindparam("chosen")))
            .values(attempts=jobs.c.attempts + 1)
            .returning(*jobs.c["number", "lane", "payload", "attempts"])
        )
        self.update_claimed = update(jobs).where(
            jobs.c.number == bindparam("job"),
            jobs.c.attempts == bindparam("claim"),
            jobs.c.finished_at.is_(None),
        )
        self.expire = delete(jobs).where(jobs.c.finished_at < bindparam("before"))
        self.withdraw = delete(jobs).where(waiting, jobs.c.topic == bindparam("topic"))


class Queue:
    def __init__(self, database: Database, table: Table, *, crowd: int = 0) -> None:
        """Once an author has a `crowd` of jobs waiting in a lane, their further ones let others go first."""
        self._database = database
        self._sql = _Statements(table)
        self._crowd = crowd

    def put(
        self,
        lane: str,
        payload: dict[str, Any],
        key: str | None = None,
        due_at: float = 0,
        *,
        author: str | None = None,
        topic: str | None = None,
    ) -> bool:
        """Add a job, unless one with this key has been added before."""
        with self._database.write() as connection:
            if key and self.knows(key):
                return False
            yields = self._yields(connection, lane, author)
            self._insert(lane, key, payload=payload, due_at=due_at, author=author, topic=topic, yields=yields)
            return True

    def knows(self, key: str) -> bool:
        with self._database.read() as connection:
            return connection.scalar(self._sql.known, {"key": key}) is not None

    def refuse(self, lane: str, key: str) -> None:
        """Remember the key as if its job were done, so that a second delivery is not run either."""
        self._insert(lane, key, due_at=0, finished_at=time.time())

    def withdraw(self, topic: str) -> None:
        """Drop the jobs on this topic that have not begun."""
        with self._database.write() as connection:
            connection.execute(self._sql.withdraw, {"topic": topic})

    def added_by(self, author: str, since: float) -> int:
        with self._database.read() as connection:
            return connection.scalar(self._sql.added, {"author": author, "since": since}) or 0

    def take(self, worker: Worker, busy_lanes: Collection[str], limit: int) -> list[Job]:
        """Claim the next job of each free lane. It stays queued until finished, and so survives a crash."""
        number = worker.number
        if number is None or limit <= 0:
            return []
        with self._database.read() as connection:  # most looks find nothing, and so need no lock
            if next(self._ready(connection, worker, busy_lanes), None) is None:
                return []
        with self._database.write() as connection:
            chosen = list(islice(self._ready(connection, worker, busy_lanes), limit))
            rows = connection.execute(self._sql.claim, {"chosen": chosen, "worker": number})
            return sorted((Job(*row) for row in rows), key=lambda job: job.number)

    def postpone(self, job: Job, seconds: float) -> None:
        self._update(job, due_at=time.time() + seconds, worker=None)

    def amend(self, job: Job, payload: dict[str, Any]) -> None:
        self._update(job, payload=payload)

    def finish(self, job: Job) -> None:
        """Erase the job's content and keep its key. If the claim is lost, the whole transaction fails."""
        with self._database.write() as connection:
            self._update(job, payload=None, topic=None, worker=None, finished_at=time.time())
            connection.execute(self._sql.expire, {"before": time.time() - REMEMBER_SECONDS})

    def _ready(self, connection: Connection, worker: Worker, busy_lanes: Collection[str]) -> Iterator[int]:
        """A job that has begun holds up its lane, even as it awaits a retry. A timer does only once due."""
        rows, now = connection.execute(self._sql.started).all(), time.time()
        holders = {row.worker for row in rows} - {None, worker.number}
        alive = set(filter(worker.is_alive, holders))
        yield from (
            row.number
            for row in rows
            if row.due_at <= now and row.worker not in alive and row.lane not in busy_lanes
        )
        held = {*busy_lanes, *(row.lane for row in rows)}
        while first := connection.execute(self._sql.first_due, {"now": now, "held": [*held]}).first():
            held.add(first.lane)
            yield first.number

    def _yields(self, connection: Connection, lane: str, author: str | None) -> bool:
        """Behind a job that yields, all of that author's do, so that they keep their own order."""
        if not (author and self._crowd):
            return False
        theirs = {"author": author, "lane": lane, "most": self._crowd}
        waiting = connection.scalars(self._sql.yielding, theirs).all()
        return len(waiting) >= self._crowd or any(waiting)

    def _insert(self, lane: str, key: str | None, **values: object) -> None:
        with self._database.write() as connection:
            connection.execute(
                self._sql.insert,
                {"lane": lane, "key": key, "attempts": 0, "queued_at": time.time(), **values},
            )

    def _update(self, job: Job, **values: object) -> None:
        claimed = {"job": job.number, "claim": job.attempts}
        with self._database.write() as connection:
            if not connection.execute(self._sql.update_claimed, claimed | values).rowcount:
                raise TakenOverError
