"""Reading PDF, whose structure shows only in its fonts and positions."""

import io
import logging
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from dejahunt.knowledge.documents.layout import (
    MARKER,
    MONOSPACE,
    Line,
    is_wrapped,
    lines_to_markdown,
    text_width,
)
from dejahunt.knowledge.documents.steps import is_stock_heading
from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.files import too_large

if TYPE_CHECKING:
    from pypdf import PageObject

MAX_PAGES = 500
MARGIN_POINTS = 60  # running headers and footers are this near to an edge
_BOLD = re.compile(r"bold|black|heavy|demi", re.I)


@dataclass(frozen=True)
class _Run:
    """Text in one font, or a whole row of such runs. Measures are in points."""

    text: str
    x: float
    y: float
    size: float
    bold: bool
    monospace: bool
    in_margin: bool


def pdf_to_markdown(content: bytes) -> str:
    from pypdf.errors import LimitReachedError

    try:
        rows = _without_running_text([_rows(page) for page in _pages(content)])
    except LimitReachedError as error:
        fix = "Print it to a new PDF, or import the file it was made from."
        raise UserError("too_large", f"a part of it unpacks to more than any page needs. {fix}") from error
    if not any(re.search(r"[^\W\d]{3}", row.text) for row in rows):
        raise UserError(
            "no_text", "it has no text, as with a scan. Run OCR on it, or import the file it was made from."
        )
    return lines_to_markdown(_with_bullets(_lines(rows)))


def _pages(content: bytes) -> list["PageObject"]:
    from pypdf import PdfReader
    from pypdf.errors import DependencyError, FileNotDecryptedError

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it reports every flaw that it works around
    try:
        pages = PdfReader(io.BytesIO(content)).pages
        if len(pages) > MAX_PAGES:
            raise too_large(f"has over {MAX_PAGES} pages")
        pages[0].get_contents()  # a cipher that is not available shows only when a stream is read
    except (DependencyError, FileNotDecryptedError) as error:
        raise UserError(
            "encrypted", "it is encrypted. Save or print a copy that has no protection."
        ) from error
    return list(pages)


def _rows(page: "PageObject") -> list[_Run]:
    from pypdf import mult

    rows: list[list[_Run]] = [[]]

    def visit(text: str, user: list[float], matrix: list[float], font: Any, size: float) -> None:
        _, _, _, scale, x, y = mult(matrix, user)
        name = str(font.get("/BaseFont", "")) if font else ""
        size = round(abs(size * scale), 1) or size
        in_margin = not MARGIN_POINTS < y < float(page.mediabox.height) - MARGIN_POINTS
        for index, piece in enumerate(text.split("\n")):
            run = _Run(piece, x, y, size, bool(_BOLD.search(name)), bool(MONOSPACE.search(name)), in_margin)
            inked = next((earlier for earlier in rows[-1] if earlier.text.strip()), None)
            if index or (inked and piece.strip() and abs(inked.y - y) > size * 0.7):
                rows.append([])
            rows[-1].append(replace(run, y=y - index * size))

    page.extract_text(visitor_text=visit)
    return [_joined(row) for row in rows if any(run.text.strip() for run in row)]


def _joined(row: list[_Run]) -> _Run:
    inked = [run for run in row if run.text.strip()]
    return replace(
        inked[0],
        text=unicodedata.normalize("NFKC", "".join(run.text for run in row)).rstrip(),  # undoes ligatures
        size=max(inked, key=lambda run: len(run.text)).size,
        bold=all(run.bold for run in inked),
        monospace=all(run.monospace for run in inked),
    )


def _without_running_text(pages: list[list[_Run]]) -> list[_Run]:
    """Drop what is in the margin and is repeated there, or is smaller than the page's text."""

    def key(row: _Run) -> str:
        return re.sub(r"\d+", "", row.text)

    rows = [row for page in pages for row in page]
    repeats = Counter(text for page in pages for text in {key(row) for row in page if row.in_margin})
    body = _body_size(rows)
    return [
        row
        for row in rows
        if not row.in_margin
        or (repeats[key(row)] < max(2, len(pages) / 2) and (row.size >= body - 1 or row.monospace))
    ]


def _body_size(rows: list[_Run]) -> float:
    characters: Counter[float] = Counter()
    for row in [row for row in rows if not row.monospace] or rows:
        characters[row.size] += len(row.text)
    return max(characters, key=characters.__getitem__, default=0) or 1


def _lines(rows: list[_Run]) -> list[Line]:
    body = _body_size(rows)
    left = min(row.x for row in rows)
    typewritten = all(row.monospace for row in rows)
    larger = sorted({row.size for row in rows if row.size > body * 1.08}, reverse=True)
    drops = Counter(round(above.y - row.y) for above, row in pairwise(rows))
    pitch = min(
        (drop for drop, uses in drops.items() if drop >= body and uses > len(rows) / 10), default=body
    )
    lines = []
    for above, row in zip([rows[0], *rows], rows, strict=False):
        text = row.text.lstrip()
        code = row.monospace and not typewritten
        spaced = above.y - row.y > max(pitch, row.size * 1.15) * 1.2
        # Indents are counted in characters three fifths as wide as they are tall.
        indent = (row.x - left) / (0.6 * (row.size if code else body) or 1) + len(row.text) - len(text)
        heading = 0 if code else _heading_level(row, larger, set_off=spaced or row.y >= above.y)
        lines.append(Line(text, indent, spaced, heading, code))
    return lines


def _heading_level(row: _Run, larger: list[float], *, set_off: bool) -> int:
    if row.size in larger:
        return min(larger.index(row.size) + 1, 5)
    text = row.text.strip()
    named = is_stock_heading(text) and text[0].isupper()
    # Where sizes mark the headings, a bold row is more often the head of a table.
    label = (
        row.bold and len(larger) < 2 and len(text) < 80 and text[-1] not in ".,;!" and not MARKER.match(text)
    )
    return min(len(larger) + 1, 6) if (named and row.bold) or ((named or label) and set_off) else 0


def _with_bullets(lines: list[Line]) -> list[Line]:
    """Browsers draw bullets as shapes, which leaves indented lines with no marker to hang from."""
    width = text_width(lines)
    marked, item = lines[:1], None
    for above, line in pairwise(lines):
        wrapped = not marked[-1].code and is_wrapped(above, line, width) and above.text[-1] != ":"
        if line.code:
            line = replace(line, code=not wrapped)  # the end of a sentence may be all inline code
        elif MARKER.match(line.text):
            item = line
        elif line.heading or line.indent < 2:
            item = None
        elif not (wrapped and line.indent < above.indent + 5) and (not item or line.indent > item.indent + 4):
            line = replace(line, text=f"• {line.text}", indent=line.indent - 2)
        marked.append(line)
    return marked
