"""Reads a request for `guide`, in a case and a drill alike."""

from dejahunt.handlers.core.alert_above import alert_above
from dejahunt.handlers.core.context import HandlerContext
from dejahunt.handlers.core.guards import case_guard
from dejahunt.handlers.core.messages import Button
from dejahunt.handlers.core.speech.utterance import Utterance
from dejahunt.handlers.core.subject import is_empty, subject_of
from dejahunt.knowledge.common import UserError
from dejahunt.knowledge.guidance import (
    GuidanceBuilder,
    SpoilerFilter,
    asks_for_a_fact,
    changes_the_subject,
    focus_of,
    is_progress_word,
)
from dejahunt.knowledge.scenarios import StagePosition


def guidance_builder(
    context: HandlerContext, position: StagePosition | None, spoilers: SpoilerFilter | None = None
) -> GuidanceBuilder:
    """ "How do I contain this?" has no subject of its own: it is about the alert above, or else the case."""
    knowledge = context.knowledge
    question = knowledge.intents.phrasings.expand_shorthand(context.text)
    has_context = bool(position or context.request.parent)
    if is_empty(question, besides=lambda word: is_progress_word(word) or (has_context and focus_of(word))):
        question = ""
    return GuidanceBuilder(
        knowledge.attack,
        knowledge.search,
        knowledge.reference_resolver(context.viewer),
        context.viewer,
        question=question,
        alert=_alert_pointed_at(context, question),
        focus=focus_of(context.text),
        position=position,
        case=None if context.drill else context.case,
        spoilers=spoilers,
        aside_score=_aside_score(context, question),
    )


def wants_full_detail(context: HandlerContext) -> bool:
    """A language model is always given everything that was found."""
    detail = context.options.get("detail", "short").lower()
    if detail not in ("short", "full"):
        raise UserError("usage", "`detail:` takes `full`, for everything that was found.")
    return detail == "full" or context.unseen


def more_button(context: HandlerContext, builder: GuidanceBuilder) -> Button:
    # A guard would stop the button's request from reading the alert above.
    guard = case_guard(builder.case) if builder.case and not builder.alert else None
    return Button("More", " ".join(filter(None, ["guide", context.text, "detail:full"])), guard)


def _aside_score(context: HandlerContext, question: str) -> float:
    """How much the question is like those that no playbook answers, such as what a licence costs."""
    if not asks_for_a_fact(question):
        return 0.0
    scores = context.knowledge.intents.scores(Utterance(question).masked)
    return max(scores["aside"] - max(scores["question"], 0.0) / 2, 0.0)


def _alert_pointed_at(context: HandlerContext, question: str) -> str:
    """What "this" stands for, unless that is the case itself. With no case, a question is about its alert."""
    alert = subject_of(context, question).removeprefix(question).strip()
    case = None if context.drill else context.case
    is_a_follow_up = asks_for_a_fact(question) and not changes_the_subject(question)
    if not case and is_a_follow_up and alert_above(context.request):
        return context.request.parent.strip()
    if case and (alert == case.alert.strip() or (case.place.thread and case.title)):
        return ""
    return alert
