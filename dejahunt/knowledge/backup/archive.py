"""The backup file: a zip of a manifest, each table as JSON lines, and the team's files."""

import json
import zipfile
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel
from sqlalchemy import LargeBinary, Table

from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.files import NOT_A_FILE, is_stream
from dejahunt.knowledge.limits.archives import Archive, unpacked_mb
from dejahunt.knowledge.text import counted

KIND: Literal["dejahunt-backup"] = "dejahunt-backup"
VERSION = 1  # of this layout. The tables have a version of their own, `revision`.
MANIFEST = "manifest.json"
TEAM_FOLDERS = ("concepts",)  # of the data folder: all that is neither in the database nor a cache
_NOUNS = {
    "cases": "case",
    "records": "history record",
    "documents": "playbook",
    "scenarios": "scenario",
    "sigma_files": "Sigma file",
    "runs": "drill",
}
_MAX_MANIFEST_BYTES = 10 << 20
MAX_PART_MB = 250  # one row, or all of the team's files: several times what an import lets in
# What zipfile, its decompressors and the decoders raise for bytes that are not as they were written.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    OSError,
    LookupError,
    ValueError,
    TypeError,
)

Row = dict[str, Any]


class Manifest(BaseModel):
    kind: Literal["dejahunt-backup"] = KIND
    version: int = VERSION
    release: str
    revision: str
    created: AwareDatetime
    tables: dict[str, int]  # how many rows each has
    files: list[str]

    @property
    def contents(self) -> str:
        """What it holds of the team's, in words. Empty if nothing."""
        counts = {noun: self.tables.get(table, 0) for table, noun in _NOUNS.items()}
        counts["concept file"] = len(self.files)
        return ", ".join(counted(count, noun) for noun, count in counts.items() if count)


class Writer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive

    def table(self, name: str, columns: Sequence[str], batches: Iterable[Sequence[Sequence[Any]]]) -> int:
        encode = json.JSONEncoder(default=lambda raw: b64encode(raw).decode()).encode
        count = 0
        with self._archive.open(f"tables/{name}.jsonl", "w", force_zip64=True) as member:
            for rows in batches:
                lines = (encode(dict(zip(columns, row, strict=True))) + "\n" for row in rows)
                member.write("".join(lines).encode())
                count += len(rows)
        return count

    def file(self, name: str, content: bytes) -> None:
        self._archive.writestr(f"files/{name}", content)

    def finish(self, manifest: Manifest) -> None:
        self._archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))


@contextmanager
def writing(path: Path) -> Iterator[Writer]:
    path.touch(mode=0o600)
    # Vectors hardly compress, so a higher level would only hold the snapshot open for longer.
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        yield Writer(archive)


class Reader:
    """The zip's checksum of a member is checked as its last byte is read."""

    def __init__(self, path: Path, archive: Archive) -> None:
        self.path = path
        self._archive = archive
        self.manifest = self._manifest()

    def rows(self, table: Table) -> Iterator[Row]:
        columns = set(table.columns.keys())
        binary = [column.name for column in table.columns if isinstance(column.type, LargeBinary)]
        count = 0
        with self._noticing_damage(table.name), self._archive.open(f"tables/{table.name}.jsonl") as member:
            for line in iter(partial(member.readline, MAX_PART_MB << 20), b""):
                if len(line) >= MAX_PART_MB << 20:
                    raise damaged(self.path, f"a row of {table.name} unpacks to over {MAX_PART_MB} MB")
                row = json.loads(line)
                if set(row) != columns:
                    raise damaged(self.path, f"a row of {table.name} has the wrong columns")
                yield row | {
                    name: b64decode(row[name], validate=True) for name in binary if row[name] is not None
                }
                count += 1
        if count != self.manifest.tables[table.name]:
            raise damaged(self.path, f"{table.name} has {count:,} rows, which is not what its manifest says")

    def files(self) -> dict[Path, bytes]:
        """By their paths below the data folder."""
        members = {}
        for name in self.manifest.files:
            path = Path(name)
            if len(path.parts) < 2 or path.parts[0] not in TEAM_FOLDERS or ".." in path.parts:
                raise damaged(self.path, "it has a file that does not belong in the data folder")
            with self._noticing_damage(name):
                members[path] = self._archive.getinfo(f"files/{name}")
        if unpacked_mb(members.values()) > MAX_PART_MB:
            raise damaged(self.path, f"its files unpack to over {MAX_PART_MB} MB")
        found = {}
        for path, member in members.items():
            with self._noticing_damage(path.as_posix()):
                found[path] = self._archive.unpack(member)
        return found

    def _manifest(self) -> Manifest:
        if MANIFEST not in self._archive.namelist():
            raise _foreign(self.path)
        with self._noticing_damage(MANIFEST), self._archive.open(MANIFEST) as member:
            fields = json.loads(member.read(_MAX_MANIFEST_BYTES))
            if not isinstance(fields, dict) or fields.get("kind") != KIND:
                raise _foreign(self.path)
            if fields["version"] > VERSION:
                raise too_new(self.path)
            return Manifest.model_validate(fields)

    @contextmanager
    def _noticing_damage(self, part: str) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            raise damaged(self.path, f"{part} cannot be read") from error


@contextmanager
def reading(path: Path) -> Iterator[Reader]:
    if is_stream(path):
        raise UserError("unreadable", f"{path} {NOT_A_FILE}")
    try:
        file = path.open("rb")
    except OSError as error:
        raise UserError("unreadable", f"{path} cannot be read ({error.strerror}). Check the path.") from error
    with file:
        starts_as_zip = file.read(2) == b"PK"
        try:
            archive = Archive(file)
        except UserError as error:
            raise _foreign(path) from error
        except _DAMAGE as error:
            raise (
                damaged(path, "its end is missing or garbled") if starts_as_zip else _foreign(path)
            ) from error
        with archive:
            yield Reader(path, archive)


def damaged(path: Path, reason: str) -> UserError:
    fix = "Copy it again, or use an earlier backup."
    return UserError("backup_damaged", f"{path} is damaged: {reason}. Nothing was restored. {fix}")


def too_new(path: Path) -> UserError:
    return UserError("backup_too_new", f"{path} was written by a newer dejahunt. Upgrade this one first.")


def _foreign(path: Path) -> UserError:
    fix = "Give the file that `dejahunt backup` wrote, as it wrote it."
    return UserError("not_a_backup", f"{path} is not a dejahunt backup. {fix}")
