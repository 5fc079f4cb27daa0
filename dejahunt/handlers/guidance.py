"""Guidance as the parts of a reply, for a case and a drill alike."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import accumulate

from dejahunt.handlers.blocks import Block, Heading, How
from dejahunt.handlers.items import (
    man_page_item,
    passage_item,
    steps_blocks,
    technique_item,
)
from dejahunt.handlers.messages import Button
from dejahunt.knowledge.attack.catalog import Technique
from dejahunt.knowledge.documents.model import Passage
from dejahunt.knowledge.documents.steps import summary_of
from dejahunt.knowledge.guidance.blend import Guidance
from dejahunt.knowledge.guidance.plan import Plan
from dejahunt.knowledge.guidance.references import References
from dejahunt.knowledge.guidance.related import Related
from dejahunt.knowledge.text import clip, squeeze

MOST_STEPS = 5
FEWEST_STEPS = 3
STEPS_CHARACTERS = 400  # their share of a screen that has pins on it too
PINNED_CHARACTERS = 150  # about a sentence
CONTENT_CHARACTERS = 200
TEAM_CONTENT_CHARACTERS = 400  # a team's playbook may hold what nobody could guess from its title
Content = Callable[[Passage, int], str]


def guidance_blocks(guidance: Guidance, done: Iterable[str] = (), *, asked: bool) -> Iterator[Block]:
    plan = guidance.plan
    said = [*done, *(step.text for step in (plan.steps if plan else ()))]
    yield from steps_blocks("Next steps", plan, _steps_shown(plan, guidance)) if plan else ()
    content = partial(_content, said=said, led_by=plan.origin if plan else None)
    yield from _references(guidance.named, How.NAMED, content)
    yield from _references(guidance.pinned, How.PINNED, content)
    yield from _related(guidance.related, content, asked=asked)


def _steps_shown(plan: Plan, guidance: Guidance) -> int:
    if not guidance.pinned:
        return MOST_STEPS
    lengths = accumulate(len(step.text) for _, step in plan.open_steps[:MOST_STEPS])
    return max(FEWEST_STEPS, sum(length <= STEPS_CHARACTERS for length in lengths))


def _references(references: References, how: How, content: Content) -> Iterator[Block]:
    label = how.capitalize()
    limit = CONTENT_CHARACTERS if how is How.NAMED else PINNED_CHARACTERS
    if references.techniques:
        yield Heading(f"{label} techniques")
    for technique in references.techniques:
        yield technique_item(technique, how, clip(technique.description, limit))
    if references.passages:
        yield Heading(f"{label} playbooks")
    for passage in references.passages:
        yield passage_item(passage, how, content(passage, limit))
    if references.man_pages:
        yield Heading(f"{label} man pages")
    for page in references.man_pages:
        yield man_page_item(page, how, clip(page.summary, CONTENT_CHARACTERS))


def _related(related: Related, content: Content, *, asked: bool) -> Iterator[Block]:
    """Titles, so that the answer fits a screen. Only the playbook that answers a question is quoted."""
    if related.playbooks:
        yield Heading("Relevant playbooks")
    for rank, found in enumerate(related.playbooks):
        leads = rank == 0 and asked and not found.weak
        quoted = content(found.passage, CONTENT_CHARACTERS) if leads else ""
        yield passage_item(found.passage, How.RELATED, quoted, weak=found.weak)
    if related.techniques:
        yield Heading("Related techniques")
    for match in related.techniques:
        yield technique_item(match.technique, How.RELATED, weak=match.weak)


def _content(passage: Passage, limit: int, *, said: list[str], led_by: Passage | Technique | None) -> str:
    """How the passage begins, less the steps that are listed above or done."""
    if not passage.document.built_in:
        limit = TEAM_CONTENT_CHARACTERS
    elif passage == led_by:
        return ""  # its steps are its content
    if not any(section.prose for section in passage.sections):
        return clip(
            " ".join(f"`{squeeze(section.text)}`" for section in passage.sections if section.text), limit
        )
    return summary_of(passage, limit, without=said)


def reading_buttons(guidance: Guidance) -> Iterator[Button]:
    origin = guidance.plan.origin if guidance.plan else None
    if isinstance(origin, Passage):
        yield Button("Full playbook", f"show {origin.document.id}")
    elif origin:
        yield Button(f"More on {origin.id}", f"show {origin.id}")
    else:
        cited = [*guidance.named.passages, *guidance.pinned.passages]
        yield from (Button("Full playbook", f"show {passage.document.id}") for passage in cited[:1])
