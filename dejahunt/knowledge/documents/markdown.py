"""Parsing Markdown, as teams write it, into a Document."""

import re
from collections import Counter
from pathlib import PurePosixPath
from typing import Any

import yaml

from dejahunt.knowledge.attack.ids import technique_ids
from dejahunt.knowledge.documents.model import Document, Part, Section
from dejahunt.knowledge.documents.pieces import Heading, read_pieces
from dejahunt.knowledge.documents.steps import is_stock_heading
from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.text import clip, slug, squeeze
from dejahunt.knowledge.visibility import Reach

TITLE_CHARACTERS = 150
FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n((?:[ \t]*(?:#.*)?\n)*[\w.\"-]+ ?:.*\n(?:.*\n)*?)(?:---|\.\.\.)[ \t]*$", re.M
)
_GENERIC_TITLE = re.compile(
    r"(?:(?:cyber|security|incident|response|ir|playbook|runbook|template|untitled|document|\d+)(?:-|$))*"
)


def parse_markdown(document_id: str, markdown: str, *, built_in: bool = False) -> Document:
    fields, body = _split_front_matter(markdown)
    pieces = read_pieces(body)
    title_heading = _title_heading(pieces)
    sections = _sections([piece for piece in pieces if piece is not title_heading])
    if not any(section.parts for section in sections):
        raise UserError("empty", "it has no text under its headings. Add some, or remove the file.")
    tlp = slug(fields["tlp"]).removeprefix("tlp-") if isinstance(fields.get("tlp"), str) else ""
    return Document(
        id=document_id,
        title=_title(document_id, fields.get("title"), title_heading.text if title_heading else ""),
        techniques=tuple(technique_ids(f"{document_id}\n{markdown}")),
        sections=sections,
        reach=Reach.EVERYONE if built_in or tlp in ("clear", "white") else Reach.TEAM,
        built_in=built_in,
    )


def _split_front_matter(markdown: str) -> tuple[dict[str, Any], str]:
    match = FRONT_MATTER.match(markdown)
    if not match:
        return {}, markdown
    try:
        fields = dict(yaml.load(match[1], Loader=yaml.BaseLoader))
    except (yaml.YAMLError, ValueError, TypeError, RecursionError):
        # `title: Phishing: first hour` is not YAML, yet nobody doubts what it means.
        fields = dict(re.findall(r"^(\w+):[ \t]*(.*)$", match[1], re.MULTILINE))
    return {str(key).lower(): value for key, value in fields.items()}, markdown[match.end() :]


def _title(document_id: str, stated: object, heading: str) -> str:
    title = squeeze(stated) if isinstance(stated, str) else ""
    if title.startswith(f"{heading} | "):
        title = heading  # the rest is the name of a website
    path = PurePosixPath(document_id)
    name = path.parent.name if path.stem.lower() in ("readme", "index") and path.parent.name else path.stem
    # Playbooks made from one template often keep its title, which tells them apart from nothing.
    telling = (text for text in (title, heading) if not _GENERIC_TITLE.fullmatch(slug(text)))
    return clip(next(telling, re.sub(r"[-_]+", " ", name)), TITLE_CHARACTERS)


def _title_heading(pieces: list[Heading | Part]) -> Heading | None:
    """The first heading, if it is at level 1 or no other is at its level."""
    headings = [piece for piece in pieces if isinstance(piece, Heading)]
    if not headings or is_stock_heading(headings[0].text):
        return None
    first, *others = headings
    alone = all(other.level > first.level for other in others)
    if alone and (others or first.level == 1):
        return first
    # When several top-level headings each lead straight to a list, the first is a section like the rest.
    following = pieces[pieces.index(first) + 1 :][:1]
    leads_to_list = any(isinstance(piece, Part) and piece.depth for piece in following)
    named = first.level == 1 or re.search(r"playbook|runbook", first.text, re.I)
    return first if named and not leads_to_list else None


def _sections(pieces: list[Heading | Part]) -> tuple[Section, ...]:
    drafts: list[tuple[str, tuple[str, ...], list[Part]]] = [("", (), [])]
    path: list[Heading] = []
    uses: Counter[str] = Counter()
    for piece in pieces:
        if isinstance(piece, Part):
            drafts[-1][2].append(piece)
            continue
        path = [*(outer for outer in path if outer.level < piece.level), piece]
        anchor = slug(piece.text) or "section"
        unique = f"{anchor}-{uses[anchor]}" if uses[anchor] else anchor
        uses[anchor] += 1
        drafts.append((unique, tuple(heading.text for heading in path), []))
    return tuple(Section(anchor, names, tuple(parts)) for anchor, names, parts in drafts if anchor or parts)
