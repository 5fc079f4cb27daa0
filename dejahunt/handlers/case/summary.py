"""Where a case stands, in the forms that several replies share."""

from typing import Any

from dejahunt.handlers.call import Call
from dejahunt.handlers.case.guard import stage_guard
from dejahunt.handlers.messages import Button
from dejahunt.knowledge.cases.model import Case
from dejahunt.knowledge.errors import Caveat
from dejahunt.knowledge.scenarios.library import Position


def stage_line(position: Position) -> str:
    scenario, stage = position.scenario, position.stage
    return (
        f"{stage.name} · stage {scenario.number_of(stage)} of {len(scenario.stages)}" if stage else "No stage"
    )


def headline(case: Case, position: Position) -> str:
    return " · ".join(filter(None, [stage_line(position), case.title]))


def lost_stage(position: Position) -> list[Caveat]:
    message = "The case's stage has left its scenario, so nothing is pinned. Choose another with `stage`."
    return [] if position.stage else [Caveat("pin_missing", message)]


def next_stage_button(case: Case, position: Position) -> list[Button]:
    if position.stage and position.scenario.neighbour(position.stage, 1):
        return [Button("Next stage", "stage next", stage_guard(case, position.stage))]
    return []


def case_data(call: Call, case: Case | None) -> dict[str, Any]:
    if case is None or not case.standing:
        return {"case": None, "stage": None, "indicators": [], "techniques": [], "notes": []}
    stage = call.position(case).stage
    return {
        "case": case.id,
        "stage": stage.id if stage else case.stage_id,
        "indicators": [{"type": indicator.kind, "value": indicator.value} for indicator in case.indicators],
        "techniques": case.techniques,
        "notes": case.notes,
    }


def case_cites(call: Call, cases: list[Case]) -> dict[str, str]:
    others = (case for case in cases if case.place.channel != call.viewer.channel and not case.is_released)
    return {case.place.channel: case.platform for case in others}
