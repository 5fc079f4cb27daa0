"""Storing the incidents of an export."""

import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

from dejahunt.knowledge.base import IMPORTING, KnowledgeBase
from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.files import find_files, linked_folders, refuse_link_out
from dejahunt.knowledge.incidents.model import Incident, Skipped
from dejahunt.knowledge.incidents.reader import ENDINGS, read_incidents
from dejahunt.knowledge.memory.imported import Imported, fingerprint
from dejahunt.knowledge.memory.intake import Intake
from dejahunt.knowledge.memory.model import Record, incident_record
from dejahunt.knowledge.progress import Progress
from dejahunt.knowledge.report import ImportReport
from dejahunt.knowledge.text import counted
from dejahunt.knowledge.visibility import Reach

BATCH = 100
PER_TRANSACTION = 10  # a live bot cannot acknowledge a request while one lasts


@dataclass
class _Outcome:
    """Of one file."""

    report: ImportReport = field(default_factory=ImportReport)
    revisions: dict[int, int] = field(default_factory=dict)
    restricted: int = 0
    names_the_forgotten: bool = False


@dataclass(frozen=True)
class IncidentImport:
    knowledge: KnowledgeBase
    progress: Progress
    channel: str  # the only one in which a TLP:RED incident will be seen
    mapping: Mapping[str, str]
    day_first: bool | None

    @property
    def _intake(self) -> Intake:
        return Intake(self.knowledge, self.progress)

    def run(self, given: Path) -> ImportReport:
        """Each batch is kept as it is done, so running it again carries on where it stopped."""
        files = find_files(given, ENDINGS)
        if not files:
            raise UserError(
                "no_files", f"{given} holds no exports. I read files ending in {', '.join(ENDINGS)}."
            )
        report = ImportReport(notes=linked_folders(given))
        for file in files:
            name = file.relative_to(given).as_posix() if given.is_dir() else file.name
            outcome = _Outcome()
            try:
                if given.is_dir():
                    refuse_link_out(file, given)
                self._import_file(file, name, outcome)
            except UserError as error:
                outcome.report.refused[name] = error.message
            report.include(outcome.report)
        return report

    def _import_file(self, file: Path, name: str, outcome: _Outcome) -> None:
        release = self.knowledge.attack.catalog().fingerprint
        identity = fingerprint(file, self.channel, dict(self.mapping), self.day_first, release)
        imported = Imported(self.knowledge.database, name)
        if earlier := imported.recall(identity):
            outcome.report = earlier
            return
        with self.knowledge.database.sole(IMPORTING):  # a signal to the bot, and no bar to other imports
            self._store_all(self._changed(file, name, outcome), outcome)
        if outcome.restricted:
            where = f"only in the channel `{self.channel}`, which `--channel` chooses"
            marked = f"{counted(outcome.restricted, 'incident')} marked TLP:RED"
            outcome.report.notes.append(f"{name}: {marked} can be seen {where}.")
        if 0 < len(outcome.revisions) == len(outcome.report.kept) and not outcome.names_the_forgotten:
            imported.remember(identity, outcome.revisions, outcome.report)

    def _changed(self, file: Path, name: str, outcome: _Outcome) -> Iterator[list[Record]]:
        """In batches, the records that are new or differ from the stored ones."""
        self.progress(f"Importing {name} (rows)", 0, 0)  # the first reading of a large file takes a while
        rows, done = read_incidents(file, mapping=self.mapping, day_first=self.day_first), 0
        while batch := list(islice(rows, BATCH)):
            with self.knowledge.database.read():
                changed = [new for row in batch if (new := self._if_changed(row, name, outcome))]
            if changed:
                yield changed
            self.progress(f"Importing {name} (rows)", done := done + len(batch), 0)

    def _if_changed(self, row: Incident | Skipped, name: str, outcome: _Outcome) -> Record | None:
        report, records = outcome.report, self.knowledge.memory.records
        if isinstance(row, Skipped):
            report.refused[f"{name}, {row.where}"] = row.reason
            return None
        record = self._intake.identified(incident_record(row, file=name, channel=self.channel))
        if self._intake.is_barred(record):
            report.refused[f"{name}, {record.id}"] = "it was erased with `forget`, and stays so."
            outcome.names_the_forgotten = True
            return None
        outcome.restricted += record.reach is Reach.CHANNEL
        earlier = records.stored(record.id)
        same = self._is_synced(earlier, record) or (
            earlier is not None and self._is_unchanged(earlier, record)
        )
        report.record(record.id, known=earlier is not None, same=same)
        if same:
            outcome.revisions |= records.revisions([record.id])
        return None if same else record

    def _store_all(self, batches: Iterator[list[Record]], outcome: _Outcome) -> None:
        """The model works on one batch, without the GIL, while the one before is stored and the next read."""
        waiting: list[Record] = []
        with ThreadPoolExecutor(1) as embedder:
            embedded = embedder.submit(self._intake.vectors, waiting)
            for batch in chain(batches, [[]]):
                if batch:
                    self.knowledge.search.load(self.progress)
                earlier, embedded = embedded, embedder.submit(self._intake.vectors, batch)
                self._store(self._intake.with_techniques(waiting, earlier.result()), outcome)
                waiting = batch

    def _store(self, batch: list[Record], outcome: _Outcome) -> None:
        records = self.knowledge.memory.records
        for start in range(0, len(batch), PER_TRANSACTION):
            some = batch[start : start + PER_TRANSACTION]
            rows = [records.as_row(record) for record in some]
            with self.knowledge.database.write():
                began = time.monotonic()
                allowed = [
                    row for record, row in zip(some, rows, strict=True) if not self._intake.is_barred(record)
                ]
                outcome.revisions |= records.put_rows(allowed)
            # A bot polls for SQLite's lock, and must find it free. The model goes on working meanwhile.
            time.sleep(time.monotonic() - began)

    def _is_synced(self, earlier: Record | None, record: Record) -> bool:
        """An export is older than the live copy and seldom has its entities, but may still restrict it."""
        if not self.knowledge.sentinel.has_feed or not record.is_shared:
            return False
        return any(copy.version for copy in filter(None, [earlier, *self._intake.twins(record)]))

    def _is_unchanged(self, earlier: Record, record: Record) -> bool:
        given = () if earlier.inferred else earlier.techniques
        as_read = replace(
            earlier, file=record.file, techniques=record.techniques, inferred=False, doubtful=False
        )
        return as_read == record and given == self._intake.known_techniques(record)
