"""The durable job queue behind the inbox and the outbox."""

import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from sqlalchemy import Connection, Table, bindparam, delete, func, insert, select, text, update

from dejahunt.knowledge.common import UserError
from dejahunt.knowledge.store.database import Database
from dejahunt.knowledge.store.tables import STARTED, WAITING
from dejahunt.knowledge.store.worker import QueueWorker

# Slack can send an event again for a day, so a finished job's key is remembered for longer than that.
KEY_RETENTION_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class QueuedJob:
    """A job that a worker has claimed."""

    number: int
    lane: str
    payload: dict[str, Any]
    attempts: int  # also a fencing token: whoever claims the job next raises it
    queued_at: float
    was_abandoned: bool  # its last worker stopped without putting it down, perhaps with the work half done


class TakenOverError(UserError):
    """Raised when a worker updates a job that another worker has claimed since."""

    def __init__(self) -> None:
        super().__init__("taken_over", "Another process has taken this request over.")


class _QueueStatements:
    """A queue's SQL, built once: every request runs these, and building one takes longer than running it."""

    def __init__(self, jobs: Table) -> None:
        waiting = text(WAITING)
        by_author = jobs.c.author == bindparam("author")
        self.insert = insert(jobs)
        self.by_key = select(jobs.c.number).where(jobs.c.key == bindparam("key"))
        self.count_added = select(func.count()).where(by_author, jobs.c.queued_at > bindparam("since"))
        self.waiting_priorities = (
            select(jobs.c.yields)
            .where(waiting, by_author, jobs.c.lane == bindparam("lane"))
            .limit(bindparam("limit"))
        )
        self.started = (
            select(*jobs.c["number", "lane", "due_at", "worker"]).where(text(STARTED)).order_by(jobs.c.number)
        )
        self.first_due = (
            select(jobs.c.number, jobs.c.lane)
            .where(waiting, jobs.c.due_at <= bindparam("now"), jobs.c.lane.not_in(bindparam("blocked")))
            .order_by(jobs.c.yields, jobs.c.number)
            .limit(1)
        )
        self.claim = (
            update(jobs)
            .where(jobs.c.number.in_(bindparam("chosen")))
            .values(attempts=jobs.c.attempts + 1)
            .returning(*jobs.c["number", "lane", "payload", "attempts", "queued_at"])
        )
        self.update_claimed = update(jobs).where(
            jobs.c.number == bindparam("job"),
            jobs.c.attempts == bindparam("claim"),
            jobs.c.finished_at.is_(None),
        )
        self.expire = delete(jobs).where(jobs.c.finished_at < bindparam("before"))
        self.withdraw = delete(jobs).where(waiting, jobs.c.topic == bindparam("topic"))


class JobQueue:
    """A queue in SQL. The jobs of one lane run in order, however many processes take from it."""

    def __init__(
        self, database: Database, table: Table, *, crowd: int = 0, durable_claims: bool = False
    ) -> None:
        """Once an author has `crowd` jobs waiting in a lane, their further ones get low priority.

        With `durable_claims`, a claim and all that was written before it are on disk before the job starts.
        """
        self._database = database
        self._sql = _QueueStatements(table)
        self._fair_share = crowd
        self._durable_claims = durable_claims

    def put(
        self,
        lane: str,
        payload: dict[str, Any],
        key: str | None = None,
        due_at: float = 0,
        *,
        author: str | None = None,
        topic: str | None = None,
        low_priority: bool = False,
    ) -> bool:
        """Add a job, unless one with this key has been added before."""
        with self._database.write() as connection:
            if key and self.has_key(key):
                return False
            yields = low_priority or self._is_low_priority(connection, lane, author)
            self._insert(lane, key, payload=payload, due_at=due_at, author=author, topic=topic, yields=yields)
            return True

    def has_key(self, key: str) -> bool:
        with self._database.read() as connection:
            return connection.scalar(self._sql.by_key, {"key": key}) is not None

    def mark_refused(self, lane: str, key: str) -> None:
        """Remember the key as if its job were done, so that a second delivery is not run either."""
        self._insert(lane, key, due_at=0, finished_at=time.time())

    def cancel_waiting(self, topic: str) -> None:
        """Drop the jobs on this topic that have not started."""
        with self._database.write() as connection:
            connection.execute(self._sql.withdraw, {"topic": topic})

    def count_added_by(self, author: str, since: float) -> int:
        with self._database.read() as connection:
            return connection.scalar(self._sql.count_added, {"author": author, "since": since}) or 0

    def claim(self, worker: QueueWorker, busy_lanes: Collection[str], limit: int) -> list[QueuedJob]:
        """Claim the next job of each free lane. It stays queued until finished, and so survives a crash."""
        number = worker.number
        if number is None or limit <= 0:
            return []
        with self._database.read() as connection:  # most polls find nothing, and so need no write lock
            if next(self._claimable(connection, worker, busy_lanes), None) is None:
                return []
        with self._database.write(durable=self._durable_claims) as connection:
            chosen = dict(islice(self._claimable(connection, worker, busy_lanes), limit))
            rows = connection.execute(self._sql.claim, {"chosen": list(chosen), "worker": number})
            jobs = [QueuedJob(**row._asdict(), was_abandoned=chosen[row.number]) for row in rows]
        return sorted(jobs, key=lambda job: job.number)

    def postpone(self, job: QueuedJob, seconds: float) -> None:
        self._update_claimed(job, due_at=time.time() + seconds, worker=None)

    def move(self, job: QueuedJob, lane: str) -> None:
        self._update_claimed(job, lane=lane)

    def update_payload(self, job: QueuedJob, payload: dict[str, Any]) -> None:
        self._update_claimed(job, payload=payload)

    def finish(self, job: QueuedJob) -> None:
        """Erase the job's content and keep its key. If the claim is lost, the whole transaction fails."""
        with self._database.write(durable=False) as connection:
            self._update_claimed(job, payload=None, topic=None, worker=None, finished_at=time.time())
            connection.execute(self._sql.expire, {"before": time.time() - KEY_RETENTION_SECONDS})

    def _claimable(
        self, connection: Connection, worker: QueueWorker, busy_lanes: Collection[str]
    ) -> Iterator[tuple[int, bool]]:
        """The number of each job that may run, and whether it was abandoned.

        Retries and abandoned jobs come first, and then the head of each lane.
        A started job blocks its lane, even while it waits for a retry. A timer blocks nothing until due.
        """
        started = connection.execute(self._sql.started).all()
        now = time.time()
        other_workers = {job.worker for job in started} - {None, worker.number}
        alive = {number for number in other_workers if worker.is_alive(number)}
        for job in started:
            if job.due_at <= now and job.worker not in alive and job.lane not in busy_lanes:
                yield job.number, job.worker is not None

        blocked = set(busy_lanes) | {job.lane for job in started}
        while first := connection.execute(
            self._sql.first_due, {"now": now, "blocked": list(blocked)}
        ).first():
            blocked.add(first.lane)
            yield first.number, False

    def _is_low_priority(self, connection: Connection, lane: str, author: str | None) -> bool:
        """After one low-priority job, all of that author's are, so that they keep their own order."""
        if not (author and self._fair_share):
            return False
        parameters = {"author": author, "lane": lane, "limit": self._fair_share}
        waiting = connection.scalars(self._sql.waiting_priorities, parameters).all()
        return len(waiting) >= self._fair_share or any(waiting)

    def _insert(self, lane: str, key: str | None, **values: object) -> None:
        with self._database.write() as connection:
            connection.execute(
                self._sql.insert,
                {"lane": lane, "key": key, "attempts": 0, "queued_at": time.time(), **values},
            )

    def _update_claimed(self, job: QueuedJob, **values: object) -> None:
        claimed = {"job": job.number, "claim": job.attempts}
        with self._database.write() as connection:
            if not connection.execute(self._sql.update_claimed, claimed | values).rowcount:
                raise TakenOverError
