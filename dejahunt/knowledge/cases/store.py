"""Finding cases and adding to their timelines."""

import itertools
import time
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ColumnElement, Executable, bindparam, insert, select, update

from dejahunt.knowledge.cases.model import TERMINAL, Action, Case, Entry, Place
from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.memory.records import Records
from dejahunt.knowledge.store.database import Database
from dejahunt.knowledge.store.tables import cases, timeline
from dejahunt.knowledge.text import digest
from dejahunt.knowledge.visibility import Viewer

_ENTRIES = (
    select(cases, timeline).join(timeline).order_by(cases.c.changed_at.desc(), cases.c.id, timeline.c.number)
)
# Every request runs it, and building it takes longer than running it.
_OPEN_AT = _ENTRIES.where(
    cases.c.channel == bindparam("channel"), cases.c.thread == bindparam("thread"), cases.c.is_open
)


class Cases:
    def __init__(self, database: Database, records: Records) -> None:
        self._database = database
        self._records = records

    def open_at(self, place: Place) -> Case | None:
        return next(iter(self._fetch(_OPEN_AT, channel=place.channel, thread=place.thread or "")), None)

    def any_open_in(self, channel: str) -> bool:
        """In the channel itself, or in any of its threads."""
        return bool(self._load((cases.c.channel == channel) & cases.c.is_open))

    def current(self, place: Place) -> Case | None:
        """A thread's own case, or else its channel's."""
        own = self.open_at(place)
        return self.open_at(Place(place.channel)) if own is None and place.thread else own

    def history(self, place: Place) -> list[Case]:
        """The cases of this place and of its channel, the last changed first."""
        return [case for case in self._load(_at(place) | _at(Place(place.channel))) if case.standing]

    def find(self, case_id: str, viewer: Viewer) -> Case | None:
        return next(iter(self._visible(cases.c.id == case_id.upper(), viewer)), None)

    def all_open(self, viewer: Viewer) -> list[Case]:
        return self._visible(cases.c.is_open, viewer)

    def start(self, place: Place, *, private: bool) -> Case:
        """An empty case, which its first entry opens."""
        with self._database.write() as connection:
            earlier = connection.scalars(select(cases.c.id).where(cases.c.channel == place.channel)).all()
            # Not a running number: gaps in one would show that hidden cases exist.
            names = (
                f"CASE-{digest(place.channel, str(n))[:6].upper()}" for n in itertools.count(len(earlier))
            )
            case = Case(next(filter(self._is_free, names)), place, private)
            row = {"id": case.id, "channel": place.channel, "thread": place.thread or "", "private": private}
            connection.execute(
                insert(cases).values(**row, platform=TERMINAL, is_open=False, changed_at=time.time())
            )
        return case

    def record(self, case: Case, author: str, action: Action, detail: dict[str, Any], platform: str) -> Case:
        """Add an entry. The case must have been read in the same transaction."""
        entry = Entry(len(case.timeline) + 1, datetime.now(UTC), author, action, detail)
        platform = case.platform if platform == TERMINAL else platform
        changed = replace(case, platform=platform, timeline=(*case.timeline, entry))
        at = entry.at.timestamp()
        with self._database.write() as connection:
            if changed.is_open and not case.is_open and (other := self.open_at(case.place)):
                raise UserError("case_open", f"{other.id} is open here now. Close it first.")
            row = {"number": entry.number, "at": at, "author": author, "action": action, "detail": detail}
            connection.execute(insert(timeline).values(case_id=case.id, **row))
            this_case = update(cases).where(cases.c.id == case.id)
            connection.execute(this_case.values(is_open=changed.is_open, platform=platform, changed_at=at))
            self._records.put_case(changed)
        return changed

    def restrict(self, channel: str) -> None:
        """The channel is private now, so its cases are, even if it becomes public again."""
        still_public = (cases.c.channel == channel) & ~cases.c.private
        if not self._load(still_public):
            return
        with self._database.write() as connection:
            for case in self._load(still_public):
                self._records.put_case(replace(case, private=True))
            connection.execute(update(cases).where(still_public).values(private=True))

    def _is_free(self, case_id: str) -> bool:
        with self._database.read() as connection:
            taken = connection.scalar(select(cases.c.id).where(cases.c.id == case_id))
            return not taken and not self._records.is_taken(case_id)

    def _visible(self, which: ColumnElement[bool], viewer: Viewer) -> list[Case]:
        return [
            case
            for case in self._load(which)
            if case.standing and viewer.may_recall(case.reach, case.place.channel)
        ]

    def _load(self, which: ColumnElement[bool]) -> list[Case]:
        return self._fetch(_ENTRIES.where(which))

    def _fetch(self, query: Executable, **values: str) -> list[Case]:
        with self._database.read() as connection:
            rows = connection.execute(query, values)
            return [_case(list(own)) for _, own in itertools.groupby(rows.all(), key=lambda row: row.id)]


def _case(rows: list[Any]) -> Case:
    entries = tuple(
        Entry(row.number, datetime.fromtimestamp(row.at, UTC), row.author, Action(row.action), row.detail)
        for row in rows
    )
    first = rows[0]
    return Case(first.id, Place(first.channel, first.thread or None), first.private, first.platform, entries)


def _at(place: Place) -> ColumnElement[bool]:
    return (cases.c.channel == place.channel) & (cases.c.thread == (place.thread or ""))
