"""Reading a playbook in any supported format, by way of Markdown."""

from collections.abc import Callable, Mapping
from pathlib import Path

from dejahunt.knowledge.documents.markdown import parse_markdown
from dejahunt.knowledge.documents.model import Document
from dejahunt.knowledge.documents.pdf import pdf_to_markdown
from dejahunt.knowledge.documents.plain import text_to_markdown
from dejahunt.knowledge.documents.web import html_to_markdown
from dejahunt.knowledge.documents.word import word_to_markdown
from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.files import read_bytes, read_text, too_large
from dejahunt.knowledge.limits.effort import within_effort

MAX_CHARACTERS = 2_000_000
READERS: Mapping[str, Callable[[Path], str]] = {
    ".md": read_text,
    ".markdown": read_text,
    ".txt": lambda path: text_to_markdown(_short_enough(read_text(path))),
    ".html": lambda path: html_to_markdown(read_text(path)),
    ".htm": lambda path: html_to_markdown(read_text(path)),
    ".docx": lambda path: word_to_markdown(read_bytes(path)),
    ".pdf": lambda path: pdf_to_markdown(read_bytes(path)),
}
# Documents that are probably playbooks too, and so are not passed over in silence.
UNREAD_ENDINGS = (".doc", ".mht", ".mhtml", ".odt", ".one", ".pages", ".rtf")


def read_playbook(path: Path, document_id: str) -> tuple[str, Document]:
    """With the Markdown that it was parsed from."""

    def read() -> tuple[str, Document]:
        markdown = _as_markdown(path)
        return markdown, parse_markdown(document_id, markdown)

    return within_effort(path, read)


def _as_markdown(path: Path) -> str:
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        raise UserError("bad_format", f"I do not read its format. Save it as one of {', '.join(READERS)}.")
    try:
        markdown = reader(path)
    except (UserError, MemoryError, RecursionError):
        raise
    except Exception as error:  # on a damaged file these parsers raise errors of every type
        fix = "Open it, and save or export it again."
        raise UserError("damaged", f"it is damaged, or is not a {path.suffix} file. {fix}") from error
    # A PDF's font can yield half a surrogate pair.
    return _short_enough(markdown).encode(errors="replace").decode()


def _short_enough(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise too_large(f"has over {MAX_CHARACTERS:,} characters")
    return text
