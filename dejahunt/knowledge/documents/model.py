"""A playbook as sections of plain text."""

import re
from dataclasses import dataclass
from typing import Literal

from dejahunt.knowledge.lazy import cached_property
from dejahunt.knowledge.text import slug
from dejahunt.knowledge.visibility import Reach


@dataclass(frozen=True)
class Part:
    """One paragraph, list item, table row or code block. Inline code keeps its backticks."""

    kind: Literal["paragraph", "numbered", "bullet", "row", "code"]
    text: str
    depth: int = 0  # how many lists it is inside
    language: str = ""


@dataclass(frozen=True)
class Section:
    anchor: str  # empty for the opening, which comes before any heading but the title
    headings: tuple[str, ...]  # from the outermost down to its own
    parts: tuple[Part, ...]

    @property
    def heading(self) -> str:
        return self.headings[-1] if self.headings else ""

    @property
    def prose(self) -> str:
        return "\n".join(part.text for part in self.parts if part.kind != "code")

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.parts)


@dataclass(frozen=True)
class Document:
    id: str
    title: str
    techniques: tuple[str, ...]  # as written, so possibly from another release of ATT&CK
    sections: tuple[Section, ...]
    reach: Reach
    built_in: bool = False

    def section(self, reference: str) -> Section | None:
        """By anchor or heading. `containment` also finds `3.2 Containment` and `Step 3: Containment`."""
        wanted = slug(reference)
        numbered = re.compile(rf"(?:[a-z]+-)?(?:\d+[a-z]?-)+{re.escape(wanted)}")
        named = [(slug(section.anchor), section) for section in self.sections if section.anchor]
        matches = [section for name, section in named if name == wanted]
        matches += [section for name, section in named if numbered.fullmatch(name)]
        return matches[0] if matches else None

    def family(self, section: Section) -> list[Section]:
        """The section, followed by its sub-sections."""
        members = [section]
        for later in self.sections[self.sections.index(section) + 1 :]:
            if not section.headings or len(later.headings) <= len(section.headings):
                break
            members.append(later)
        return members

    @cached_property
    def text(self) -> str:
        return "\n".join([self.title, *(f"{section.heading}\n{section.text}" for section in self.sections)])


@dataclass(frozen=True)
class Passage:
    """A document, or one section of it."""

    document: Document
    section: Section | None = None

    @property
    def id(self) -> str:
        anchor = self.section.anchor if self.section else ""
        return f"{self.document.id}#{anchor}" if anchor else self.document.id

    @property
    def heading(self) -> str:
        return self.section.heading if self.section else ""

    @property
    def sections(self) -> list[Section]:
        return self.document.family(self.section) if self.section else list(self.document.sections)
