"""Reading the files that people hand over, and writing our own safely."""

import codecs
import os
import stat
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath

from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.text import without_styling

CONTENT = Path(__file__).parent / "content"
MAX_FILE_MB = 50
NOT_TEXT = "it is not text in a known encoding. Save it as UTF-8."
NOT_A_FILE = "is a pipe or a device. Save what it holds to a file, and give me that."


def too_large(excess: str) -> UserError:
    return UserError("too_large", f"it {excess}. Split it into smaller files.")


def unreadable(error: OSError) -> UserError:
    return UserError("unreadable", f"it cannot be read ({error.strerror}). Check the file.")


def read_bytes(path: Path, most_mb: int = MAX_FILE_MB) -> bytes:
    try:
        if is_stream(path):
            raise UserError("unreadable", f"it {NOT_A_FILE}")
        if path.stat().st_size > most_mb << 20:
            raise too_large(f"is over {most_mb} MB")
        return path.read_bytes()
    except OSError as error:
        raise unreadable(error) from error


def read_text(path: Path, most_mb: int = MAX_FILE_MB) -> str:
    return decode(read_bytes(path, most_mb))


def decode(content: bytes) -> str:
    from bs4 import UnicodeDammit

    if content in (b"", codecs.BOM_UTF8):
        return ""
    # A byte-order mark decides, then these in order. A statistical guess misreads short UTF-8 files.
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"])
    text = decoded.unicode_markup
    if text is None or decoded.contains_replacement_characters or "\0" in text:
        raise UserError("not_text", NOT_TEXT)
    return without_styling(text).replace("\r\n", "\n").replace("\r", "\n")


def is_stream(path: Path) -> bool:
    """Opening one may wait for ever, and reading it may never end."""
    try:
        mode = path.stat().st_mode
    except OSError:
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))


def located(given: Path) -> Path:
    """The file or folder that someone named, with its links followed."""
    try:
        target = Path(os.path.realpath(given, strict=True))
    except OSError as error:
        if not is_stream(given):  # a shell's `<(…)` has no real path
            cause = "" if isinstance(error, FileNotFoundError) else f" ({error.strerror})"
            message = f"There is no file or folder at {given}{cause}. Check the path."
            raise UserError("not_found", message) from error
        target = given
    if is_stream(target):
        raise UserError("not_found", f"{given} {NOT_A_FILE}")
    return target


def find_files(path: Path, endings: Collection[str]) -> list[Path]:
    """The file itself, or a folder's files with these endings, less hidden files and editors' lock files."""
    if located(path).is_file():
        return [path]
    return sorted(file for file in _entries(path) if file.suffix.lower() in endings and file.is_file())


def linked_folders(path: Path) -> list[str]:
    """A note for each that leads out of this folder, since `find_files` follows none."""
    links = (entry for entry in _entries(path) if entry.is_symlink()) if path.is_dir() else ()
    return [
        f"{name_to_show(link.relative_to(path))} is a link to another folder. Import that one by itself."
        for link in sorted(links)
        if link.is_dir() and not link.resolve().is_relative_to(path.resolve())
    ]


def name_to_show(path: PurePath) -> str:
    """A name on disk need not be UTF-8."""
    return path.as_posix().encode(errors="replace").decode()


def _entries(path: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        # Passing over a folder in silence would make its files look deleted.
        raise UserError("unreadable", f"{error.filename} cannot be listed. Check its permissions.")

    for folder, subfolders, names in os.walk(path, onerror=refuse):
        subfolders[:] = [name for name in subfolders if not name.startswith((".", "__MACOSX"))]
        yield from (Path(folder, name) for name in (*subfolders, *names) if not name.startswith((".", "~$")))


def refuse_link_out(file: Path, folder: Path) -> None:
    """A link in a shared folder must not be able to publish any file that the operator can read."""
    if not file.resolve().is_relative_to(folder.resolve()):
        raise UserError("link_out", "it is a link to a file outside the folder. Copy the file in instead.")


def signature(path: Path) -> str:
    """Changes whenever the file does."""
    status = path.stat()
    return f"{status.st_size}:{status.st_mtime_ns}"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch file that takes the place of `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as folder:
        scratch = Path(folder, path.name)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
