"""Chooses the texts that are embedded for a playbook."""

import re
from dataclasses import dataclass
from functools import lru_cache

from dejahunt.knowledge.attack import without_technique_ids
from dejahunt.knowledge.common import clip
from dejahunt.knowledge.playbooks import (
    PlaybookDocument,
    PlaybookPassage,
    PlaybookSection,
    is_actionable,
    summary_of,
)

# Embedding every word costs ten times as much and ranks no better. Keywords cover the rest.
OPENING_CHARACTERS = 400
SECTION_CHARACTERS = 175
MAX_SECTIONS = 4
SUBJECT_CHARACTERS = 120
HEADING_CHARACTERS = 80

_GENERIC_WORDS = re.compile(r"\b(?:(?:play|run)books?|incident response)\b:?", re.IGNORECASE)
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z][a-z])")


@dataclass(frozen=True)
class PlaybookChunk:
    """A text that is embedded for a playbook, and the section that it summarises, if any."""

    text: str
    section: PlaybookSection | None = None


@lru_cache(maxsize=128)  # a playbook is chunked to embed it, and again for each index that has it
def chunk_playbook(document: PlaybookDocument) -> tuple[PlaybookChunk, ...]:
    """The playbook's subject, then its opening, then its first sections of steps. Code is left out."""
    subject = playbook_subject(document)
    opening = summary_of(PlaybookPassage(document), OPENING_CHARACTERS)
    chunks = [PlaybookChunk(subject), PlaybookChunk(f"{subject}. {opening}")]
    for section in step_sections(document)[:MAX_SECTIONS]:
        heading = clip(section.heading, HEADING_CHARACTERS)
        summary = summary_of(PlaybookPassage(document, section), SECTION_CHARACTERS)
        chunks.append(PlaybookChunk(f"{subject}: {heading}. {summary}", section))
    return tuple(chunks)


def playbook_subject(document: PlaybookDocument) -> str:
    """The title, without the words that any playbook's title could have."""
    words = _CAMEL_CASE_BOUNDARY.sub(" ", without_technique_ids(document.title))
    subject = clip(_GENERIC_WORDS.sub("", words), SUBJECT_CHARACTERS)
    return subject or clip(document.title, SUBJECT_CHARACTERS)


def step_sections(document: PlaybookDocument) -> list[PlaybookSection]:
    """The sections that have steps to take or, failing that, all that are not empty."""
    non_empty = [section for section in document.sections if section.parts]
    actionable = [section for section in non_empty if is_actionable(section)]
    # An opening such as "Use this when…" has no heading, and only sounds like a step.
    headed = [section for section in actionable if section.headings]
    return headed or actionable or non_empty
