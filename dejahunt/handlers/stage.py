"""`stage`: list the stages, or move to one."""

from dejahunt.handlers.blocks import Aside, Block, Line, Listing, Paragraph, Strong, Title
from dejahunt.handlers.call import Call
from dejahunt.handlers.case.change import announce, case_or_new, record, unchanged
from dejahunt.handlers.case.guard import stage_guard
from dejahunt.handlers.case.summary import case_data, headline, lost_stage, next_stage_button
from dejahunt.handlers.messages import Button, Reply
from dejahunt.knowledge.cases.model import Action
from dejahunt.knowledge.errors import UserError, did_you_mean
from dejahunt.knowledge.scenarios.library import Position
from dejahunt.knowledge.scenarios.model import DEFAULT_SCENARIO, Stage
from dejahunt.knowledge.text import slug

OFFSETS = {"next": 1, "back": -1}


def stage(call: Call) -> Reply:
    if not call.text:
        return _list_stages(call)
    case = case_or_new(call)
    before = call.position(case)
    target = _target(call.text, before, is_new=call.case is None)
    if before.chosen and target == before.stage:
        return unchanged(call, case, ("The case is at ", Strong(target.name), " already."))

    case = record(call, case, Action.STAGE, scenario=before.scenario.id, stage=target.id, name=target.name)
    after = call.position(case)
    where = f", stage {after.scenario.number_of(target)} of {len(after.scenario.stages)}."
    buttons = [Button("Guidance", "guide", stage_guard(case, target)), *next_stage_button(case, after)]
    more: list[Block] = [Paragraph(target.prompt)] if target.prompt else []
    return announce(call, case, (f"moved {case.id} to ", Strong(target.name), where), more, buttons)


def _target(reference: str, position: Position, *, is_new: bool) -> Stage:
    scenario = position.scenario
    offset = OFFSETS.get(slug(reference).removesuffix("-please"))
    if offset is None:
        if found := scenario.stage(reference):
            return found
        ids = [stage.id for stage in scenario.stages]
        advice = (
            did_you_mean(reference, ids)
            or f" Give a number from 1 to {len(ids)}, or one of: {', '.join(ids)}."
        )
        raise UserError("unknown_stage", f"This scenario has no such stage.{advice}")
    if is_new and offset > 0:
        return scenario.stages[0]
    if position.stage is None:
        raise UserError(
            "unknown_stage", "The case's stage has left its scenario. `stage` lists those it has now."
        )
    if found := scenario.neighbour(position.stage, offset):
        return found
    if offset > 0:
        raise UserError("last_stage", "This is the last stage. When you are done, `close` the case.")
    raise UserError("first_stage", "There is no stage before this one. `stage` lists them all.")


def _list_stages(call: Call) -> Reply:
    case = call.case
    position = (
        call.position(case)
        if case
        else call.knowledge.scenarios.position(DEFAULT_SCENARIO, None, call.viewer)
    )
    current = position.stage if case else None
    rows = [
        (f"{number}.", _row(stage, current=stage == current))
        for number, stage in enumerate(position.scenario.stages, start=1)
    ]
    offered = call.knowledge.scenarios.offered(call.viewer)
    others = ", ".join(f"`{key}`" for key, scenario in offered.items() if not scenario.is_drill)
    blocks: list[Block] = [
        Title(headline(case, position) if case else "No case is open here. Choosing a stage starts one."),
        Listing(tuple(rows)),
        Aside(f"Move with `stage ID`, `stage N` or `stage next`. Scenarios that `open` offers: {others}."),
    ]
    buttons = next_stage_button(case, position) if case else []
    return Reply(blocks, lost_stage(position), buttons, data=case_data(call, case))


def _row(stage: Stage, *, current: bool) -> Line:
    return (Strong(stage.name), f" `{stage.id}` ← now") if current else f"{stage.name} `{stage.id}`"
