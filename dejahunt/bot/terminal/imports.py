"""`import`: bringing in the team's own material."""

import re
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from dejahunt.handlers.blocks import Block, Paragraph, bullets
from dejahunt.handlers.messages import Failure, Reply
from dejahunt.knowledge.base import KnowledgeBase
from dejahunt.knowledge.cases.model import TERMINAL
from dejahunt.knowledge.documents.importer import import_playbooks
from dejahunt.knowledge.errors import Caveat, UserError
from dejahunt.knowledge.guidance.references import Lookup
from dejahunt.knowledge.hunting.rules.importer import import_sigma
from dejahunt.knowledge.memory.importer import IncidentImport
from dejahunt.knowledge.progress import Progress
from dejahunt.knowledge.report import ImportReport
from dejahunt.knowledge.scenarios.draft import Draft
from dejahunt.knowledge.text import counted, listed
from dejahunt.knowledge.visibility import TEAM

NAMED = 10
LISTED = 50  # of what the reader may have to act on


def run(knowledge: KnowledgeBase, arguments: Namespace, progress: Progress) -> Reply:
    if arguments.kind == "incidents":
        return _incidents(knowledge, arguments, progress)
    if arguments.map or arguments.dates:
        raise UserError("usage", "`--map` and `--dates` are for `import incidents`.")
    if arguments.kind == "playbooks":
        return _playbooks(knowledge, arguments.path, progress)
    if arguments.kind == "sigma":
        return _reply("Sigma file", import_sigma(knowledge.database, arguments.path, progress), [])
    return _scenarios(knowledge, arguments.path)


def _incidents(knowledge: KnowledgeBase, arguments: Namespace, progress: Progress) -> Reply:
    pairs = [pair.partition("=") for given in arguments.map for pair in re.split(r",(?=\s*\w+=)", given)]
    if not all(name.strip() and column.strip() for name, _, column in pairs):
        raise UserError("usage", "Write `--map FIELD=COLUMN`, as in `--map title=Summary`.")
    mapping = {name.strip(): column.strip() for name, _, column in pairs}
    day_first = arguments.dates == "day-first" if arguments.dates else None
    job = IncidentImport(knowledge, progress, arguments.channel or TERMINAL, mapping, day_first)
    return _reply("incident", job.run(arguments.path), [])


def _playbooks(knowledge: KnowledgeBase, path: Path, progress: Progress) -> Reply:
    report = import_playbooks(knowledge.database, path, progress)
    if report.kept or report.removed:
        knowledge.prepare(progress)
    return _reply("playbook", report, [])


def _scenarios(knowledge: KnowledgeBase, path: Path) -> Reply:
    lookup = Lookup.of(knowledge, TEAM)
    report, drafts = knowledge.scenarios.import_from(path, lookup.shelf)
    warnings = []
    for draft in drafts:
        scenario = draft.scenario
        warnings += [Caveat(problem.code, f"{scenario.id}, {problem.message}") for problem in draft.problems]
        warnings += [
            Caveat(
                caveat.code,
                f"{scenario.id}, stage {number if draft.converted else stage.id}: {caveat.message}",
            )
            for number, stage in enumerate(scenario.stages, start=1)
            for caveat in lookup.pinned(stage.context, discreet=False, logged=False).caveats
        ]
    report.notes += map(_how_to_use, drafts[:LISTED])
    return _reply("scenario", report, warnings)


def _how_to_use(draft: Draft) -> str:
    scenario = draft.scenario
    if not (scenario.is_drill or draft.converted):
        return f"To use it: `open TITLE scenario:{scenario.id}`."
    questions = sum(len(stage.quiz) for stage in scenario.stages)
    size = f"{counted(len(scenario.stages), 'stage')} and {counted(questions, 'question')}"
    return f"{scenario.id} has {size}. To play it: `drill start {scenario.id}`."


def _reply(noun: str, report: ImportReport, warnings: list[Caveat]) -> Reply:
    """It fails only when nothing could be imported."""
    warnings += [Caveat("skipped", f"Skipped {name}: {reason}") for name, reason in report.refused.items()]
    failed = report.refused and not report.kept and not report.removed
    error = Failure("nothing_imported", f"No {noun} could be imported.") if failed else None
    blocks = [] if failed else list(_summary(noun, report))
    return Reply(blocks, warnings, data=asdict(report), error=error)


def _summary(noun: str, report: ImportReport) -> Iterator[Block]:
    changes = {"added": report.added, "updated": report.updated, "removed": report.removed}
    counts = {**changes, "unchanged": report.unchanged, "skipped": list(report.refused)}
    tally = ", ".join(f"{len(names):,} {word}" for word, names in counts.items() if names)
    yield Paragraph(f"Imported {counted(len(report.kept), noun)}: {tally}.")
    rows = [_named(word, names) for word, names in changes.items() if names]
    yield from [bullets(*rows, *report.notes)] if rows or report.notes else ()


def _named(change: str, names: list[str]) -> str:
    limit = LISTED if change == "removed" else NAMED
    return f"{change.capitalize()}: {listed([f'`{name}`' for name in names], limit)}"
