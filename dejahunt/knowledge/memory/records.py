"""Records in SQL. Only those that the whole team may see are indexed or counted, so that a restricted one
can sway no ranking, frequency or total elsewhere."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import Any, NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import Executable, Text, bindparam, cast, delete, func, insert, select, update

from dejahunt.knowledge.cases.model import Case
from dejahunt.knowledge.memory.model import CASE, Record, case_record
from dejahunt.knowledge.store.database import Database
from dejahunt.knowledge.store.tables import forgotten, record_keys, records
from dejahunt.knowledge.text import digest
from dejahunt.knowledge.visibility import Viewer

MAX_KEY_CHARACTERS = 200
KEYS_PER_STATEMENT = 16
# These run for each question or each row of an import, and building one takes longer than running it.
_STORED = select(records.c.content).where(records.c.id == bindparam("id"))
_NUMBER = select(records.c.number).where(records.c.id == bindparam("id"))
_INSERT = insert(records).returning(records.c.number)
_FORGOTTEN = select(forgotten).where(forgotten.c.digest == bindparam("digest"))
_CONTENTS = select(records.c.content).order_by(records.c.number)
_BY_SOURCE = _CONTENTS.where(records.c.source_id == bindparam("id"))
_IN_CHANNEL = _CONTENTS.where(records.c.channel == bindparam("channel"))
_KEPT_IN_CHANNEL = _IN_CHANNEL.where(~records.c.shared)
_NUMBERED = _CONTENTS.where(records.c.number.in_(bindparam("numbers")), records.c.shared)
_CHANGED = (
    select(records.c.number, records.c.shared)
    .where(records.c.revision > bindparam("revision"))
    .order_by(records.c.shared.desc(), records.c.revision.desc())
    .limit(bindparam("limit"))
)


class Row(NamedTuple):
    columns: dict[str, Any]
    keys: set[str]


@dataclass(frozen=True)
class Tally:
    cases: int = 0
    incidents: int = 0
    since: datetime | None = None

    @property
    def total(self) -> int:
        return self.cases + self.incidents

    def without(self, case: Record | None) -> "Tally":
        return replace(self, cases=self.cases - 1) if case and case.is_shared else self

    def including(self, more: list[Record]) -> "Tally":
        cases = sum(record.origin == CASE for record in more)
        dates = filter(None, [self.since if self.total else None, *(record.created for record in more)])
        return Tally(self.cases + cases, self.incidents + len(more) - cases, min(dates, default=None))


class Records:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._json = TypeAdapter(Record)
        self._tally_at = lru_cache(maxsize=1)(self._count)

    def revision(self) -> int:
        return self._database.revision(records.name)

    def put(self, record: Record) -> None:
        self.put_rows([self.as_row(record)])

    def as_row(self, record: Record) -> Row:
        """The slow half of storing it, which needs no lock."""
        columns = {
            "id": record.id.casefold(),
            "source_id": record.source_id.casefold(),
            "is_case": record.origin == CASE,
            "shared": record.is_shared,
            "channel": record.channel,
            "created": record.created.timestamp() if record.created else None,
            "gist": record.gist,
            "gist_digest": digest(record.gist),
            "content": self._json.dump_python(record, mode="json"),
        }
        return Row(columns, {*map(_short, record.keys)} if record.is_shared else set())

    def put_rows(self, rows: Sequence[Row]) -> dict[int, int]:
        """Returns their revision, by their numbers."""
        keys, revisions = [], {}
        with self._database.write() as connection:
            revision = self._database.revise(records.name)
            for row in rows:
                columns = row.columns | {"revision": revision}
                if number := connection.scalar(_NUMBER, {"id": columns["id"]}):
                    connection.execute(update(records).where(records.c.number == number).values(columns))
                    connection.execute(delete(record_keys).where(record_keys.c.record == number))
                else:
                    number = connection.scalars(_INSERT, columns).one()
                keys += [{"key": key, "record": number} for key in row.keys]
                revisions[number] = revision
            if keys:
                connection.execute(insert(record_keys), keys)
        return revisions

    def revisions(self, ids: Collection[str]) -> dict[int, int]:
        query = select(records.c.number, records.c.revision)
        with self._database.read() as connection:
            return dict(connection.execute(query.where(records.c.id.in_(map(str.casefold, ids)))).all())

    def put_case(self, case: Case) -> None:
        record = case_record(case)
        if record is None:
            self.remove(case.id)
        elif record != self.stored(case.id):
            self.put(record)

    def remove(self, record_id: str) -> None:
        with self._database.write() as connection:
            if connection.execute(delete(records).where(records.c.id == record_id.casefold())).rowcount:
                self._database.revise(records.name)

    def mark_forgotten(self, record_id: str) -> None:
        with self._database.write() as connection:
            connection.execute(insert(forgotten).values(digest=digest(record_id.casefold())))

    def is_forgotten(self, record_id: str) -> bool:
        with self._database.read() as connection:
            return bool(connection.scalar(_FORGOTTEN, {"digest": digest(record_id.casefold())}))

    def is_taken(self, record_id: str) -> bool:
        return self.is_forgotten(record_id) or self.stored(record_id) is not None

    def stored(self, record_id: str) -> Record | None:
        """Whoever may see it. For writing, and for the operator; never for a reply in a channel."""
        with self._database.read() as connection:
            content = connection.scalar(_STORED, {"id": record_id.casefold()})
        return self._json.validate_python(content) if content else None

    def named(self, name: str, viewer: Viewer) -> list[Record]:
        """By ID, or else by the ID that its source gave it."""
        folded = name.casefold()
        return self._visible(_STORED, viewer, id=folded) or self._visible(_BY_SOURCE, viewer, id=folded)

    def at_home(self, viewer: Viewer) -> list[Record]:
        """What the viewer may see that is not among the shared records, which outsiders cannot search."""
        return self._visible(
            _IN_CHANNEL if viewer.external else _KEPT_IN_CHANNEL, viewer, channel=viewer.channel
        )

    def holding(self, keys: Sequence[str], limit: int) -> dict[str, list[int]]:
        """For each key, the numbers of the newest shared records that have it, the newest first."""
        lists: list[str | None] = []
        with self._database.read() as connection:
            for start in range(0, len(keys), KEYS_PER_STATEMENT):
                some = {
                    f"key{at}": _short(key) for at, key in enumerate(keys[start : start + KEYS_PER_STATEMENT])
                }
                lists += connection.execute(_holding(len(some)), {**some, "limit": limit}).one()
        numbers = (sorted(json.loads(f"[{listed or ''}]"), reverse=True) for listed in lists)
        return dict(zip(keys, numbers, strict=True))

    def numbered(self, numbers: Collection[int], viewer: Viewer) -> list[Record]:
        return self._visible(_NUMBERED, viewer, numbers=[*numbers])

    def changed_since(self, revision: int, limit: int) -> list[tuple[int, bool]]:
        """The number of each, the latest first, and whether it is shared."""
        with self._database.read() as connection:
            rows = connection.execute(_CHANGED, {"revision": revision, "limit": limit})
            return [(number, shared) for number, shared in rows]

    def shared_tally(self) -> Tally:
        with self._database.read():
            return self._tally_at(self.revision())

    def _count(self, revision: int) -> Tally:
        query = select(records.c.is_case, func.count(), func.min(records.c.created)).where(records.c.shared)
        with self._database.read() as connection:
            rows = connection.execute(query.group_by(records.c.is_case)).all()
        counts = {is_case: count for is_case, count, _ in rows}
        dates = (datetime.fromtimestamp(first, UTC) for _, _, first in rows if first is not None)
        return Tally(counts.get(True, 0), counts.get(False, 0), min(dates, default=None))

    def _visible(self, query: Executable, viewer: Viewer, **values: object) -> list[Record]:
        with self._database.read() as connection:
            found = map(self._json.validate_python, connection.scalars(query, values).all())
        return [record for record in found if viewer.may_recall(record.reach, record.channel)]


@cache
def _holding(keys: int) -> Executable:
    """One row, with a column of numbers between commas for each key, is far quicker than 500 rows a key."""
    columns = []
    for at in range(keys):
        holders = select(record_keys.c.record).where(record_keys.c.key == bindparam(f"key{at}"))
        newest = holders.order_by(record_keys.c.record.desc()).limit(bindparam("limit")).subquery()
        columns.append(select(func.aggregate_strings(cast(newest.c.record, Text), ",")).scalar_subquery())
    return select(*columns)


def _short(key: str) -> str:
    return key if len(key) <= MAX_KEY_CHARACTERS else digest(key)
