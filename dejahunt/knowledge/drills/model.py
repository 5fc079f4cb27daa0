"""One team's run of a drill, which is whatever its moves add up to."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from dejahunt.knowledge.drills.marking import Mark
from dejahunt.knowledge.lazy import cached_property
from dejahunt.knowledge.scenarios.library import Position
from dejahunt.knowledge.scenarios.model import Evidence, Question, Scenario, Stage

PENALTY = 0.2  # of a question's points, for each hint and each wrong choice
PART_CREDIT = 0.5
ROUNDING_SECONDS = 0.05


class Act(StrEnum):
    """What a move did, with the keys of its detail. These words are stored, and numbers count from 1."""

    ENTER = "enter"  # stage
    PAUSE = "pause"
    RESUME = "resume"
    RELEASE = "release"  # stage, evidence
    ANSWER = "answer"  # stage, question, given, mark
    HINT = "hint"  # stage, question
    NOTE = "note"  # text
    END = "end"


@dataclass(frozen=True)
class Move:
    at: float
    author: str
    act: Act
    detail: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Setup:
    """What a run began with. Importing its scenario again does not disturb it."""

    scenario: Scenario
    built_in: bool
    platform: str
    origin: str  # the channel that it was started from
    solo: bool
    name: str  # of its channel, as far as that is known


@dataclass(frozen=True)
class Effort:
    """What the team has done about one question."""

    stage: int
    number: int
    question: Question
    moves: tuple[Move, ...]

    @property
    def attempts(self) -> list[Move]:
        return [move for move in self.moves if move.act is Act.ANSWER]

    @property
    def hints(self) -> tuple[str, ...]:
        return self.question.hints[: sum(move.act is Act.HINT for move in self.moves)]

    @property
    def best(self) -> Mark | None:
        marks = {attempt.detail["mark"] for attempt in self.attempts}
        return next((mark for mark in (Mark.RIGHT, Mark.PARTLY, Mark.WRONG) if mark in marks), None)

    @property
    def solved(self) -> bool:
        return self.best is Mark.RIGHT

    @property
    def misses(self) -> int:
        return sum(attempt.detail["mark"] != Mark.RIGHT for attempt in self.attempts)

    @property
    def worth(self) -> float:
        """What a right answer earns by now. Wrong choices cost, or trying each in turn would be free."""
        penalties = len(self.hints) + (self.misses if self.question.choices else 0)
        return round(self.question.points * max(PENALTY, 1 - PENALTY * penalties), 1)

    @property
    def points(self) -> float:
        """What has been earned stays, whatever hints are taken afterwards."""
        shares: dict[str, float] = {Mark.RIGHT: 1, Mark.PARTLY: PART_CREDIT}
        earned = (
            replace(self, moves=self.moves[:count]).worth * shares.get(move.detail.get("mark", ""), 0)
            for count, move in enumerate(self.moves)
        )
        return max(earned, default=0)


def points_earned(efforts: list[Effort]) -> float:
    return round(sum(effort.points for effort in efforts), 1)


def points_possible(efforts: list[Effort]) -> int:
    return sum(effort.question.points for effort in efforts)


@dataclass(frozen=True)
class Run:
    id: str
    session: str
    channel: str
    instructor: str
    setup: Setup
    moves: tuple[Move, ...] = ()

    @property
    def scenario(self) -> Scenario:
        return self.setup.scenario

    @cached_property
    def visits(self) -> list[int]:
        return [move.detail["stage"] for move in self.moves if move.act is Act.ENTER]

    @property
    def number(self) -> int:
        """Of the current stage."""
        return self.visits[-1]

    @property
    def stage(self) -> Stage:
        return self.scenario.stages[self.number - 1]

    @property
    def position(self) -> Position:
        return Position(self.scenario, self.stage, self.setup.built_in, chosen=True)

    @property
    def at_last_stage(self) -> bool:
        return self.number == len(self.scenario.stages)

    @property
    def is_open(self) -> bool:
        return not self.did(Act.END)

    @property
    def is_paused(self) -> bool:
        return len(self.did(Act.PAUSE)) > len(self.did(Act.RESUME))

    @property
    def is_finished(self) -> bool:
        return self.at_last_stage and bool(self.stage.quiz) and self.open_question is None

    def did(self, *acts: Act) -> list[Move]:
        return [move for move in self.moves if move.act in acts]

    @cached_property
    def efforts(self) -> list[Effort]:
        """For every question of the scenario, reached or not."""
        moves = defaultdict(list)
        for move in self.did(Act.ANSWER, Act.HINT):
            moves[move.detail["stage"], move.detail["question"]].append(move)
        return [
            Effort(stage_number, number, question, tuple(moves[stage_number, number]))
            for stage_number, stage in enumerate(self.scenario.stages, start=1)
            for number, question in enumerate(stage.quiz, start=1)
        ]

    def efforts_at(self, stage: int) -> list[Effort]:
        return [effort for effort in self.efforts if effort.stage == stage]

    @property
    def unsolved(self) -> list[Effort]:
        return [effort for effort in self.efforts_at(self.number) if not effort.solved]

    @property
    def open_question(self) -> Effort | None:
        return next(iter(self.unsolved), None)

    @property
    def points(self) -> float:
        return points_earned(self.efforts)

    @property
    def possible_points(self) -> int:
        return points_possible(self.efforts)

    @property
    def players(self) -> list[str]:
        return list(dict.fromkeys(move.author for move in self.did(Act.ANSWER, Act.HINT, Act.NOTE)))

    def idle_seconds(self, now: float) -> float:
        return now - self.did(Act.ENTER, Act.RESUME, Act.ANSWER, Act.HINT, Act.NOTE)[-1].at

    def seconds_by_stage(self, now: float) -> dict[int, float]:
        """Pauses do not count, and nor does waiting for the other teams at the end."""
        last = self.efforts_at(len(self.scenario.stages))
        finish = last[-1].attempts[-1] if last and last[-1].solved else None
        seconds = dict.fromkeys(sorted(self.visits), 0.0)
        stage, paused, finished = self.visits[0], False, False
        for move, until in zip(self.moves, [*(move.at for move in self.moves[1:]), now], strict=True):
            if move.act is Act.END:
                break
            if move.act is Act.ENTER:
                stage, finished = move.detail["stage"], False
            paused = move.act is Act.PAUSE or (paused and move.act is not Act.RESUME)
            finished = finished or move is finish
            seconds[stage] += 0 if paused or finished else max(0, until - move.at)
        return seconds

    @property
    def released(self) -> list[Evidence]:
        return [item for number, item in enumerate(self.stage.evidence, 1) if number not in self._held]

    def pending(self, now: float) -> dict[int, float]:
        """The stage's evidence that is still to come, by number, with the seconds until it is due."""
        spent = self.seconds_by_stage(now)[self.number]
        return {number: self.stage.evidence[number - 1].after - spent for number in self._held}

    def due(self, now: float) -> list[int]:
        pending = {} if self.is_paused else self.pending(now)
        return [number for number, wait in pending.items() if wait < ROUNDING_SECONDS]

    @property
    def _held(self) -> list[int]:
        out = {
            move.detail["evidence"] for move in self.did(Act.RELEASE) if move.detail["stage"] == self.number
        }
        numbered = enumerate(self.stage.evidence, start=1)
        return [number for number, item in numbered if item.after and number not in out]
