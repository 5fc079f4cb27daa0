"""`guide`: the next steps first, then what the stage pins, then what search and memory add."""

from collections.abc import Iterator

from dejahunt.handlers.blocks import Block, Heading, Paragraph, Title
from dejahunt.handlers.call import Call
from dejahunt.handlers.case.guard import case_guard
from dejahunt.handlers.case.summary import headline, lost_stage, next_stage_button
from dejahunt.handlers.guidance import guidance_blocks, reading_buttons
from dejahunt.handlers.incidents import TOP, cites, match_item
from dejahunt.handlers.items import (
    PUBLIC_ONLY,
    tasks_of,
)
from dejahunt.handlers.messages import Button, Reply
from dejahunt.handlers.subject import is_empty, subject_of
from dejahunt.knowledge.cases.model import Case
from dejahunt.knowledge.guidance.blend import Blend, Guidance
from dejahunt.knowledge.guidance.focus import focus_of
from dejahunt.knowledge.guidance.plan import Plan
from dejahunt.knowledge.memory.model import SAMPLE, SAMPLES
from dejahunt.knowledge.memory.ranking import Match
from dejahunt.knowledge.scenarios.library import Position


def guide(call: Call) -> Reply:
    case, focus = call.case, focus_of(call.text)
    # "How do I contain this?" is about the alert above, or else about the case.
    follows_up = focus and (case or call.request.parent) and is_empty(call.text, besides=focus_of)
    question = subject_of(call, "" if follows_up else None)
    if not question and not case:
        return _getting_started()
    position = call.position(case) if case else None
    title, done = (case.title or "", case.done_steps) if case else ("", {})
    guidance = Blend(call.knowledge, call.viewer, question, focus, position, title, done).guidance()
    plan, past = guidance.plan, _precedents(call, question) if guidance.searched else []

    blocks = [
        *(_opening(case, position, plan, asked=bool(question or focus)) if case and position else ()),
        *guidance_blocks(guidance, done.values(), asked=bool(question)),
        *([Heading("Similar past incidents")] if past else ()),
        *(match_item(call, match, briefly=True) for match in past),
        *([PUBLIC_ONLY] if call.viewer.external else ()),
    ]
    warnings = [*guidance.caveats, *(lost_stage(position) if position else ())]
    warnings += [SAMPLES] if any(match.record.origin == SAMPLE for match in past) else []
    buttons = [*reading_buttons(guidance), *_hunt_button(guidance, None if question else case)]
    buttons += _case_buttons(call, case, plan) if case else ()
    if case and plan and not call.request.outsider and not call.unseen:
        call.knowledge.offers.remember(case, tasks_of(plan), only_for=call.private_reader)
    steps = [{"number": n, "id": step.id, "text": step.text} for n, step in (plan.open_steps if plan else ())]
    return Reply(
        blocks, warnings, buttons, data={"steps": steps}, cites=cites(call, (m.record for m in past))
    )


def _precedents(call: Call, question: str) -> list[Match]:
    """Those that are much like this, or else the nearest real one if the question is about security."""
    case = call.case
    about = call.knowledge.memory.question(question, case)
    if not about.keys:
        return []
    found = call.knowledge.memory.recall(about, call.viewer, besides=case.id if case else None)
    sure = [match for match in found.matches[:TOP] if not match.weak]
    return sure or (found.matches[:1] if about.likely_techniques and not found.from_samples else [])


def _opening(case: Case, position: Position, plan: Plan | None, *, asked: bool) -> Iterator[Block]:
    yield Title(headline(case, position))
    steps_say_it = plan and position.built_in  # whose prompt only states their aim
    if position.stage and position.stage.prompt and position.chosen and not (asked or steps_say_it):
        yield Paragraph(position.stage.prompt)


def _case_buttons(call: Call, case: Case, plan: Plan | None) -> Iterator[Button]:
    if plan:
        number, step = plan.open_steps[0]
        yield Button(f"Step {number} done", f"done {step.id}", case_guard(case))
    yield from next_stage_button(case, call.position(case))


def _hunt_button(guidance: Guidance, case: Case | None) -> Iterator[Button]:
    """For the case if the answer was about the case, and else for the technique that it settled on."""
    surest = [match.technique for match in guidance.related.techniques if not match.weak][:1]
    if case and (case.indicators or case.techniques or (case.stage_id and guidance.pinned.techniques)):
        yield Button("Hunt for this", "hunt", case_guard(case))
    elif techniques := guidance.named.techniques or surest:
        yield Button("Hunt for this", f"hunt {' '.join(technique.id for technique in techniques)}")


def _getting_started() -> Reply:
    text = (
        "No case is open here yet. Tell me what you see, as in `guide lsass was dumped on a workstation`,"
        " or choose where the attack has got to, as in `stage initial-access`."
    )
    return Reply([Paragraph(text)], buttons=[Button("List the stages", "stage"), Button("Help", "help")])
