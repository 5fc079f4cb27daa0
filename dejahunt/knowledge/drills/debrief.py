"""How a team did, and what it should read. Stages that it never reached stay out of it."""

from dataclasses import dataclass

from dejahunt.knowledge.attack.catalog import Catalog, Technique
from dejahunt.knowledge.documents.library import Shelf
from dejahunt.knowledge.documents.model import Passage
from dejahunt.knowledge.drills.marking import Mark, answer_techniques, model_answer
from dejahunt.knowledge.drills.model import Effort, Run, points_earned, points_possible
from dejahunt.knowledge.guidance.pins import pins_at
from dejahunt.knowledge.lazy import cached_property
from dejahunt.knowledge.scenarios.library import Position
from dejahunt.knowledge.scenarios.model import Pins, Stage

RESULTS = {Mark.RIGHT: "right", Mark.PARTLY: "partly right", Mark.WRONG: "wrong", None: "not answered"}


@dataclass(frozen=True)
class StageResult:
    number: int
    stage: Stage
    seconds: float
    efforts: list[Effort]

    @property
    def points(self) -> float:
        return points_earned(self.efforts)

    @property
    def possible_points(self) -> int:
        return points_possible(self.efforts)

    @property
    def stumbles(self) -> int:
        return sum(effort.misses + len(effort.hints) + 10 * (not effort.solved) for effort in self.efforts)


@dataclass(frozen=True)
class Debrief:
    run: Run
    catalog: Catalog
    shelf: Shelf  # what its readers may see

    @cached_property
    def stages(self) -> list[StageResult]:
        run = self.run
        return [
            StageResult(number, run.scenario.stages[number - 1], seconds, run.efforts_at(number))
            for number, seconds in run.seconds_by_stage(run.moves[-1].at).items()
        ]

    @property
    def seconds(self) -> float:
        return sum(result.seconds for result in self.stages)

    @property
    def efforts(self) -> list[Effort]:
        return [effort for result in self.stages for effort in result.efforts]

    def answer_to(self, effort: Effort) -> str:
        return model_answer(effort.question, self.catalog)

    @cached_property
    def missed(self) -> list[Technique]:
        """What an unsolved question asked for, or else what its stage was about."""
        ids: list[str] = []
        for result in self.stages:
            for effort in result.efforts:
                if not effort.solved:
                    asked = answer_techniques(effort.question, self.catalog)
                    ids += asked or [*filter(self._was_not_named, self._pins(result).mitre_techniques)]
        found = filter(None, map(self.catalog.resolve, ids))
        return list({item.technique.id: item.technique for item in found}.values())

    @cached_property
    def reading(self) -> list[Passage]:
        """The playbooks of the stages where the team stumbled, the worst first."""
        hard = sorted((result for result in self.stages if result.stumbles), key=lambda item: -item.stumbles)
        found = (self.shelf.find(pin) for result in hard for pin in self._pins(result).documents)
        return list({passage.id: passage for passage in found if passage}.values())

    def _was_not_named(self, technique_id: str) -> bool:
        solved = (effort.question for effort in self.efforts if effort.solved)
        return not any(technique_id in answer_techniques(question, self.catalog) for question in solved)

    def _pins(self, result: StageResult) -> Pins:
        position = Position(self.run.scenario, result.stage, self.run.setup.built_in, chosen=True)
        return pins_at(position, self.shelf, self.catalog)


def ranked(debriefs: list[Debrief]) -> list[Debrief]:
    """By points, and among equals the quicker first."""
    return sorted(debriefs, key=lambda debrief: (-debrief.run.points, debrief.seconds))


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return " ".join([f"{minutes} min"] * bool(minutes) + [f"{rest} s"] * bool(rest or not minutes))
