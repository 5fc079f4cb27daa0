"""Checking a playbook's front matter, technique IDs and links."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from dejahunt.knowledge.attack.ids import technique_ids
from dejahunt.knowledge.documents.formats import READERS, read_playbook
from dejahunt.knowledge.documents.markdown import FRONT_MATTER
from dejahunt.knowledge.documents.model import Document
from dejahunt.knowledge.errors import did_you_mean
from dejahunt.knowledge.files import read_text
from dejahunt.knowledge.guidance.references import Lookup
from dejahunt.knowledge.lint.references import check_technique, missing_passage
from dejahunt.knowledge.scenarios.draft import Level, Problem
from dejahunt.knowledge.text import slug

_KEYS = ("title", "techniques", "tlp")
# Kept for people and for site generators. Nobody expects the bot to act on them.
_RECORD_KEYS = re.compile(
    r"authors?|owners?|date|created|(?:last.)?(?:updated|reviewed)|description|tags|version|layout"
)
_TLP = ("clear", "white", "green", "amber", "amber-strict", "red")
_MISTYPED = re.compile(r"\bT\d{4}\.(?:\d\d?|\d{4,})\b", re.I)
_LINK = re.compile(r"(?<=\]\()(?![a-z]+:|/)[^()\s]{1,300}(?=[ )])", re.I)
_CODE_SPAN = re.compile(r"`[^`]*`")


@dataclass(frozen=True)
class Playbook:
    file: Path
    document: Document
    markdown: str

    @classmethod
    def read(cls, file: Path, folder: Path) -> "Playbook":
        markdown, document = read_playbook(file, file.relative_to(folder).as_posix())
        return cls(file, document, markdown)


def check_playbook(playbook: Playbook, lookup: Lookup) -> Iterator[Problem]:
    ending = playbook.file.suffix.lower()
    if ending in (".md", ".markdown"):
        yield from _front_matter(playbook.markdown)
        yield from _links(playbook, lookup)
    # Word and PDF have no lines to point at.
    has_lines = ending not in (".docx", ".pdf")
    lines = read_text(playbook.file).split("\n") if has_lines else [playbook.markdown]
    for number, line in enumerate(lines, start=1):
        cited = [
            found
            for found in technique_ids(_MISTYPED.sub(" ", line))
            if found in playbook.document.techniques
        ]
        for technique in (*cited, *_MISTYPED.findall(line)):
            yield from check_technique(technique, number, lookup.catalog)


def _front_matter(markdown: str) -> Iterator[Problem]:
    if not (block := FRONT_MATTER.match(markdown)):
        return
    for entry in re.finditer(r"^(\w[\w.-]*) ?:(.*(?:\n[ \t-].*)*)", block[1], re.M):
        key, value = entry[1].lower(), entry[2]
        line = markdown.count("\n", 0, block.start(1) + entry.start()) + 1
        if key == "tlp" and slug(value.partition(" #")[0]).removeprefix("tlp-") not in _TLP:
            message = "`tlp` is clear, green, amber or red. As it stands, only the team sees this playbook."
            yield Problem(line, Level.WARNING, "bad_value", message)
        elif key not in _KEYS and not _RECORD_KEYS.fullmatch(key) and not technique_ids(value):
            advice = did_you_mean(key, _KEYS, cutoff=0.6) or f" I read {', '.join(_KEYS)}."
            yield Problem(line, Level.WARNING, "unknown_key", f"unknown key `{key}`.{advice}")


def _links(playbook: Playbook, lookup: Lookup) -> Iterator[Problem]:
    document, in_code = playbook.document, False
    for number, line in enumerate(playbook.markdown.split("\n"), start=1):
        in_code ^= line.lstrip().startswith(("```", "~~~"))
        for link in () if in_code else _LINK.findall(_CODE_SPAN.sub("", line)):
            path, _, anchor = unquote(link).partition("#")
            if path and posixpath.splitext(path)[1].lower() not in READERS:
                continue
            name = (
                posixpath.normpath(posixpath.join(posixpath.dirname(document.id), path))
                if path
                else document.id
            )
            named = lookup.shelf.named(name)
            if named and (not anchor or _has_anchor(named[0], anchor)):
                continue
            if named or not posixpath.exists(playbook.file.parent / path):
                yield missing_passage(f"{name}#{anchor}", number, Level.WARNING, lookup.shelf)


def _has_anchor(document: Document, anchor: str) -> bool:
    """Sites differ in what they do with a heading's punctuation."""
    headings = (document.title, *(section.anchor for section in document.sections))
    bare = {slug(heading).replace("-", "") for heading in headings}
    return bool(document.section(anchor)) or slug(anchor).replace("-", "") in {"top", *bare}
