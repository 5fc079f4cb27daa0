"""Fetching by identifier what a stage pins and what a question names."""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from dejahunt.knowledge.attack.catalog import Catalog, Technique
from dejahunt.knowledge.attack.ids import technique_ids
from dejahunt.knowledge.base import KnowledgeBase
from dejahunt.knowledge.documents.library import Shelf
from dejahunt.knowledge.documents.model import Passage
from dejahunt.knowledge.errors import Caveat, UserError
from dejahunt.knowledge.manpages import ManPage, ManPages, ManReference
from dejahunt.knowledge.scenarios.model import Pins
from dejahunt.knowledge.visibility import Viewer

log = logging.getLogger(__name__)

MAX_NAMED = 10  # of each kind: a pasted report can name a hundred techniques
_DOCUMENT = re.compile(r"(?<![\w./#-])[\w./-]+\.(?:md|markdown|txt|html?|docx|pdf)\b(?:#[\w-]+)?", re.I)
_MISTYPED = re.compile(r"\bT\d{4}\.\d\d?\b", re.I)
_MAN_PAGE = re.compile(
    r"(?<!\ba )(?<!\bthe )(?<!\bthat )(?<!\bthis )"  # "a man called the help desk"
    r"\bman (?!(?:at|called|in|is|on|was|who)\b)`?"
    r"(?P<asked>(?:\d )?(?!pages?\b)\w[\w.+-]*(?<!\.)(?:\(\d\w*\))?)"
    r"|\bman page(?: for| of)? `?(?P<paged>\w[\w.+-]*(?<!\.)(?:\(\d\w*\))?)"
    r"|(?<![\w.-])(?P<cited>[a-z][\w.+-]*\([1-8]\))"
)


@dataclass
class References:
    techniques: list[Technique] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    man_pages: list[ManPage] = field(default_factory=list)
    caveats: list[Caveat] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.techniques) + len(self.passages) + len(self.man_pages)

    def without(self, other: "References") -> "References":
        pages = {page.reference.name for page in other.man_pages}
        return References(
            [technique for technique in self.techniques if technique not in other.techniques],
            [passage for passage in self.passages if passage not in other.passages],
            [page for page in self.man_pages if page.reference.name not in pages],
        )


@dataclass(frozen=True)
class Lookup:
    catalog: Catalog
    shelf: Shelf
    man_pages: ManPages

    @classmethod
    def of(cls, knowledge: KnowledgeBase, viewer: Viewer) -> "Lookup":
        return cls(knowledge.attack.catalog(), knowledge.library.shelf(viewer), knowledge.man_pages)

    def pinned(self, pins: Pins, *, discreet: bool, logged: bool = True) -> References:
        """A pin that fails is skipped with a caveat, which names no document when `discreet`."""
        found = References()
        self._pin(found, "techniques", pins.mitre_techniques, self._add_technique, logged=logged)
        self._pin(found, "documents", pins.documents, self._add_passage, logged=logged, discreet=discreet)
        self._pin(found, "man pages", pins.man_pages, self._add_man_page, logged=logged)
        return found

    def named(self, question: str) -> References:
        found = References()
        ids = [*technique_ids(_MISTYPED.sub(" ", question)), *_MISTYPED.findall(question)]
        for technique_id in ids[:MAX_NAMED]:
            self._try(found, self._add_technique, technique_id)
        if len(ids) > MAX_NAMED:
            message = f"Only the first {MAX_NAMED} of the {len(ids)} techniques named are shown."
            found.caveats.append(Caveat("truncated", message))
        self._named_documents(found, question)
        for match in list(_MAN_PAGE.finditer(question))[:MAX_NAMED]:
            self._try(found, self._add_man_page, match[match.lastindex or 0], quiet=bool(match["cited"]))
        if not found and not ids:
            self._try(found, self._add_technique, question, quiet=True)
        return found

    def _named_documents(self, found: References, question: str) -> None:
        rest = question.casefold()
        for document in self.shelf.team:
            if " " in document.id and document.id.casefold() in rest:
                found.passages.append(Passage(document))
                rest = rest.replace(document.id.casefold(), " ")
        for name in _DOCUMENT.findall(rest)[:MAX_NAMED]:
            # A miss needs no caveat: invoice.pdf in an alert is evidence, not a playbook.
            self._try(found, self._add_passage, name, quiet=".md" not in name)

    def _pin(
        self,
        found: References,
        kind: str,
        names: Sequence[str],
        add: Callable[[References, str], None],
        *,
        logged: bool,
        discreet: bool = False,
    ) -> None:
        reasons = list(filter(None, (self._try(found, add, name, quiet=True) for name in names)))
        if reasons:
            count = f"Pinned {kind}: {len(names) - len(reasons)} of {len(names)} found."
            if logged:
                log.warning("%s %s", count, " ".join(reasons))
            found.caveats.append(Caveat("pin_missing", " ".join([count, *([] if discreet else reasons)])))

    def _try(
        self, found: References, add: Callable[[References, str], None], name: str, *, quiet: bool = False
    ) -> str | None:
        """Add one item, or return the reason why not."""
        try:
            add(found, name)
        except UserError as error:
            reason = error.message
        except Exception:
            log.exception("A lookup failed")
            reason = f"Looking up '{name}' failed; the log has the cause."
        else:
            return None
        if not quiet:
            found.caveats.append(Caveat("not_found", reason))
        return reason

    def _add_technique(self, found: References, name: str) -> None:
        resolved = self.catalog.resolve(name)
        if resolved is None:
            raise UserError("not_found", f"The ATT&CK in use has no technique {name}.")
        found.caveats += filter(None, [resolved.caveat])
        if resolved.technique not in found.techniques:
            found.techniques.append(resolved.technique)

    def _add_passage(self, found: References, name: str) -> None:
        passage = self.shelf.find(name)
        if passage is None:
            raise UserError("not_found", f"There is no document or section '{name}'.")
        if passage not in found.passages:
            found.passages.append(passage)

    def _add_man_page(self, found: References, name: str) -> None:
        page = self.man_pages.page(ManReference.parse(name))
        if page not in found.man_pages:
            found.man_pages.append(page)
