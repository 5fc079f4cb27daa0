"""Builds the numbered next steps of an answer, from a playbook or from ATT&CK."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Final, Literal

from dejahunt.knowledge.attack import Technique
from dejahunt.knowledge.common import clip, digest
from dejahunt.knowledge.playbooks import (
    MAX_STEP_CHARACTERS,
    PlaybookDocument,
    PlaybookPassage,
    PlaybookStep,
    ResponsePhase,
    is_actionable,
    phase_of,
    section_phase,
    starting_section,
    steps_of,
)

MAX_ANALYTICS = 3
MAX_MITIGATIONS = 2
MIN_STEP_WORDS = 3
EXCERPT_KEY_CHARACTERS = 40  # a step and an excerpt are shortened differently, but begin alike
MAX_QUESTION_CHARACTERS = 200  # in a longer paste, "isolated" or "recovered" describes the past

# The part of the response that a question asks about.
QuestionFocus = ResponsePhase | Literal["escalation"]
ESCALATION: Final = "escalation"
_ESCALATE = re.compile(r"\bescalat(?:e|ion)\b", re.IGNORECASE)


@dataclass(frozen=True)
class ActionPlan:
    """The steps of one playbook section or technique, and the IDs of those that are done."""

    origin: PlaybookPassage | Technique
    steps: list[PlaybookStep]
    done: frozenset[str] = frozenset()
    start: int = 1  # the number of the first step to offer

    @property
    def open_steps(self) -> list[tuple[int, PlaybookStep]]:
        """The steps that remain, each with a number that stays the same as others are done."""
        numbered = enumerate(self.steps, start=1)
        return [
            (number, step) for number, step in numbered if number >= self.start and step.id not in self.done
        ]

    @property
    def is_bare_list(self) -> bool:
        """Whether it is a checklist of labels, such as "Identities", that does not say what to do."""
        return len(self.steps[0].text.split()) < MIN_STEP_WORDS


def bare_lists_last(plans: Iterable[ActionPlan | None]) -> Iterator[ActionPlan]:
    """For plans that fit equally well. Each is built only when it is asked for."""
    bare_lists = []
    for plan in filter(None, plans):
        if plan.is_bare_list:
            bare_lists.append(plan)
        else:
            yield plan
    yield from bare_lists


def focus_of(question: str) -> QuestionFocus | None:
    if len(question) > MAX_QUESTION_CHARACTERS:
        return None
    return ESCALATION if _is_about_escalating(question) else phase_of(question)


def first_unfinished(plans: Iterable[ActionPlan | None], done: Collection[str]) -> ActionPlan | None:
    """The first plan that has a step left to do."""
    for plan in plans:
        if plan and (ticked := replace(plan, done=frozenset(done))).open_steps:
            return ticked
    return None


def plan_from_reference(passage: PlaybookPassage, phase: ResponsePhase | None) -> ActionPlan | None:
    """The steps of a section that somebody chose or, for a whole playbook, of its section for the phase."""
    section = passage.section or starting_section(passage.document, phase or ResponsePhase.INVESTIGATION)
    if not section:
        return None
    origin = PlaybookPassage(passage.document, section)
    steps = steps_of(origin)
    return ActionPlan(origin, steps) if steps else None


def plan_from_match(passage: PlaybookPassage, phase: ResponsePhase | None) -> ActionPlan | None:
    """The steps of the section that search found or, if it is unsuitable, of the section for the phase.

    Search may land on a playbook's background, on a lone tip, or on the wrong phase.
    """
    section = passage.section
    if section and is_actionable(section) and phase in (None, section_phase(section)):
        plan = plan_from_reference(passage, phase)
        if plan and (section_phase(section) or len(plan.steps) > 1):
            return plan
    return plan_from_reference(PlaybookPassage(passage.document), phase)


def plan_from_excerpt(passage: PlaybookPassage, excerpt: str) -> ActionPlan | None:
    """The steps of a section, from the one that holds the excerpt. None if the excerpt is not in a step.

    Containment is given from its start, since each of its steps assumes those before it.
    """
    if not passage.section or not passage.heading or not is_actionable(passage.section):
        return None
    steps = steps_of(passage)
    for number, step in enumerate(steps, start=1):
        if excerpt[:EXCERPT_KEY_CHARACTERS] in step.text:
            is_containment = section_phase(passage.section) is ResponsePhase.CONTAINMENT
            return ActionPlan(passage, steps, start=1 if is_containment else number)
    return None


def plan_for_focus(document: PlaybookDocument, focus: QuestionFocus) -> ActionPlan | None:
    if isinstance(focus, ResponsePhase):
        return plan_from_reference(PlaybookPassage(document), focus)
    for section in document.sections:
        if _is_about_escalating(section.heading):
            return plan_from_reference(PlaybookPassage(document, section), None)
    return None


def plan_from_attack(technique: Technique) -> ActionPlan | None:
    """Steps for a technique that no playbook covers: what to look for, then what stops it."""
    texts = [
        f"Look for this{_on_platforms(analytic.platforms)}: {analytic.description}"
        for analytic in technique.analytics[:MAX_ANALYTICS]
    ]
    texts += [
        f"{item.name} ({item.id}): {item.description}" for item in technique.mitigations[:MAX_MITIGATIONS]
    ]
    steps = [PlaybookStep(digest(technique.id, text)[:5], clip(text, MAX_STEP_CHARACTERS)) for text in texts]
    return ActionPlan(technique, steps) if steps else None


def _on_platforms(names: tuple[str, ...]) -> str:
    if not names or names == ("PRE",):
        return ""
    return f" on {', '.join(names)}"


def _is_about_escalating(text: str) -> bool:
    """Whether the text is about escalating to people, as opposed to privilege escalation."""
    return bool(_ESCALATE.search(text)) and "priv" not in text.lower()
