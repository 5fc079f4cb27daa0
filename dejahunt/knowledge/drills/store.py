"""Finding runs and adding to their moves. Nothing here touches a case or an index."""

import itertools
import time
from dataclasses import replace
from functools import cache
from typing import Any
from uuid import uuid4

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, bindparam, insert, select, update

from dejahunt.knowledge.drills.model import Act, Move, Run, Setup
from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.store.database import Database
from dejahunt.knowledge.store.tables import moves, runs

CLASS_SECONDS = 8 * 3600  # a class that has been quiet for longer was left open by mistake
# Every request runs it, and building it takes longer than running it.
_RUNNING = select(runs.c.id).where(runs.c.channel == bindparam("channel"), runs.c.is_open)


class Drills:
    def __init__(self, database: Database) -> None:
        self._database = database

    def open_in(self, channel: str) -> Run | None:
        with self._database.read() as connection:
            running = connection.scalar(_RUNNING, {"channel": channel})
            return self._load(runs.c.id == running)[0] if running else None

    def led_by(self, instructor: str) -> list[Run]:
        return self._load((runs.c.instructor == instructor) & runs.c.is_open)

    def session(self, session: str) -> list[Run]:
        return self._load(runs.c.session == session)

    def start(self, instructor: str, setups: dict[str, Setup]) -> list[Run]:
        """A run for each channel, at its first stage."""
        session, now = uuid4().hex[:12], time.time()
        started = []
        with self._database.write() as connection:
            for number, (channel, setup) in enumerate(setups.items(), start=1):
                run = Run(f"{session}-{number:03}", session, channel, instructor, setup)
                row = {"id": run.id, "session": session, "channel": channel, "instructor": instructor}
                stored = _json().dump_python(setup, mode="json", exclude_defaults=True)
                connection.execute(insert(runs).values(**row, is_open=True, started_at=now, setup=stored))
                started.append(self.record(run, instructor, Act.ENTER, stage=1))
        return started

    def record(self, run: Run, author: str, act: Act, **detail: Any) -> Run:
        """Add a move. The run must have been read in the same transaction."""
        move = Move(time.time(), author, act, detail)
        row = {"at": move.at, "author": author, "action": act, "detail": detail}
        with self._database.write() as connection:
            connection.execute(insert(moves).values(run_id=run.id, number=len(run.moves) + 1, **row))
            if act is Act.END:
                connection.execute(update(runs).where(runs.c.id == run.id).values(is_open=False))
        return replace(run, moves=(*run.moves, move))

    def classes_playing(self, scenario_id: str, besides: str) -> list[Run]:
        """The runs of this scenario that other instructors are leading now."""
        return [
            run
            for run in self._load(runs.c.is_open & (runs.c.instructor != besides))
            if run.scenario.id == scenario_id
            and not run.setup.solo
            and run.idle_seconds(time.time()) < CLASS_SECONDS
        ]

    def refuse_preview(self, scenario_id: str, person: str, *, from_anyone: bool) -> None:
        """Whoever leads a scenario can page through it, so a trainee may not while a class is playing it."""
        if any(from_anyone or person in run.players for run in self.classes_playing(scenario_id, person)):
            advice = "Choose another, or wait until its instructor ends it."
            raise UserError("drill_in_class", f"A class is playing `{scenario_id}` now. {advice}")

    def _load(self, which: ColumnElement[bool]) -> list[Run]:
        with self._database.read() as connection:
            found = connection.execute(select(runs).where(which).order_by(runs.c.started_at, runs.c.id)).all()
            if not found:
                return []
            query = select(moves).join(runs).where(which).order_by(moves.c.run_id, moves.c.number)
            made = {
                run_id: tuple(Move(row.at, row.author, Act(row.action), row.detail) for row in rows)
                for run_id, rows in itertools.groupby(connection.execute(query), key=lambda row: row.run_id)
            }
        return [
            Run(
                row.id,
                row.session,
                row.channel,
                row.instructor,
                _json().validate_python(row.setup),
                made[row.id],
            )
            for row in found
        ]


@cache
def _json() -> TypeAdapter[Setup]:
    return TypeAdapter(Setup)
