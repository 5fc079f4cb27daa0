"""The scenarios that a case can follow: built-in, and the team's own."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

from sqlalchemy import delete, insert, select

from dejahunt.knowledge.attack.source import AttackSource
from dejahunt.knowledge.documents.library import Shelf
from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.files import CONTENT, find_files, linked_folders, refuse_link_out
from dejahunt.knowledge.lazy import cached_property
from dejahunt.knowledge.report import ImportReport
from dejahunt.knowledge.scenarios.default import default_scenario
from dejahunt.knowledge.scenarios.draft import Draft
from dejahunt.knowledge.scenarios.model import DEFAULT_SCENARIO, Scenario, Stage
from dejahunt.knowledge.scenarios.reader import read_yaml
from dejahunt.knowledge.store.database import Database
from dejahunt.knowledge.store.tables import scenarios
from dejahunt.knowledge.visibility import Reach, Viewer


@dataclass(frozen=True)
class Position:
    """Where a case stands. The stage is None if it has left the scenario since."""

    scenario: Scenario
    stage: Stage | None
    built_in: bool
    chosen: bool  # or else the case is at the first stage for want of any other


class _ReadOnDemand(Mapping[str, Scenario]):
    """Reading them all would cost `open` more than the rest of its work."""

    def __init__(self, readers: dict[str, Callable[[], Scenario]]) -> None:
        self._readers = readers

    def __getitem__(self, key: str) -> Scenario:
        return self._readers[key]()

    def __iter__(self) -> Iterator[str]:
        return iter(self._readers)

    def __len__(self) -> int:
        return len(self._readers)


class Scenarios:
    def __init__(self, database: Database, attack: AttackSource) -> None:
        self._database = database
        self._attack = attack
        # What an earlier release stored may not pass today's checks. Its sound parts still serve.
        self._read = lru_cache(maxsize=256)(lambda text: read_yaml(text).scenario)
        self._default: tuple[str, Scenario] | None = None

    def offered(self, viewer: Viewer) -> Mapping[str, Scenario]:
        """By lower-case ID. A team's scenario takes the place of a built-in one with the same ID."""
        team = self._stored() if viewer.may_see(Reach.TEAM) else {}
        built_in = {key: partial(self._built_in, key) for key in (DEFAULT_SCENARIO, *self._shipped)}
        return _ReadOnDemand({**built_in, **{key: partial(self._read, text) for key, text in team.items()}})

    def position(self, scenario_id: str, stage_id: str | None, viewer: Viewer) -> Position:
        """For a case that the viewer is working, whose scenario is theirs to see as part of it."""
        key = scenario_id.lower()
        built_in, text = self._built_in(key), self._stored().get(key)
        if text is None or (self._is_built_in(key) and not viewer.may_see(Reach.TEAM)):
            scenario = built_in
        else:
            scenario = self._read(text)
        stage = scenario.stage(stage_id) if stage_id else scenario.stages[0]
        return Position(scenario, stage, built_in=scenario == built_in, chosen=stage_id is not None)

    def import_from(self, given: Path, shelf: Shelf | None = None) -> tuple[ImportReport, list[Draft]]:
        """Adds and updates. It never removes, since a case may be following the scenario."""
        # The readers of other formats are needed by nothing else.
        from dejahunt.knowledge.scenarios.formats import ENDINGS, TEMPLATE, read_draft

        files = find_files(given, (*ENDINGS, TEMPLATE))
        if not files:
            raise UserError(
                "no_files", f"{given} holds no scenarios. I read files ending in {', '.join(ENDINGS)}."
            )
        report = ImportReport(notes=linked_folders(given))
        imported: dict[str, Draft] = {}
        for file in files:
            try:
                if given.is_dir():
                    refuse_link_out(file, given)
                draft = read_draft(file, self._attack.catalog(), shelf)
                scenario = draft.checked()
                if scenario.id.lower() in imported:
                    raise UserError("bad_scenario", f"another file has `id: {scenario.id}` too. Change one.")
            except UserError as error:
                report.refused[str(file)] = error.message
                continue
            imported[scenario.id.lower()] = draft
            self._save(scenario, draft.yaml, report)
        return report, list(imported.values())

    def _save(self, scenario: Scenario, text: str, report: ImportReport) -> None:
        key = scenario.id.lower()
        with self._database.write() as connection:
            previous = connection.scalar(
                delete(scenarios).where(scenarios.c.id == key).returning(scenarios.c.yaml)
            )
            connection.execute(insert(scenarios).values(id=key, yaml=text))
        report.record(scenario.id, known=previous is not None, same=previous == text)
        if previous is None and self._is_built_in(key):
            report.notes.append(f"{scenario.id} takes the place of the built-in scenario of that name.")

    def _stored(self) -> dict[str, str]:
        with self._database.read() as connection:
            return {
                row.id: row.yaml for row in connection.execute(select(scenarios).order_by(scenarios.c.id))
            }

    def _is_built_in(self, key: str) -> bool:
        return key == DEFAULT_SCENARIO or key in self._shipped

    def _built_in(self, key: str) -> Scenario:
        """Or else the default. Only the one that is asked for is read, which keeps `status` quick."""
        if key in self._shipped:
            return self._read(self._shipped[key])
        catalog = self._attack.catalog()
        if self._default is None or self._default[0] != catalog.fingerprint:
            self._default = catalog.fingerprint, default_scenario(catalog)
        return self._default[1]

    @cached_property
    def _shipped(self) -> dict[str, str]:
        """Their YAML. Each file is named for its ID."""
        files = [file for kind in ("scenarios", "drills") for file in sorted((CONTENT / kind).glob("*.yml"))]
        return {file.stem: file.read_text("utf-8") for file in files}
