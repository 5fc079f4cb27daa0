"""What a handler is given."""

from dataclasses import dataclass, field, replace
from typing import Any

from dejahunt.handlers.messages import Request
from dejahunt.knowledge.base import KnowledgeBase
from dejahunt.knowledge.cases.model import Case
from dejahunt.knowledge.drills.model import Run
from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.lazy import cached_property
from dejahunt.knowledge.scenarios.library import Position
from dejahunt.knowledge.visibility import Viewer


@dataclass(frozen=True)
class Call:
    knowledge: KnowledgeBase
    request: Request
    run: Run | None  # the drill in this channel; where there is one, there is no case
    text: str = ""  # what follows the verb, less its options
    options: dict[str, str] = field(default_factory=dict)
    unseen: bool = False  # no person will read the reply, so its steps are not what `done 2` refers to
    prepared: Any = None  # what the verb's `prepare` fetched before the transaction

    @property
    def viewer(self) -> Viewer:
        return replace(self.request.viewer, in_drill=self.run is not None)

    @property
    def private_reader(self) -> str | None:
        return self.request.author if self.request.ephemeral else None

    @cached_property
    def case(self) -> Case | None:
        """The open case of this thread, or else of its channel."""
        return self.knowledge.cases.current(self.request.place)

    def open_case(self) -> Case:
        if self.case is None:
            raise UserError("no_case", "No case is open here. Start one with `open TITLE`.")
        return self.case

    def position(self, case: Case) -> Position:
        return self.knowledge.scenarios.position(case.scenario_id, case.stage_id, self.viewer)
