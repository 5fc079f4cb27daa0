"""Puts into words how history bears on an alert."""

from collections.abc import Sequence
from dataclasses import replace

from dejahunt.handlers.core.blocks import Block, Paragraph, SmallPrint, SourcedItem, SourceRole, bullets
from dejahunt.handlers.core.context import HandlerContext
from dejahunt.handlers.views import outcome, record_item
from dejahunt.knowledge.cases import Verdict
from dejahunt.knowledge.common import clip, join_limited, pluralize, squeeze
from dejahunt.knowledge.history import HistoryRecord
from dejahunt.knowledge.indicators import defang_all, defang_indicator
from dejahunt.knowledge.triage import MIN_CLOSURES, AlertDifference, AlertHistory, Assessment, OpenCaseLink

LESSON_CHARACTERS = 200
CASE_NAME_CHARACTERS = 60
NAMES_SHOWN = 3
_HEADLINES = {
    Assessment.ROUTINE: "Like the usual ones",
    Assessment.DIFFERS: "Not like the usual ones",
    Assessment.MALICIOUS: "Linked to a real attack",
    Assessment.MIXED: "History does not settle it",
    Assessment.NEW: "No history",
}
_VERDICT_NOUNS = {
    Verdict.TRUE_POSITIVE: "true positive",
    Verdict.FALSE_POSITIVE: "false positive",
    Verdict.BENIGN: "benign positive",
    Verdict.DUPLICATE: "duplicate",
}


def headline(history: AlertHistory, links: Sequence[OpenCaseLink]) -> str:
    if links and history.assessment is not Assessment.MALICIOUS:
        return "Linked to an open case"
    return _HEADLINES[history.assessment]


def open_case_blocks(links: Sequence[OpenCaseLink]) -> list[Block]:
    lines = []
    for link in links[:NAMES_SHOWN]:
        role = f"marked {link.state}" if link.state else "evidence"
        name = clip(link.case.name, CASE_NAME_CHARACTERS)
        lines.append(f"{defang_indicator(link.indicator)} is {role} in {link.case.id}: {name}")
    return [bullets(*lines)] if lines else []


def history_blocks(context: HandlerContext, history: AlertHistory) -> list[Block]:
    """What the history says of the alert, and how the alert differs."""
    blocks: list[Block] = []
    if history.links:
        blocks.append(Paragraph(_link_sentence(history)))
    if history.past:
        blocks.append(Paragraph(f"{_track_record(history)} {_comparison(history)}".strip()))
    elif not history.links:
        blocks.append(Paragraph(_no_history(context)))
    if history.differences:
        blocks.append(bullets(*map(_difference_line, history.differences)))
    return blocks


def precedent_blocks(context: HandlerContext, history: AlertHistory) -> list[Block]:
    """A true positive comes before any harmless closure, unless the alert is routine."""
    blocks: list[Block] = []
    if history.assessment is Assessment.ROUTINE and history.closest_harmless:
        blocks.append(_past_item(context, history, history.closest_harmless))
        if history.true_positive:
            blocks.append(Paragraph("It is unlike the real one:"))
            blocks.append(_past_item(context, history, history.true_positive))
        if history.not_compared:
            labels = join_limited(history.not_compared, NAMES_SHOWN)
            blocks.append(SmallPrint(f"Not compared, since the earlier alerts do not record it: {labels}."))
    elif history.true_positive:
        blocks.append(_past_item(context, history, history.true_positive))
    elif history.assessment is Assessment.MIXED and history.closest_harmless:
        blocks.append(_past_item(context, history, history.closest_harmless))
    return blocks


def as_code(text: str) -> str:
    """A value from an alert, on one line, with nothing in it that can be clicked or can end the code span."""
    return "`" + defang_all(squeeze(text)).replace("`", "'") + "`"


def _link_sentence(history: AlertHistory) -> str:
    first = history.links[0]
    shared = [link.indicator for link in history.links if link.record.id == first.record.id]
    parts = {part for indicator in shared for part in indicator.components}
    values = join_limited([defang_indicator(item) for item in shared if item not in parts], NAMES_SHOWN)
    sentence = f"It shares {values} with the true positive {first.record.id}"
    others = list(
        dict.fromkeys(link.record.id for link in history.links if link.record.id != first.record.id)
    )
    if others:
        sentence += f", and other values with {join_limited(others, NAMES_SHOWN)}"
    if first.is_contested:
        return f"{sentence}. That value is also known as harmless, so check what part it played there."
    return f"{sentence}."


def _track_record(history: AlertHistory) -> str:
    verdicts = history.verdicts
    endings = [
        pluralize(verdicts[verdict], noun) for verdict, noun in _VERDICT_NOUNS.items() if verdicts[verdict]
    ]
    if verdicts[None]:
        endings.append(f"{verdicts[None]:,} with no verdict")
    times = "once" if len(history.past) == 1 else f"{len(history.past):,} times"
    at_least = "" if history.is_complete else "at least "
    return f"This alert has fired {at_least}{times}: {', '.join(endings)}."


def _comparison(history: AlertHistory) -> str:
    if history.differences:
        return "Unlike the harmless ones:"
    if history.assessment is Assessment.ROUTINE:
        if not history.in_common:
            return f"It reads like {history.same_cause} harmless ones."
        shared = ", ".join(map(as_code, history.in_common[:NAMES_SHOWN]))
        return f"Like {history.same_cause} harmless ones, it has {shared}."
    if history.links or not history.harmless_count:
        return ""
    if history.harmless_count < MIN_CLOSURES:
        return "That is too few to call a pattern."
    if history.true_positive_fits:
        return "The true and the harmless ones look alike, so this one needs checking."
    if history.true_positive:
        return "It is real too often to pass as routine."
    return "The harmless ones record too little to compare this one with."


def _difference_line(difference: AlertDifference) -> str:
    label = f"{difference.label}: " if difference.label else ""
    usual = " or ".join(map(as_code, difference.usual))
    if not difference.value:
        return f"{label}they had {usual}, and this one does not"
    if not usual:
        return f"{label}{as_code(difference.value)}, which was not usual for them"
    return f"{label}{as_code(difference.value)}, where they had {usual}"


def _no_history(context: HandlerContext) -> str:
    if context.viewer.external:
        return "I cannot compare it with the team's history here."
    if not context.knowledge.history.records.shared_counts().total:
        return "There are no past alerts to compare it with. `dejahunt import incidents FILE` brings them in."
    return "I found no earlier alert of this rule. That does not make it harmless."


def _past_item(context: HandlerContext, history: AlertHistory, record: HistoryRecord) -> SourcedItem:
    """How it ended. Its title is given only if it is of another rule."""
    item = record_item(context, record, SourceRole.RELATED)
    lesson = clip(record.lesson, LESSON_CHARACTERS) or "No lesson was recorded."
    if record in history.past:
        return replace(item, title=outcome(record), body=(lesson,))
    return replace(item, body=(f"{outcome(record)}: {lesson}",))
