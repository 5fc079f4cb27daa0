"""What an import and a sync both do to an incident before it is remembered."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from dejahunt.knowledge.base import KnowledgeBase
from dejahunt.knowledge.memory.model import Record, alias_key
from dejahunt.knowledge.progress import Progress
from dejahunt.knowledge.text import digest
from dejahunt.knowledge.visibility import TEAM

if TYPE_CHECKING:
    from dejahunt.knowledge.search.arrays import Floats


@dataclass(frozen=True)
class Intake:
    knowledge: KnowledgeBase
    progress: Progress

    def identified(self, record: Record) -> Record:
        """Two exports can both have an incident 1, and the second must not overwrite the first."""
        records = self.knowledge.memory.records
        qualified = replace(
            record,
            id=f"{digest(str(record.created.date() if record.created else record.title))[:4]}-{record.id}",
        )
        holder = records.stored(record.id)
        return qualified if records.is_taken(qualified.id) or (holder and _differ(holder, record)) else record

    def is_barred(self, record: Record) -> bool:
        """Whether `forget` has erased it, under either of its names."""
        return any(map(self.knowledge.memory.records.is_forgotten, filter(None, [record.id, record.alias])))

    def twins(self, record: Record) -> list[Record]:
        """The same incident as the other of Sentinel and Defender numbers it."""
        records = self.knowledge.memory.records
        if record.origin == "defender":
            [numbers] = records.holding([alias_key(record.id)], 1).values()
            return records.numbered(numbers, TEAM)
        twin = records.stored(record.alias) if record.alias else None
        return [twin] if twin and twin.is_shared else []

    def known_techniques(self, record: Record) -> tuple[str, ...]:
        return tuple(self.knowledge.attack.catalog().current_ids(record.techniques))

    def completed(self, batch: list[Record]) -> list[Record]:
        if batch:
            self.knowledge.search.load(self.progress)
        return self.with_techniques(batch, self.vectors(batch))

    def vectors(self, batch: list[Record]) -> "dict[str, Floats]":
        return (batch and self.knowledge.memory.meaning.vectors([record.gist for record in batch])) or {}

    def with_techniques(self, batch: list[Record], vectors: "dict[str, Floats]") -> list[Record]:
        """Where the source gave none, the likeliest is inferred, with any other that is as sure."""
        complete = []
        for record in batch:
            if known := self.known_techniques(record):
                complete.append(replace(record, techniques=known))
                continue
            found = self.knowledge.search.techniques(record.gist, vector=vectors.get(digest(record.gist)))
            ids = tuple(match.technique.id for rank, match in enumerate(found) if rank == 0 or not match.weak)
            complete.append(
                replace(record, techniques=ids, inferred=bool(ids), doubtful=any(m.weak for m in found[:1]))
            )
        return complete


def _differ(earlier: Record, record: Record) -> bool:
    """An incident can be renamed, but it keeps its date."""
    if earlier.created and record.created:
        return earlier.created.date() != record.created.date()
    return earlier.title != record.title and earlier.file != record.file and record.origin == "file"
