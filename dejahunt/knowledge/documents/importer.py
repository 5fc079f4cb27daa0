"""Bringing the stored playbooks into line with a file or folder."""

from collections import defaultdict
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import delete, insert, select, update

from dejahunt.knowledge.documents.formats import READERS, UNREAD_ENDINGS, read_playbook
from dejahunt.knowledge.documents.model import Document
from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.files import (
    CONTENT,
    find_files,
    linked_folders,
    located,
    name_to_show,
    refuse_link_out,
)
from dejahunt.knowledge.progress import Progress
from dejahunt.knowledge.report import ImportReport
from dejahunt.knowledge.store.database import Database
from dejahunt.knowledge.store.tables import documents


@dataclass(frozen=True)
class _Stored:
    id: str
    path: str
    root: str  # the folder that its ID is relative to
    markdown: str
    parsed: dict[str, Any]

    def named(self, new_id: str) -> "_Stored":
        return replace(self, id=new_id, parsed={**self.parsed, "id": new_id})


def import_playbooks(database: Database, given: Path, progress: Progress) -> ImportReport:
    """A file that cannot be read is reported, and its earlier version is kept."""
    target = located(given)
    files = find_files(target, READERS)
    stored = _stored(database)
    if not files and not any(Path(row.path).is_relative_to(target) for row in stored):
        raise UserError(
            "no_files", f"{given} holds no playbooks. I read files ending in {', '.join(READERS)}."
        )
    root = _root(target, stored)

    report = ImportReport(notes=[*_passed_over(target, files), *linked_folders(target)])
    fresh: list[_Stored] = []
    for done, file in enumerate(files, start=1):
        try:
            fresh.append(_read(file, root))
        except UserError as error:
            report.refused[name_to_show(file.relative_to(root))] = error.message
        progress("Reading playbooks", done, len(files))

    with database.write():
        if target.is_dir():
            _follow_moves(database, root, fresh, report)
        _remove_departed(database, target, files, report)
        by_id = {row.id: row for row in _stored(database)}
        for row in fresh:
            _save(database, row, by_id, report)
        if report.added or report.updated or report.removed:
            database.revise(documents.name)
    return report


def _stored(database: Database) -> list[_Stored]:
    query = select(*documents.c["id", "path", "root", "markdown", "parsed"])
    with database.read() as connection:
        return [_Stored(*row) for row in connection.execute(query)]


def _root(target: Path, stored: list[_Stored]) -> Path:
    """Importing part of a folder that was imported before keeps the IDs that it gave."""
    own = target if target.is_dir() else target.parent
    near = [row for row in stored if Path(row.path).is_relative_to(own)]
    earlier = (Path(row.root) for row in sorted(near, key=lambda row: row.path != str(target)))
    return next((root for root in earlier if own.is_relative_to(root)), own)


def _passed_over(target: Path, files: list[Path]) -> list[str]:
    read = {file.with_suffix("") for file in files}
    unread = [file for file in find_files(target, UNREAD_ENDINGS) if file.with_suffix("") not in read]
    names = (name_to_show(file.relative_to(file.parent)) for file in unread)
    return [f"{name} is in a format that I do not read. Save it as .docx." for name in names]


def _read(file: Path, root: Path) -> _Stored:
    if name_to_show(file) != file.as_posix():
        raise UserError("bad_name", "its name is not UTF-8. Rename it.")
    refuse_link_out(file, root)
    name = file.relative_to(root).as_posix()
    markdown, document = read_playbook(file, name)
    parsed = TypeAdapter(Document).dump_python(document, mode="json")
    return _Stored(name, str(file), str(root), markdown, parsed)


def _follow_moves(database: Database, root: Path, fresh: list[_Stored], report: ImportReport) -> None:
    """A folder that is gone has moved here if half of its playbooks are here, by name and title."""
    titles = {row.path: row.parsed["title"] for row in fresh}
    by_root = defaultdict(list)
    for row in (stored := _stored(database)):
        by_root[row.root].append((row, str(root / Path(row.path).relative_to(row.root))))
    taken = {row.path for row in stored}
    for old_root, moves in by_root.items():
        arrived = sum(titles.get(path) == row.parsed["title"] for row, path in moves)
        if 2 * arrived < len(moves) or Path(old_root).exists() or any(path in taken for _, path in moves):
            continue
        report.notes.append(f"{old_root} is gone, so this folder takes its place.")
        with database.write() as connection:
            for row, path in moves:
                connection.execute(update(documents).filter_by(id=row.id).values(path=path, root=str(root)))
                taken.add(path)


def _remove_departed(database: Database, target: Path, files: list[Path], report: ImportReport) -> None:
    present = set(map(str, files))
    with database.write() as connection:
        for row in _stored(database):
            if Path(row.path).is_relative_to(target) and row.path not in present:
                connection.execute(delete(documents).where(documents.c.id == row.id))
                report.removed.append(row.id)


def _save(database: Database, row: _Stored, by_id: dict[str, _Stored], report: ImportReport) -> None:
    previous = next((old for old in by_id.values() if old.path == row.path), None)
    if previous and previous.root == row.root:
        row = row.named(previous.id)
    else:
        row = row.named(_free_id(row, by_id, report))
        previous = previous or by_id.get(row.id)
    same = previous is not None and (previous.markdown, previous.parsed) == (row.markdown, row.parsed)
    report.record(row.id, known=previous is not None, same=same)
    if previous is None and (CONTENT / "playbooks" / row.id).is_file():
        report.notes.append(f"{row.id} takes the place of the built-in playbook of that name.")
    if previous == row:
        return
    with database.write() as connection:
        connection.execute(
            delete(documents).where((documents.c.id == row.id) | (documents.c.path == row.path))
        )
        connection.execute(insert(documents).values(**asdict(row)))
    if previous:
        del by_id[previous.id]
    by_id[row.id] = row


def _free_id(row: _Stored, by_id: dict[str, _Stored], report: ImportReport) -> str:
    """The row's own ID, unless a different playbook from another folder has it."""
    candidate = row.id
    for folder in reversed(Path(row.root).parts):
        holder = by_id.get(candidate)
        if holder is None or holder.path == row.path or holder.markdown == row.markdown:
            break
        candidate = f"{folder}/{candidate}"
    if candidate != row.id:
        report.notes.append(f"{row.id} is taken by {by_id[row.id].path}, so this one is {candidate}.")
    return candidate
