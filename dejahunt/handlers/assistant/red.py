"""Keeping what is TLP:RED from the model. A red case or incident is seen in its own channel only, so that is
the only place to look for one."""

from collections.abc import Iterator
from dataclasses import replace

from dejahunt.handlers.assistant.plain import text_of
from dejahunt.handlers.blocks import Aside, Block, How, Listing
from dejahunt.handlers.call import Call
from dejahunt.handlers.messages import Reply
from dejahunt.knowledge.assistant.red_documents import red_documents
from dejahunt.knowledge.cases.model import Action, Tlp
from dejahunt.knowledge.errors import Caveat
from dejahunt.knowledge.incidents.words import is_restricted
from dejahunt.knowledge.lazy import cached_property
from dejahunt.knowledge.visibility import Reach

WITHHELD = Caveat("withheld", "Something TLP:RED was kept from the model. `seen` and `show` include it.")


class RedLine:
    def __init__(self, call: Call, *, lifted: bool) -> None:
        self._call = call
        self._lifted = lifted

    def bars_the_question(self) -> bool:
        """With no case open, a question is an afterthought to the last one, and as secret."""
        call = self._call
        case = call.case or next(iter(call.knowledge.cases.history(call.request.place)), None)
        return bool(case and self.bars(case.id)) or self.bars_text(call.text, call.request.parent)

    def last_marked(self) -> float:
        """When a case here last turned red. What was said before that may have been about it."""
        cases = self._call.knowledge.cases.history(self._call.request.place)
        entries = (entry for case in cases if self.bars(case.id) for entry in case.standing)
        return max(
            (entry.at.timestamp() for entry in entries if entry.detail.get("tlp") == Tlp.RED), default=0
        )

    def bars_text(self, *texts: str) -> bool:
        return not self._lifted and is_restricted("", *texts)

    def bars(self, record_id: str) -> bool:
        if self._lifted:
            return False
        if self._is_red_document(record_id):
            return True
        knowledge, viewer = self._call.knowledge, self._call.viewer
        if case := knowledge.cases.find(record_id, viewer):
            return case.tlp is Tlp.RED
        return any(record.reach is Reach.CHANNEL for record in knowledge.memory.named(record_id, viewer))

    def screened(self, reply: Reply) -> Reply:
        """Less each block that names something red, or less all of them if that is its subject."""
        subjects = [source.id for source in reply.sources if source.how is How.NAMED]
        if any(map(self.bars, filter(None, [reply.data.get("case"), *subjects]))):
            return Reply(warnings=[WITHHELD])
        names = [*self._ids, *(f"document '{name}'" for name in self._documents)]
        in_rows = [*self._red_steps(reply.data.get("case")), *(f"`{name}`" for name in self._documents)]
        blocks = list(_without(reply.blocks, names, in_rows))
        if blocks == reply.blocks:
            return reply
        return replace(reply, blocks=blocks, warnings=[*reply.warnings, WITHHELD])

    def _red_steps(self, case_id: str | None) -> list[str]:
        """A timeline quotes the steps that were done, and does not say where they are from."""
        case = self._call.knowledge.cases.find(case_id, self._call.viewer) if case_id else None
        done = case.entries(Action.DONE) if case else []
        steps = (step for entry in done for step in entry.detail["steps"])
        return [step["text"] for step in steps if self._is_red_document(step["source"])]

    def _is_red_document(self, source_id: str) -> bool:
        return not self._documents.isdisjoint([source_id, source_id.rpartition("#")[0]])

    @cached_property
    def _documents(self) -> set[str]:
        knowledge = self._call.knowledge
        red = set() if self._lifted else red_documents(knowledge.database)
        return red & {document.id for document in knowledge.library.shelf(self._call.viewer).team}

    @cached_property
    def _ids(self) -> list[str]:
        here = self._call.knowledge.memory.records.at_home(self._call.viewer)
        return [record.id for record in here if record.reach is Reach.CHANNEL and self.bars(record.id)]


def _without(blocks: list[Block], names: list[str], in_rows: list[str]) -> Iterator[Block]:
    """Less each block that holds one of `names`, and each row of a list that holds one of `in_rows`."""
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        text = text_of(block)
        if isinstance(block, Listing):
            text += text_of(following) if isinstance(following, Aside) else ""  # the source of its steps
            rows = (row for row in block.rows if not any(red in text_of(Listing((row,))) for red in in_rows))
            block = Listing(tuple(rows))
        if not any(name in text for name in names):
            yield block
