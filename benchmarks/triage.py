"""Measures triage: attacks called routine, routine alerts recognised, and differences named.

Run it with `python -m benchmarks.triage`, and add `--misses` to see each alert that it gets wrong.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.installation import ReferenceData
from benchmarks.scoring import print_table
from benchmarks.triage_history import MOST_CLOSURES, QueueGenerator
from dejahunt.knowledge.alerts import read_alert
from dejahunt.knowledge.common import TEAM_VIEWER
from dejahunt.knowledge.history import RecordStore, incident_record
from dejahunt.knowledge.incidents import Incident, read_incidents
from dejahunt.knowledge.store import Database
from dejahunt.knowledge.triage import Assessment, assess_alert

RULES = Path(__file__).with_name("triage_rules.yml")
SECOND_RULES = RULES.with_name("triage_rules_second.yml")
HELD_OUT_RULES = RULES.with_name("triage_rules_held_out.yml")
MEASURES = (
    "Attacks called routine",
    "Routine alerts recognised",
    "Differences named",
    "Other alerts assessed rightly",
)
SEEDS = range(5)


class TriageScore:
    """For each measure, how many alerts it applied to and how many of them counted."""

    def __init__(self) -> None:
        self.hits: Counter[str] = Counter()
        self.totals: Counter[str] = Counter()
        self.misses: list[str] = []

    def share(self, measure: str) -> float:
        return self.hits[measure] / self.totals[measure]

    def add_queue(self, export: Path, alerts: Iterable[dict[str, Any]]) -> None:
        """Import the export into an empty store, and triage each alert against it."""
        with TemporaryDirectory() as folder:
            database = Database(Path(folder) / "dejahunt.db")
            records = RecordStore(database)
            incidents = [row for row in read_incidents(export) if isinstance(row, Incident)]
            records.put_rows([records.to_row(incident_record(incident)) for incident in incidents])
            for expected in alerts:
                history = assess_alert(read_alert(expected["alert"]), records, TEAM_VIEWER)
                self._judge(expected, history.assessment, [item.value for item in history.differences])
            database.close()

    def add_generated(self, rules: Path, seed: int, most_closures: int = MOST_CLOSURES) -> None:
        generator = QueueGenerator(rules, seed, most_closures)
        with TemporaryDirectory() as folder:
            export = Path(folder) / "history.json"
            export.write_text(json.dumps(generator.history()))
            self.add_queue(export, generator.new_alerts())

    def _judge(self, expected: dict[str, Any], assessment: Assessment, differences: list[str]) -> None:
        is_right = assessment in expected["assessment"]
        if expected["kind"] == "routine":
            self._count("Routine alerts recognised", is_right)
        else:
            self._count("Attacks called routine", assessment is Assessment.ROUTINE)
            self._count("Other alerts assessed rightly", is_right)
        if telling := expected.get("difference"):
            named = any(word.casefold() in entry.casefold() for word in telling for entry in differences)
            named = named and set(differences).isdisjoint(expected.get("usual", []))
            self._count("Differences named", named)
            is_right = is_right and named
        if not is_right:
            self.misses.append(f"{expected['kind']} called {assessment} {differences}: {expected['alert']!r}")

    def _count(self, measure: str, hit: bool) -> None:
        self.totals[measure] += 1
        self.hits[measure] += hit


def score_reference(folder: Path) -> TriageScore:
    score = TriageScore()
    lines = (folder / "alerts" / "new-alerts.jsonl").read_text().splitlines()
    score.add_queue(folder / "alerts" / "history.csv", map(json.loads, lines))
    return score


def score_generated(*files: Path, most_closures: int = MOST_CLOSURES) -> TriageScore:
    score = TriageScore()
    for rules in files:
        for seed in SEEDS:
            score.add_generated(rules, seed, most_closures)
    return score


def main() -> None:
    scores = {
        "Reference": score_reference(ReferenceData.find().folder),
        "Untidy, tuned on": score_generated(RULES, SECOND_RULES),
        "Untidy, later rules": score_generated(HELD_OUT_RULES),
        "The later rules, with long histories": score_generated(HELD_OUT_RULES, most_closures=150),
    }
    rows = [
        [name, *(f"{score.hits[measure]} of {score.totals[measure]}" for measure in MEASURES)]
        for name, score in scores.items()
    ]
    print_table(["History", *MEASURES], [["Target", "0", "85%", "80%", "80%"], *rows])
    if "--misses" in sys.argv:
        for score in scores.values():
            print(*score.misses, sep="\n")


if __name__ == "__main__":
    main()
