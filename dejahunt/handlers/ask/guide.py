"""`guide`: the passage that answers a question, or else the next steps, and then what the stage pins."""

from collections.abc import Iterator
from dataclasses import replace

from dejahunt.handlers.ask.hunt_button import hunt_button
from dejahunt.handlers.core.blocks import Block, Heading, Paragraph, SmallPrint, Title, sources_in
from dejahunt.handlers.core.context import HandlerContext
from dejahunt.handlers.core.guards import case_guard
from dejahunt.handlers.core.messages import Button, Reply
from dejahunt.handlers.views import (
    MATCHES_SHOWN,
    PUBLIC_ONLY,
    GuidanceView,
    answer_data,
    guidance_builder,
    headline,
    match_item,
    missing_stage_warning,
    more_button,
    next_stage_button,
    record_cites,
    stage_menu,
    steps_data,
    tasks_of,
    wants_full_detail,
)
from dejahunt.handlers.views.shown_steps import remember_steps
from dejahunt.knowledge.cases import Case
from dejahunt.knowledge.common import clip
from dejahunt.knowledge.guidance import GuidanceBuilder, GuidanceResult, ResolvedReferences, is_stage_inferred
from dejahunt.knowledge.history import SAMPLE_DATA_CAVEAT, SAMPLE_ORIGIN, RecordMatch
from dejahunt.knowledge.scenarios import DEFAULT_SCENARIO, StagePosition
from dejahunt.knowledge.search import playbook_subject

LABEL_CHARACTERS = 40
_WHAT_WAS_SEEN = (
    "What have you seen so far? Tell me in a sentence, as in `guide lsass was dumped on a workstation`,"
    " or choose where the attack has got to."
)


def guide(context: HandlerContext) -> Reply:
    full = wants_full_detail(context)
    case = context.case
    position = context.position(case) if case else None
    builder = guidance_builder(context, position)
    if not builder.subject and not case:
        return _getting_started(context)
    guidance = builder.build()
    if case and position and not context.text and not is_stage_inferred(position, case):
        guidance = replace(guidance, unrelated_pins=ResolvedReferences())  # a bare `guide` shows every pin
    past = _precedents(context, builder.subject) if guidance.searched else []

    done = case.done_steps.values() if case else ()
    stage_name = position.stage.name if position and position.stage else ""
    view = GuidanceView(guidance, bool(builder.subject), done, stage_name)
    opening = list(_provenance(guidance))
    if case and position and not builder.subject:
        opening = list(_case_opening(case, position, builder, guidance))
    everything = [*opening, *view.full(), *_past_blocks(context, past)]
    if full:
        blocks, shown_past = everything, past
    else:
        shown_past = _worth_showing(past, builder, guidance)
        blocks = [*opening, *_short_form(view, position), *_past_blocks(context, shown_past)]
    if context.viewer.external:
        blocks = [*blocks, PUBLIC_ONLY]

    warnings = list(guidance.caveats)
    if position:
        warnings += missing_stage_warning(position)
    if any(match.record.origin == SAMPLE_ORIGIN for match in shown_past):
        warnings.append(SAMPLE_DATA_CAVEAT)
    buttons = [*view.buttons(), *hunt_button(context, builder, guidance)]
    if case and position:
        buttons += _case_buttons(case, position, builder, guidance)
    if not full and len(everything) > len(opening):
        buttons.append(more_button(context, builder))
    if case and guidance.plan:
        remember_steps(context, case, tasks_of(guidance.plan))
    return Reply(
        blocks,
        warnings,
        buttons,
        data={"steps": steps_data(guidance.plan), "answer": answer_data(guidance.answer)},
        cites=record_cites(context, (match.record for match in past)),
        found=sources_in(everything),
    )


def _short_form(view: GuidanceView, position: StagePosition | None) -> list[Block]:
    """Having no answer takes one line, unless the team wrote the stage's pins, and so wants them seen."""
    if view.guidance.unanswered and (position is None or position.built_in):
        return view.without_pins()
    return view.short()


def _provenance(guidance: GuidanceResult) -> Iterator[Block]:
    """A playbook that may be the wrong one is named before anything is quoted from it."""
    if guidance.passage and guidance.may_not_fit:
        name = clip(playbook_subject(guidance.passage.document).strip(), LABEL_CHARACTERS)
        yield Paragraph(f"From the playbook “{name}”, which may be for another kind of incident:")
    if guidance.passage and guidance.left_case:
        yield SmallPrint("This is not from the case's own playbooks, which stay as they are.")


def _case_opening(
    case: Case, position: StagePosition, builder: GuidanceBuilder, guidance: GuidanceResult
) -> Iterator[Block]:
    yield Title(headline(case, position))
    if not position.is_known:
        if not guidance.plan:
            yield Paragraph(_WHAT_WAS_SEEN)
        return
    steps_say_it = guidance.plan and position.built_in  # whose prompt only states their aim
    if position.stage and position.stage.prompt and not (builder.focus or steps_say_it):
        yield Paragraph(position.stage.prompt)


def _precedents(context: HandlerContext, question: str) -> list[RecordMatch]:
    """Those that are much like this, or else the nearest real one if the question is about security."""
    case = context.case
    about = context.knowledge.history.build_query(question, case)
    if not about.keys:
        return []
    found = context.knowledge.history.find_similar(about, context.viewer, besides=case.id if case else None)
    sure = [match for match in found.matches[:MATCHES_SHOWN] if not match.weak]
    return sure or (found.matches[:1] if about.likely_techniques and not found.from_samples else [])


def _worth_showing(
    past: list[RecordMatch], builder: GuidanceBuilder, guidance: GuidanceResult
) -> list[RecordMatch]:
    """The best strong match, where the reply is about an incident as a whole."""
    is_follow_up = bool(builder.subject) and guidance.on_case
    if is_follow_up or guidance.answer or guidance.unanswered:
        return []
    return [match for match in past[:1] if not match.weak]


def _past_blocks(context: HandlerContext, past: list[RecordMatch]) -> list[Block]:
    items = [match_item(context, match, briefly=True) for match in past]
    return [Heading("Similar past incidents"), *items] if items else []


def _case_buttons(
    case: Case, position: StagePosition, builder: GuidanceBuilder, guidance: GuidanceResult
) -> Iterator[Button]:
    if document := guidance.to_adopt:
        label = f"Add the playbook: {clip(playbook_subject(document), LABEL_CHARACTERS)}"
        yield Button(label, f"playbook add {document.id}", case_guard(case))
    if guidance.plan and not guidance.left_case:
        number, step = guidance.plan.open_steps[0]
        yield Button(f"Step {number} done", f"done {step.id}", case_guard(case))
    if not builder.subject:
        yield from next_stage_button(case, position)
    elif guidance.plan and not position.is_known:
        yield stage_menu(case, position)


def _getting_started(context: HandlerContext) -> Reply:
    position = context.knowledge.scenarios.position(DEFAULT_SCENARIO, None, context.viewer)
    return Reply(
        [Paragraph(context.no_case_message(_WHAT_WAS_SEEN))],
        buttons=[stage_menu(None, position), Button("Help", "help")],
        data={"steps": [], "answer": None},
    )
