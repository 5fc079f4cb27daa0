"""Stores records in SQL, with an inverted index of their keys.

Only shared records, which the whole team may see, are indexed or counted. A restricted one can therefore
sway no ranking, frequency or total elsewhere.
"""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import Any, NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import (
    Executable,
    Text,
    bindparam,
    cast,
    delete,
    exists,
    false,
    func,
    insert,
    select,
    update,
)

from dejahunt.knowledge.cases import Case, Verdict
from dejahunt.knowledge.common import Viewer, Visibility, digest
from dejahunt.knowledge.history.model import CASE_ORIGIN, HistoryRecord, case_record
from dejahunt.knowledge.store import Database
from dejahunt.knowledge.store.tables import cases, forgotten, record_keys, records

MAX_KEY_CHARACTERS = 200
KEYS_PER_STATEMENT = 16
MAX_JOINED_KEYS = 40  # the rarest 40 keys leave no doubt about a record
RARITY_SAMPLE = 500
RECORDS_PER_PAGE = 2000
CACHED_RECORDS = 2000
NO_DIGEST = ""  # in place of a pending record's, which keeps it out of the vector index
# These run for each question or each row of an import, and building one takes longer than running it.
_CONTENT = cast(records.c.content, Text)
_BY_ID = select(_CONTENT).where(records.c.id == bindparam("id"))
_NUMBERS_BY_IDS = select(records.c.id, records.c.number).where(records.c.id.in_(bindparam("ids")))
_INSERT = insert(records).returning(records.c.id, records.c.number)
_UPDATE = update(records).where(records.c.number == bindparam("record"))
_KEYS_OF = select(record_keys).where(record_keys.c.record.in_(bindparam("numbers")))
_INSERT_KEY = insert(record_keys)
_DELETE_KEY = delete(record_keys).where(
    record_keys.c.key == bindparam("key"), record_keys.c.record == bindparam("record")
)
# The first two conditions let the database use its index.
_PENDING = select(records.c.number).where(
    records.c.is_case == false(), records.c.shared.in_([True, False]), records.c.gist_digest == NO_DIGEST
)
_ANY_SHARED_PENDING = _PENDING.where(records.c.shared).limit(1)
_WITH_REVISIONS = select(records.c.number, records.c.revision, _CONTENT).where(
    records.c.number.in_(bindparam("numbers"))
)
_FORGOTTEN = select(forgotten).where(forgotten.c.digest == bindparam("digest"))
_CONTENTS = select(_CONTENT).order_by(records.c.number)
_BY_SOURCE = _CONTENTS.where(records.c.source_id == bindparam("id"))
_IN_CHANNEL = _CONTENTS.where(records.c.channel == bindparam("channel"))
_RESTRICTED_IN_CHANNEL = _IN_CHANNEL.where(~records.c.shared)
_BY_NUMBERS = _CONTENTS.where(records.c.number.in_(bindparam("numbers")), records.c.shared)
_OPEN_CASES_WITH = _CONTENTS.where(
    records.c.id.in_(select(func.lower(cases.c.id)).where(cases.c.is_open)),
    exists().where(record_keys.c.record == records.c.number, record_keys.c.key.in_(bindparam("keys"))),
)
_CHANGED_SINCE = (
    select(records.c.number, records.c.shared)
    .where(records.c.revision > bindparam("revision"), records.c.gist_digest != NO_DIGEST)
    .order_by(records.c.shared.desc(), records.c.revision.desc())
    .limit(bindparam("limit"))
)


class RecordRow(NamedTuple):
    """A record that is ready to be written: its columns and its index keys."""

    columns: dict[str, Any]
    keys: set[str]


class StoredRecord(NamedTuple):
    """A record as it was read, with the revision by which a later change to it can be noticed."""

    number: int
    revision: int
    record: HistoryRecord


@dataclass(frozen=True)
class RecordCounts:
    """How many cases and incidents there are, and the date of the oldest."""

    cases: int = 0
    incidents: int = 0
    since: datetime | None = None

    @property
    def total(self) -> int:
        return self.cases + self.incidents

    def without(self, case: HistoryRecord | None) -> "RecordCounts":
        if case and case.is_shared:
            return replace(self, cases=self.cases - 1)
        return self

    def including(self, more: list[HistoryRecord]) -> "RecordCounts":
        cases = sum(record.origin == CASE_ORIGIN for record in more)
        dates = [record.created for record in more if record.created]
        if self.total and self.since:
            dates.insert(0, self.since)
        return RecordCounts(self.cases + cases, self.incidents + len(more) - cases, min(dates, default=None))


class RecordStore:
    """The table of past cases and incidents. Each has an ID for people and a number for the indexes."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._json = TypeAdapter(HistoryRecord)
        self._parse_cached = lru_cache(CACHED_RECORDS)(self._parse)  # so that its terms are worked out once
        self._counts_at = lru_cache(maxsize=1)(self._count)

    def revision(self) -> int:
        return self._database.revision(records.name)

    def put(self, record: HistoryRecord) -> None:
        self.put_rows([self.to_row(record)])

    def to_row(self, record: HistoryRecord) -> RecordRow:
        """The slow half of storing a record, which needs no lock."""
        columns = {
            "id": record.id.casefold(),
            "source_id": record.source_id.casefold(),
            "is_case": record.origin == CASE_ORIGIN,
            "shared": record.is_shared,
            "channel": record.channel,
            "created": record.created.timestamp() if record.created else None,
            "gist": record.embedding_text,
            "gist_digest": NO_DIGEST if record.is_pending else digest(record.embedding_text),
            "content": self._json.dump_python(record, mode="json"),
        }
        if not record.is_shared:
            return RecordRow(columns, keys=set())
        return RecordRow(columns, keys={_stored_key(key) for key in record.index_keys})

    def put_rows(self, rows: Sequence[RecordRow]) -> dict[int, int]:
        """Insert or replace the rows, and return each one's revision by its number."""
        by_id = {row.columns["id"]: row for row in rows}
        with self._database.write() as connection:
            revision = self._database.bump_revision(records.name)
            numbers = dict(connection.execute(_NUMBERS_BY_IDS, {"ids": list(by_id)}).all())
            old_keys = set(map(tuple, connection.execute(_KEYS_OF, {"numbers": list(numbers.values())})))
            added = []
            for record_id, row in by_id.items():
                columns = row.columns | {"revision": revision}
                if record_id in numbers:
                    connection.execute(_UPDATE, columns | {"record": numbers[record_id]})
                else:
                    added.append(columns)
            if added:
                numbers.update(connection.execute(_INSERT, added).all())
            keys = {(key, numbers[record_id]) for record_id, row in by_id.items() for key in row.keys}
            for statement, changed in ((_DELETE_KEY, old_keys - keys), (_INSERT_KEY, keys - old_keys)):
                if changed:
                    connection.execute(statement, [{"key": key, "record": number} for key, number in changed])
        return dict.fromkeys(numbers.values(), revision)

    def replace_unchanged(self, rows: Mapping[tuple[int, int], RecordRow]) -> dict[int, int]:
        """Write each row whose record still has the number and revision that it is keyed by."""
        with self._database.write():
            current = self.revisions([row.columns["id"] for row in rows.values()]).items()
            return self.put_rows([row for version, row in rows.items() if version in current])

    def pending_numbers(self, limit: int | None = None) -> list[int]:
        """The numbers of the records that an import has yet to complete, restricted ones included."""
        with self._database.read() as connection:
            return sorted(connection.scalars(_PENDING.limit(limit)))

    def has_shared_pending(self) -> bool:
        with self._database.read() as connection:
            return connection.scalar(_ANY_SHARED_PENDING) is not None

    def stored(self, numbers: Collection[int]) -> list[StoredRecord]:
        """Like `get`, this is for writes and never for a reply."""
        with self._database.read() as connection:
            rows = connection.execute(_WITH_REVISIONS, {"numbers": list(numbers)}).all()
        return [StoredRecord(number, revision, self._parse(content)) for number, revision, content in rows]

    def revisions(self, ids: Collection[str]) -> dict[int, int]:
        """Each record's revision, by its number."""
        folded_ids = [record_id.casefold() for record_id in ids]
        query = select(records.c.number, records.c.revision).where(records.c.id.in_(folded_ids))
        with self._database.read() as connection:
            return dict(connection.execute(query).all())

    def put_case(self, case: Case) -> None:
        record = case_record(case)
        if record is None:
            self.remove(case.id)
        elif record != self.get(case.id):
            self.put(record)

    def remove(self, record_id: str) -> None:
        with self._database.write() as connection:
            if connection.execute(delete(records).where(records.c.id == record_id.casefold())).rowcount:
                self._database.bump_revision(records.name)

    def mark_forgotten(self, record_id: str) -> None:
        with self._database.write() as connection:
            connection.execute(insert(forgotten).values(digest=digest(record_id.casefold())))

    def is_forgotten(self, record_id: str) -> bool:
        with self._database.read() as connection:
            return bool(connection.scalar(_FORGOTTEN, {"digest": digest(record_id.casefold())}))

    def is_taken(self, record_id: str) -> bool:
        return self.is_forgotten(record_id) or self.get(record_id) is not None

    def get(self, record_id: str) -> HistoryRecord | None:
        """The record, with no check of who may see it: for writes and the operator, never for a reply."""
        with self._database.read() as connection:
            content = connection.scalar(_BY_ID, {"id": record_id.casefold()})
        return self._parse(content) if content else None

    def find_by_id(self, name: str, viewer: Viewer) -> list[HistoryRecord]:
        """The visible record with this ID, or else those to which their source gave this ID."""
        folded = name.casefold()
        return self._visible(_BY_ID, viewer, id=folded) or self._visible(_BY_SOURCE, viewer, id=folded)

    def channel_records(self, viewer: Viewer) -> list[HistoryRecord]:
        """The records of the viewer's channel that a search of the shared records would not find.

        Those are the restricted ones and, since outsiders cannot search the shared records, all for them.
        """
        query = _IN_CHANNEL if viewer.external else _RESTRICTED_IN_CHANNEL
        return self._visible(query, viewer, channel=viewer.channel)

    def postings(self, keys: Sequence[str], limit: int) -> dict[str, list[int]]:
        """For each key, the numbers of the newest shared records that have it, the newest first."""
        postings = {}
        with self._database.read() as connection:
            for start in range(0, len(keys), KEYS_PER_STATEMENT):
                batch = keys[start : start + KEYS_PER_STATEMENT]
                parameters = {f"key{position}": _stored_key(key) for position, key in enumerate(batch)}
                row = connection.execute(_select_postings(len(batch)), {**parameters, "limit": limit}).one()
                for key, numbers in zip(batch, row, strict=True):
                    postings[key] = sorted(json.loads(f"[{numbers or ''}]"), reverse=True)
        return postings

    def having(
        self, keys: Collection[str], viewer: Viewer, *, verdict: Verdict | None = None, limit: int
    ) -> list[HistoryRecord]:
        """The visible records that have all of these index keys, and this verdict if any, newest first."""
        if not keys:
            return []
        found = [
            record
            for record in self.channel_records(viewer)
            if record.index_keys.issuperset(keys) and verdict in (None, record.verdict)
        ]
        if viewer.may_see_history(Visibility.TEAM):
            postings = self.postings(list(set(keys)), limit=RARITY_SAMPLE)
            rarest_first = sorted(postings, key=lambda key: len(postings[key]))
            found += self._visible(_select_having(rarest_first[:MAX_JOINED_KEYS], verdict, limit), viewer)
        unique = {record.id: record for record in found}
        return sorted(unique.values(), key=lambda record: record.timestamp, reverse=True)[:limit]

    def open_cases_with(self, keys: Collection[str], viewer: Viewer) -> list[HistoryRecord]:
        """The visible records of open cases that have any of these index keys."""
        found = [record for record in self.channel_records(viewer) if not record.index_keys.isdisjoint(keys)]
        if viewer.may_see_history(Visibility.TEAM):
            found += self._visible(_OPEN_CASES_WITH, viewer, keys=[_stored_key(key) for key in keys])
        return [record for record in found if record.origin == CASE_ORIGIN and record.status == "open"]

    def created_since(self, since: datetime | None, viewer: Viewer) -> Iterator[HistoryRecord]:
        """The visible records that began since then, or with no time all of them, undated ones included."""
        query = select(records.c.number).order_by(records.c.number)
        query = query.where(records.c.shared | (records.c.channel == viewer.channel))
        if since:
            query = query.where(records.c.created >= since.timestamp())
        with self._database.read() as connection:
            numbers = connection.scalars(query).all()
        for start in range(0, len(numbers), RECORDS_PER_PAGE):
            page = numbers[start : start + RECORDS_PER_PAGE]
            yield from self._visible(_CONTENTS.where(records.c.number.in_(page)), viewer)

    def by_numbers(self, numbers: Collection[int], viewer: Viewer) -> list[HistoryRecord]:
        return self._visible(_BY_NUMBERS, viewer, numbers=list(numbers))

    def changed_since(self, revision: int, limit: int) -> list[tuple[int, bool]]:
        """Each changed record's number and whether it is shared: shared ones first, then the latest."""
        with self._database.read() as connection:
            rows = connection.execute(_CHANGED_SINCE, {"revision": revision, "limit": limit})
            return [(number, shared) for number, shared in rows]

    def shared_counts(self) -> RecordCounts:
        with self._database.read():
            return self._counts_at(self.revision())

    def _count(self, revision: int) -> RecordCounts:
        """`revision` is only the key of the cache around this method."""
        query = select(records.c.is_case, func.count(), func.min(records.c.created)).where(records.c.shared)
        with self._database.read() as connection:
            rows = connection.execute(query.group_by(records.c.is_case)).all()
        counts = {is_case: count for is_case, count, _ in rows}
        dates = (datetime.fromtimestamp(first, UTC) for _, _, first in rows if first is not None)
        return RecordCounts(counts.get(True, 0), counts.get(False, 0), min(dates, default=None))

    def _parse(self, content: str) -> HistoryRecord:
        return self._json.validate_python(json.loads(content))

    def _visible(self, query: Executable, viewer: Viewer, **values: object) -> list[HistoryRecord]:
        with self._database.read() as connection:
            contents = connection.scalars(query, values).all()
        found = [self._parse_cached(content) for content in contents]
        visible = [record for record in found if viewer.may_see_history(record.reach, record.channel)]
        return [replace(record, techniques=()) if record.doubtful else record for record in visible]


@cache
def _select_postings(key_count: int) -> Executable:
    """Select one row, with a column of comma-separated numbers for each key: far quicker than 500 rows."""
    columns = []
    for position in range(key_count):
        numbers = select(record_keys.c.record).where(record_keys.c.key == bindparam(f"key{position}"))
        newest = numbers.order_by(record_keys.c.record.desc()).limit(bindparam("limit")).subquery()
        columns.append(select(func.aggregate_strings(cast(newest.c.record, Text), ",")).scalar_subquery())
    return select(*columns)


def _select_having(keys: list[str], verdict: Verdict | None, limit: int) -> Executable:
    """Walk the records of the first key, which should be the rarest, and probe each for the others."""
    first, *others = [_stored_key(key) for key in keys]
    numbers = select(record_keys.c.record).where(record_keys.c.key == first)
    for key in others:
        other = record_keys.alias()
        numbers = numbers.where(exists().where(other.c.key == key, other.c.record == record_keys.c.record))
    query = select(_CONTENT).where(records.c.number.in_(numbers))
    if verdict:
        query = query.where(records.c.content["verdict"].as_string() == verdict.value)
    return query.order_by(records.c.created.desc().nulls_last(), records.c.number.desc()).limit(limit)


def _stored_key(key: str) -> str:
    return key if len(key) <= MAX_KEY_CHARACTERS else digest(key)
