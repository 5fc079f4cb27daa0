"""A case, which is whatever its timeline adds up to."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from dejahunt.knowledge.indicators.model import Indicator, Kind
from dejahunt.knowledge.lazy import cached_property
from dejahunt.knowledge.scenarios.model import DEFAULT_SCENARIO
from dejahunt.knowledge.visibility import Reach

TERMINAL = "terminal"


class Verdict(StrEnum):
    TRUE_POSITIVE = "tp"
    FALSE_POSITIVE = "fp"
    BENIGN = "benign"
    DUPLICATE = "dup"

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", " ")


class Tlp(StrEnum):
    CLEAR = "clear"
    GREEN = "green"
    AMBER = "amber"
    AMBER_STRICT = "amber+strict"
    RED = "red"

    @property
    def label(self) -> str:
        return f"TLP:{self.upper()}"


class Action(StrEnum):
    """What an entry did, with the keys of its detail. These words are stored.

    Any entry has `tlp` if it marked the case, and a first one has the `thread` that it came from.
    """

    OPEN = "open"  # title; any of scenario, stage, tlp; from an incident: incident, url, and as for ADD
    STAGE = "stage"  # scenario, stage, name
    OWNER = "owner"  # owner
    HANDOFF = "handoff"  # owner
    TLP = "tlp"  # tlp
    ADD = "add"  # indicators as [kind, value], techniques
    DROP = "drop"  # indicators, techniques, reason
    NOTE = "note"  # text; at, in ISO form, if the event was at another time
    DONE = "done"  # steps, each with id, text, source and reach
    CLOSE = "close"  # verdict, lesson, share
    SHARE = "share"
    REOPEN = "reopen"
    UNDO = "undo"  # entry


@dataclass(frozen=True)
class Place:
    channel: str
    thread: str | None = None


@dataclass(frozen=True)
class Entry:
    number: int
    at: datetime
    author: str
    action: Action
    detail: dict[str, Any] = field(default_factory=dict)

    @property
    def happened_at(self) -> datetime:
        return datetime.fromisoformat(self.detail["at"]) if "at" in self.detail else self.at

    @property
    def indicators(self) -> list[Indicator]:
        return [Indicator(Kind(kind), value) for kind, value in self.detail.get("indicators", ())]

    @property
    def techniques(self) -> list[str]:
        return list(self.detail.get("techniques", ()))

    @property
    def evidence(self) -> list[Indicator | str]:
        return [*self.indicators, *self.techniques]


@dataclass(frozen=True)
class Case:
    id: str
    place: Place
    private: bool  # its channel is, or has been
    platform: str = TERMINAL  # the last chat platform that it was worked from
    timeline: tuple[Entry, ...] = ()

    @cached_property
    def standing(self) -> list[Entry]:
        """The entries that count. Undoing adds an entry and erases none."""
        undone = {entry.detail["entry"] for entry in self.timeline if entry.action is Action.UNDO}
        return [
            entry for entry in self.timeline if entry.action is not Action.UNDO and entry.number not in undone
        ]

    def entries(self, *actions: Action) -> list[Entry]:
        return [entry for entry in self.standing if entry.action in actions]

    @property
    def is_open(self) -> bool:
        """A case whose every entry was undone is neither open nor closed: it never happened."""
        return bool(self.standing) and self.closing is None

    @property
    def closing(self) -> Entry | None:
        turns = self.entries(Action.CLOSE, Action.REOPEN)
        return turns[-1] if turns and turns[-1].action is Action.CLOSE else None

    @property
    def title(self) -> str | None:
        return self._latest("title")

    @property
    def name(self) -> str:
        return self.title or "Untitled case"

    @property
    def incident(self) -> tuple[str, str] | None:
        """The ID and the URL of the incident that it was opened from."""
        source = self._latest("incident")
        return (source, self._latest("url") or "") if source else None

    @property
    def scenario_id(self) -> str:
        return self._latest("scenario") or DEFAULT_SCENARIO

    @property
    def stage_id(self) -> str | None:
        """None until a stage is chosen, which means the scenario's first."""
        return self._latest("stage")

    @property
    def owner(self) -> str:
        return self._latest("owner") or (self.standing or self.timeline)[0].author

    @property
    def tlp(self) -> Tlp:
        return Tlp(self._latest("tlp") or Tlp.AMBER)

    @property
    def verdict(self) -> Verdict | None:
        return Verdict(self.closing.detail["verdict"]) if self.closing else None

    @property
    def lesson(self) -> str:
        return self.closing.detail["lesson"] if self.closing else ""

    @property
    def notes(self) -> list[str]:
        return [entry.detail["text"] for entry in self.entries(Action.NOTE)]

    @property
    def done_steps(self) -> dict[str, str]:
        """Their texts, by ID."""
        return {
            step["id"]: step["text"] for entry in self.entries(Action.DONE) for step in entry.detail["steps"]
        }

    @property
    def indicators(self) -> list[Indicator]:
        return [item for item, kept in self._evidence.items() if kept and isinstance(item, Indicator)]

    @property
    def techniques(self) -> list[str]:
        return [item for item, kept in self._evidence.items() if kept and isinstance(item, str)]

    @property
    def dropped(self) -> list[Indicator | str]:
        return [item for item, kept in self._evidence.items() if not kept]

    @property
    def is_released(self) -> bool:
        """Its closer shared it with the team. Reopening takes that back."""
        closing = self.closing
        if closing is None or self.tlp is Tlp.RED:
            return False
        return bool(closing.detail["share"]) or any(
            e.number > closing.number for e in self.entries(Action.SHARE)
        )

    @property
    def reach(self) -> Reach:
        """Lowering the TLP does not widen it: only a release does."""
        was_red = any(map(self._has_restricted, self.timeline))
        return Reach.CHANNEL if (self.private or was_red) and not self.is_released else Reach.TEAM

    def _has_restricted(self, entry: Entry) -> bool:
        """Undoing a red marking lifts it only if nothing was written in reliance on it."""
        if entry.detail.get("tlp") != Tlp.RED:
            return False
        undoing = (other.number for other in self.timeline if other.detail.get("entry") == entry.number)
        until = next(undoing, len(self.timeline) + 1)
        return any(entry.number <= other.number < until for other in self.standing)

    @cached_property
    def _evidence(self) -> dict[Indicator | str, bool]:
        """Each indicator and technique ID, and whether it was added since it was last dropped."""
        changes = self.entries(Action.OPEN, Action.ADD, Action.DROP)
        return {item: entry.action is not Action.DROP for entry in changes for item in entry.evidence}

    def _latest(self, key: str) -> str | None:
        return next((entry.detail[key] for entry in reversed(self.standing) if entry.detail.get(key)), None)
