"""Bringing the team's stored Sigma rules into line with a file, folder or zip."""

from collections import Counter
from functools import partial
from pathlib import Path, PurePath

from sqlalchemy import delete, insert, select

from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.files import linked_folders, located
from dejahunt.knowledge.hunting.rules.model import HuntRule
from dejahunt.knowledge.hunting.rules.reader import read_hunt_rules
from dejahunt.knowledge.limits.effort import within_effort
from dejahunt.knowledge.progress import Progress
from dejahunt.knowledge.report import ImportReport
from dejahunt.knowledge.sigma.files import ENDINGS, rule_files, short_name
from dejahunt.knowledge.store.database import Database
from dejahunt.knowledge.store.tables import sigma_files
from dejahunt.knowledge.text import counted

MAX_REASONS = 5
_NOT_A_RULE = "it holds no rule in use. A rule has a `title` and a `detection`, and is not deprecated."


def import_sigma(database: Database, given: Path, progress: Progress) -> ImportReport:
    """A file that cannot be read is reported, and its earlier version is kept."""
    target = located(given)
    try:
        files = dict(rule_files(target))
    except UserError as error:
        raise UserError(error.code, f"{given} cannot be imported: {error}") from error
    if not files and not _stored(database, target):
        raise UserError(
            "no_files", f"{given} holds no Sigma rules. I read files ending in {' or '.join(ENDINGS)}."
        )

    report = ImportReport()
    fresh: dict[PurePath, str] = {}
    rules: list[HuntRule] = []
    for done, (path, read) in enumerate(files.items(), start=1):
        try:
            rules += within_effort(Path(path), partial(_rules, path, text := read()))
            fresh[path] = text
        except UserError as error:
            report.refused[short_name(path, target)] = error.message
        progress("Reading Sigma rules", done, len(files))
    report.notes += [*_notes(rules), *linked_folders(target)]

    with database.write() as connection:
        stored = _stored(database, target)
        for path, text in fresh.items():
            report.record(short_name(path, target), known=path in stored, same=stored.get(path) == text)
        departed = sorted(stored.keys() - files.keys())
        report.removed += [short_name(path, target) for path in departed]
        changed = [path for path, text in fresh.items() if stored.get(path) != text]
        for path in (*departed, *changed):
            connection.execute(delete(sigma_files).filter_by(path=str(path)))
        for path in changed:
            connection.execute(insert(sigma_files).values(path=str(path), yaml=fresh[path]))
        if departed or changed:
            database.revise(sigma_files.name)
    return report


def _stored(database: Database, target: Path) -> dict[PurePath, str]:
    """What came from the target. Reading a folder does not open its zips, so their rules are not its own."""
    with database.read() as connection:
        rows = [(PurePath(path), text) for path, text in connection.execute(select(sigma_files))]
    below = [(path, text) for path, text in rows if path.is_relative_to(target)]
    return {path: text for path, text in below if target.is_file() or not _in_zip(path)}


def _in_zip(path: PurePath) -> bool:
    return any(Path(parent).is_file() for parent in path.parents)


def _rules(path: PurePath, text: str) -> list[HuntRule]:
    if not str(path).isprintable():
        raise UserError("bad_name", "its name is not printable text. Rename it.")
    if not (rules := read_hunt_rules(path, text)):
        raise UserError("bad_rule", _NOT_A_RULE)
    return rules


def _notes(rules: list[HuntRule]) -> list[str]:
    reasons = Counter(rule.reason for rule in rules if rule.reason)
    commonest = reasons.most_common(MAX_REASONS)
    notes = [f"No query for {counted(number, 'rule')}: {reason}" for reason, number in commonest]
    if rest := reasons.total() - sum(number for _, number in commonest):
        notes.append(f"No query for {counted(rest, 'more rule')}, for other reasons.")
    if untagged := sum(not rule.techniques for rule in rules):
        notes.append(
            f"No technique in the tags of {counted(untagged, 'rule')}. "
            "Add one, such as `attack.t1059.001`, or hunt by title."
        )
    return notes
