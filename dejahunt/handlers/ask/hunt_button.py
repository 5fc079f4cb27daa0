"""**Hunt for this**, under an answer to `guide`."""

from datetime import UTC, datetime

from dejahunt.handlers.core.context import HandlerContext
from dejahunt.handlers.core.guards import case_guard
from dejahunt.handlers.core.messages import Button
from dejahunt.handlers.hunt.buttons import scope_as_text, value_as_text
from dejahunt.handlers.hunt.hunt import MAX_CHARACTERS
from dejahunt.knowledge.attack import parent_of
from dejahunt.knowledge.guidance import GuidanceBuilder, GuidanceResult
from dejahunt.knowledge.hunting.intent import TOPIC_TYPES
from dejahunt.knowledge.indicators import extract_indicators

LABEL = "Hunt for this"
CLEAR_SCORE = 5.0
MAX_COMMAND_CHARACTERS = 1500  # what a chat platform's button can carry, with room to spare


def hunt_button(context: HandlerContext, builder: GuidanceBuilder, guidance: GuidanceResult) -> list[Button]:
    """For the values in the question if it has any, and else for its alert, its technique or the case."""
    techniques = [technique.id for technique in guidance.named.techniques]
    if not techniques and not guidance.answer and not guidance.unanswered:
        techniques = _guessed_technique(guidance)

    has_values = bool(extract_indicators(builder.question))
    if has_values or (techniques and builder.question and not builder.alert):
        command = _command(context, builder.question, techniques, named=bool(guidance.named.techniques))
        if command:
            return [Button(LABEL, command)]
    if builder.alert and (techniques or extract_indicators(builder.alert)):
        return [Button(LABEL, "hunt")]
    case = builder.case
    if case and not builder.subject and (case.indicators or case.techniques or guidance.pinned.techniques):
        return [Button(LABEL, "hunt", case_guard(case))]
    return []


def _guessed_technique(guidance: GuidanceResult) -> list[str]:
    """A follow-up such as "we isolated the host" has a nearest technique too, so a playbook must cite it."""
    playbooks = [guidance.to_adopt, guidance.passage.document if guidance.passage else None]
    cited = {parent_of(key) for playbook in playbooks if playbook for key in playbook.techniques}
    for match in guidance.related.techniques:
        is_clear = match.score >= CLEAR_SCORE and parent_of(match.technique.id) in cited
        if not match.weak and (is_clear or not guidance.on_case):
            return [match.technique.id]
    return []


def _command(context: HandlerContext, question: str, techniques: list[str], *, named: bool) -> str:
    """The question's values, hosts and time, as `hunt` reads them, without the words around them."""
    now = datetime.now(UTC).replace(microsecond=0)
    intent = context.knowledge.hunting.intent_from_text(question[:MAX_CHARACTERS], context.viewer, now)
    values = [value for value in (*intent.sought, *intent.required) if value.type not in TOPIC_TYPES]
    wanted = [value_as_text(value) for value in values]
    if named or not wanted:  # a guessed technique would only narrow a search for the values
        wanted = techniques + wanted
    scope = scope_as_text(intent)
    while len(wanted) > 1 and len(" or ".join(wanted)) + len(scope) > MAX_COMMAND_CHARACTERS:
        wanted.pop()
    text = (" or ".join(wanted) + scope).removeprefix("; ")
    return f"hunt {text}" if text else ""
