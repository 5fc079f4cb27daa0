"""The YAML files in a folder or a zip."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePath, PurePosixPath

from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.files import decode, find_files, name_to_show, read_bytes, refuse_link_out, too_large
from dejahunt.knowledge.limits.archives import Archive, refuse_to_unpack
from dejahunt.knowledge.limits.yaml_files import MAX_YAML_MB, read_yaml_text, refuse_endless_yaml

ENDINGS = (".yml", ".yaml")
MAX_UNPACKED_MB = 200  # of the YAML in a zip. SigmaHQ's comes to under 10.

RuleFile = tuple[PurePath, Callable[[], str]]  # reading it may raise UserError


def rule_files(path: Path) -> Iterator[RuleFile]:
    """A file in a zip has the zip's path before its own."""
    if path.is_dir():
        return ((file, partial(_read_within, file, path)) for file in find_files(path, ENDINGS))
    if path.suffix.lower() in ENDINGS:
        return iter([(path, partial(read_yaml_text, path))])
    return _archive(path)


def short_name(file: PurePath, given: PurePath) -> str:
    return name_to_show(file.relative_to(file.parent if file == given else given))


def _read_within(file: Path, folder: Path) -> str:
    refuse_link_out(file, folder)
    return read_yaml_text(file)


def _archive(path: Path) -> Iterator[RuleFile]:
    try:
        archive = Archive(io.BytesIO(read_bytes(path)))
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise UserError("bad_rules", "it is not a whole zip file, a folder or a .yml file.") from error
    members = [member for member in archive.infolist() if _is_yaml(_name(member))]
    refuse_to_unpack(filter(_fits, members), MAX_UNPACKED_MB)
    for member in members:
        yield path / _name(member), partial(_unpack, archive, member)


def _name(member: zipfile.ZipInfo) -> PurePosixPath:
    return PurePosixPath(member.filename.lstrip("/"))


def _is_yaml(name: PurePosixPath) -> bool:
    hidden = any(part.startswith((".", "__MACOSX")) for part in name.parts)
    return name.suffix.lower() in ENDINGS and not hidden


def _fits(member: zipfile.ZipInfo) -> bool:
    return member.file_size <= MAX_YAML_MB << 20


def _unpack(archive: Archive, member: zipfile.ZipInfo) -> str:
    if not _fits(member):
        raise too_large(f"is over {MAX_YAML_MB} MB")
    try:
        text = decode(archive.unpack(member))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise UserError(
            "unreadable", "it is damaged or encrypted. Zip it again, with no password."
        ) from error
    refuse_endless_yaml(text)
    return text
