"""Builds one answer to `guide`: a quotation, next steps, or the admission that there is neither."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from dejahunt.knowledge.attack import AttackSource, Technique
from dejahunt.knowledge.cases import Case
from dejahunt.knowledge.common import Caveat, Viewer
from dejahunt.knowledge.guidance.answers import (
    MIN_NEAREST_SCORE,
    MIN_ON_TOPIC_SCORE,
    MIN_STEP_SCORE,
    QuotedAnswer,
    choose_answer,
    favouring,
)
from dejahunt.knowledge.guidance.case_playbooks import (
    case_plans,
    fitting_pins,
    is_stage_inferred,
    unrelated_pins,
)
from dejahunt.knowledge.guidance.pins import pins_at
from dejahunt.knowledge.guidance.plan import (
    ActionPlan,
    QuestionFocus,
    first_unfinished,
    plan_for_focus,
    plan_from_excerpt,
)
from dejahunt.knowledge.guidance.priority import PlanCandidates
from dejahunt.knowledge.guidance.profile import (
    CLEAR_SCORE,
    closest_playbooks,
    with_values_unnamed,
    without_names,
)
from dejahunt.knowledge.guidance.questions import (
    asks_for_a_fact,
    asks_for_steps,
    changes_the_subject,
    question_alone,
    term_to_define,
)
from dejahunt.knowledge.guidance.references import ReferenceResolver, ResolvedReferences
from dejahunt.knowledge.guidance.related import RelatedItems, find_related
from dejahunt.knowledge.guidance.spoilers import SpoilerFilter
from dejahunt.knowledge.guidance.topic import (
    case_text,
    is_another_subject,
    own_playbooks,
    playbook_for_finding,
)
from dejahunt.knowledge.playbooks import (
    PlaybookDocument,
    PlaybookPassage,
    ResponsePhase,
    phase_of,
    section_phase,
)
from dejahunt.knowledge.scenarios import Mode, Pins, Stage, StagePosition
from dejahunt.knowledge.search import ExcerptMatch, SearchService

OUTSIDE_PLAYBOOKS_READ = 3
CLEAR_ASIDE = 0.2
SURE_CONFIDENCE = 2.0  # with less, small talk and real reports overlap


@dataclass(frozen=True)
class GuidanceResult:
    """The content of an answer to `guide`. It has a plan, an answer, or neither."""

    named: ResolvedReferences  # what the question refers to, unless it is also pinned
    pinned: ResolvedReferences
    related: RelatedItems
    searched: bool
    held_back: int = 0  # how many pins are hidden because they would give a drill's answer away
    caveats: list[Caveat] = field(default_factory=list)
    plan: ActionPlan | None = None
    is_reminder: bool = False  # no step bears on what was said, so the plan is only where the case stands
    answer: QuotedAnswer | None = None
    unanswered: bool = False  # a fact was asked for, and no passage gives it
    nearest: PlaybookPassage | None = None  # to an unanswered question, if any is near
    on_case: bool = False  # the case's own playbooks fit the request, whether or not they answer it
    left_case: bool = False  # the case has playbooks, and it comes from another
    may_not_fit: bool = False  # only this request led to the playbook, and not beyond doubt
    unrelated_pins: ResolvedReferences = field(default_factory=ResolvedReferences)  # of `pinned`
    to_adopt: PlaybookDocument | None = None  # a finding plainly matches it, and the case lacks it

    @property
    def passage(self) -> PlaybookPassage | None:
        """The section that the answer or the steps come from."""
        if self.answer:
            return self.answer.passage
        if self.plan and isinstance(self.plan.origin, PlaybookPassage):
            return self.plan.origin
        return None


@dataclass(frozen=True)
class GuidanceBuilder:
    """Builds one answer to `guide`. With no question and no alert, it is about the case as it stands."""

    attack: AttackSource
    search: SearchService
    resolver: ReferenceResolver
    viewer: Viewer
    question: str  # empty if it only asks what to do
    alert: str = ""  # the message that the question points at
    focus: QuestionFocus | None = None
    position: StagePosition | None = None
    case: Case | None = None
    spoilers: SpoilerFilter | None = None
    aside_score: float = 0.0  # from 0 to 1: how much the question sounds like no playbook's business

    def build(self) -> GuidanceResult:
        named = self.resolver.resolve_question(self.subject) if self.subject else ResolvedReferences()
        found = self._gather(named)
        own = self._own_playbooks()
        if not named and (defined := self._technique_to_define(found.related)):
            named = ResolvedReferences([defined])
            result = replace(found, named=named)
        elif self.case and self.position and own and self._stays_on_case(found, own):
            result = self._from_case(found, own, self.position, self.case)
        elif self.subject or self._stage_set_by_hand:
            result = self._from_search(found, own)
        else:  # no playbook fitted the case's title well enough to be kept, so none is to be followed
            result = self._from_search(replace(found, related=found.related.doubted()), own)

        related = result.related.leading_with(result.passage) if result.on_case else result.related
        left_case = bool(own and result.passage and not result.on_case and result.passage.document not in own)
        if self.case and self.position:
            unrelated = unrelated_pins(result.pinned, self.position, self.case, own)
            to_adopt = self._playbook_to_adopt(own, result.passage if left_case else None)
            result = replace(result, unrelated_pins=unrelated, to_adopt=to_adopt)
        return replace(
            result,
            named=named.without(result.pinned),
            related=related.at(result.passage).top(shown=[named, result.pinned]),
            caveats=self._caveats(result),
            left_case=left_case,
            may_not_fit=result.may_not_fit or self._is_a_doubtful_match(result),
        )

    def _is_a_doubtful_match(self, result: GuidanceResult) -> bool:
        if not self.subject or not result.passage or result.on_case or result.named:
            return False
        sure = [match.document for match in result.related.playbooks if match.confidence >= SURE_CONFIDENCE]
        sure += [pin.document for pin in result.pinned.passages]
        return result.passage.document not in sure

    def _technique_to_define(self, related: RelatedItems) -> Technique | None:
        """ATT&CK says what LSASS dumping is, where a playbook only says what to do about it."""
        term = term_to_define(self.question)
        if not term or self.spoilers or related.threats:
            return None
        for match in self.search.find_techniques(term, limit=1):
            if match.score >= CLEAR_SCORE and self.search.is_corroborated(term, match.technique):
                return match.technique
        return None

    def _playbook_to_adopt(
        self, own: list[PlaybookDocument], shown: PlaybookPassage | None
    ) -> PlaybookDocument | None:
        """`shown` is where the reply's steps come from, if that is outside the case's playbooks."""
        if not own or not self.question or self._asks_for_a_fact or changes_the_subject(self.question):
            return None
        return (
            shown.document if shown else playbook_for_finding(self.search, self.resolver, self.question, own)
        )

    def _gather(self, named: ResolvedReferences) -> GuidanceResult:
        """The stage's pins and the results of search, as the stage's mode directs."""
        pins = pins_at(self.position, self.resolver.playbooks, self.resolver.catalog)
        mode = self._mode(pins)
        pinned, held_back = ResolvedReferences(), 0
        if mode is Mode.SIMILARITY_FIRST:
            searched = True
            related = self._find_related(named, pins)
            if not related.has_playbook and not related.has_technique:
                pinned, held_back = self._resolve_pins(pins)
        else:
            pinned, held_back = self._resolve_pins(pins)
            searched = mode is Mode.COMBINED or (mode is Mode.EXPLICIT_FIRST and not pinned)
            related = self._find_related(named, pins) if searched else RelatedItems()
        return GuidanceResult(named, pinned, related, searched, held_back)

    def _own_playbooks(self) -> list[PlaybookDocument]:
        if not self.case or not self.position:
            return []
        return own_playbooks(self.search, self.resolver, self.position, self.case)

    def _stays_on_case(self, found: GuidanceResult, own: list[PlaybookDocument]) -> bool:
        if found.named.passages:
            return False
        if not found.searched:
            return True
        pins = pins_at(self.position, self.resolver.playbooks, self.resolver.catalog)
        if self._mode(pins) is Mode.SIMILARITY_FIRST and found.related.has_playbook:
            return False
        if not self.subject:
            return True
        if self._asks_for_a_fact and not (self.alert or changes_the_subject(self.question)):
            return True  # another playbook may still answer it, but only with a close match
        if found.named.techniques:
            return False
        announced = bool(self.alert) or changes_the_subject(self.question)
        return not is_another_subject(self.question, found.related, own, announced=announced)

    def _from_case(
        self, found: GuidanceResult, own: list[PlaybookDocument], position: StagePosition, case: Case
    ) -> GuidanceResult:
        plans = [plan for plan in case_plans(self.resolver, position, case, own) if plan]
        pinned = fitting_pins(self.resolver, position, case, own)
        documents = [passage.document for passage in pinned]
        if found.searched:
            documents = [*own, *documents]
        current = [plan.origin for plan in plans[:1]] + pinned
        matches = favouring(self._find_excerpts(documents), lambda passage: passage in current)
        matches = favouring(matches, lambda passage: passage.document is own[0])
        found = replace(found, on_case=True)

        if self._asks_for_a_fact:
            if answer := choose_answer(self.question, matches, self.aside_score):
                return replace(found, answer=answer)
            others = [match.document for match in found.related.playbooks if not match.weak]
            outside = self._find_excerpts(others[:OUTSIDE_PLAYBOOKS_READ])
            if answer := choose_answer(self.question, outside, self.aside_score, outside=True):
                return replace(found, answer=answer, on_case=False)
            if found.named:
                return self._with_plan(replace(found, on_case=False), has_playbooks=True)
            if found.related.threats:
                return found  # "is this Scattered Spider?" gets what ATT&CK says of it, and no attribution
            return _unanswered(found, matches)

        candidates: list[ActionPlan | None] = []
        if matches and matches[0].score >= MIN_STEP_SCORE and self._is_timely(matches[0].excerpt.passage):
            candidates.append(plan_from_excerpt(matches[0].excerpt.passage, matches[0].excerpt.text))
        if self.focus:
            leading = [plan.origin.document for plan in plans if isinstance(plan.origin, PlaybookPassage)]
            if not position.is_generic:
                leading.insert(0, own[0])  # a stage may pin a playbook that is about only a part of the case
            candidates += [plan_for_focus(document, self.focus) for document in [*leading, *own]]
        if plan := first_unfinished(candidates, self._done):
            return replace(found, plan=plan)
        is_reminder = bool(self.question) and not asks_for_steps(self.question)
        return replace(found, plan=first_unfinished(plans, self._done), is_reminder=is_reminder)

    def _is_timely(self, passage: PlaybookPassage) -> bool:
        """A remark that merely shares words with "reconnect each host" must not start the recovery."""
        is_recovery = passage.section and section_phase(passage.section) is ResponsePhase.RECOVERY
        return not is_recovery or ResponsePhase.RECOVERY in (self._phase, self.focus)

    def _from_search(self, found: GuidanceResult, own: list[PlaybookDocument]) -> GuidanceResult:
        named, related = found.named, found.related
        if not self._asks_for_a_fact or named.passages or named.man_pages:
            return self._with_plan(found, has_playbooks=bool(own))

        documents = closest_playbooks(related.playbooks)
        if not own and self._stage_set_by_hand:
            documents += [passage.document for passage in found.pinned.passages]
        outside = not documents
        if self.case and not (related.has_technique or changes_the_subject(self.question)):
            outside = not (self._stage_set_by_hand and documents)  # "who should know?" fits any playbook
        documents = documents or [match.document for match in related.playbooks[:OUTSIDE_PLAYBOOKS_READ]]
        matches = self._find_excerpts(documents)
        answer = choose_answer(self.question, matches, self.aside_score, outside=outside)
        if answer and (answer.is_sure or not self.alert):  # a doubtful playbook and passage make a poor guess
            return replace(found, answer=answer, may_not_fit=bool(self.case and outside and not own))
        describes_an_attack = (
            related.has_playbook and related.has_technique and self.aside_score < CLEAR_ASIDE
        )
        if named or related.threats or (describes_an_attack and not self.alert):
            return self._with_plan(found, has_playbooks=bool(own))
        return _unanswered(found, matches if related.has_playbook else [])

    def _with_plan(self, found: GuidanceResult, *, has_playbooks: bool) -> GuidanceResult:
        pinned = found.pinned
        if self.position and self.position.is_generic and (has_playbooks or not self._stage_set_by_hand):
            pinned = ResolvedReferences()  # they are for some other kind of incident, or for a guess
        candidates = PlanCandidates(
            catalog=self.resolver.catalog,
            named=found.named,
            pinned=pinned,
            related=found.related,
            focus=self.focus,
            phase=None if has_playbooks else self._phase,  # another incident starts at its own beginning
            from_start=asks_for_steps(self.question) or bool(self.alert and not self.question),
            search_first=bool(self.subject),
        )
        plans: Iterable[ActionPlan | None] = candidates.in_order()
        if self.spoilers:
            plans = (plan for plan in plans if plan and self.spoilers.allows(plan))
        if not self.subject and self.position and not self.position.is_known:
            plans = ()  # it asks what has been seen instead
        return replace(found, plan=first_unfinished(plans, self._done))

    def _caveats(self, result: GuidanceResult) -> list[Caveat]:
        caveats = []
        if result.searched and not self._has_a_fitting_source(result):
            caveats.append(_low_confidence(result))
        caveats += result.named.caveats
        caveats += result.pinned.caveats
        caveats += self.attack.caveats()
        if result.searched:
            caveats += self.search.caveats()
        return list(dict.fromkeys(caveats))

    def _has_a_fitting_source(self, result: GuidanceResult) -> bool:
        if result.answer or result.on_case or result.named or result.related.has_playbook:
            return True
        if self.subject and result.related.threats:
            return True
        pins_are_the_answer = bool(result.pinned or result.held_back) and self._stage_set_by_hand
        return not self.subject and pins_are_the_answer

    def _mode(self, pins: Pins) -> Mode:
        if not self.position or not pins.count:
            return Mode.COMBINED
        return pins.mode or self.position.scenario.mode

    def _resolve_pins(self, pins: Pins) -> tuple[ResolvedReferences, int]:
        """The pinned items to show, and how many more are held back as spoilers."""
        pinned = self.resolver.resolve_pins(pins, discreet=self.viewer.external)
        if not self.spoilers:
            return pinned, 0
        shown = self.spoilers.filter_references(pinned)
        return shown, len(pinned) - len(shown)

    def _find_related(self, named: ResolvedReferences, pins: Pins) -> RelatedItems:
        tactic = self.resolver.catalog.tactic(self._stage.id) if self._stage else None
        related = find_related(
            self.search,
            self.resolver,
            without_names(self.subject or self._case_text),
            named.techniques,
            tactic=tactic.shortname if tactic else None,
            spare=len(named.techniques) + len(pins.mitre_techniques),
        )
        if self.spoilers:
            related = self.spoilers.filter_related(related)
        return related

    def _find_excerpts(self, documents: Sequence[PlaybookDocument]) -> list[ExcerptMatch]:
        if not self.question or not documents:
            return []
        distinct = list({document.id: document for document in documents}.values())
        wordings = dict.fromkeys([self.question, question_alone(self.question)])
        rankings = [
            self.search.find_excerpts(with_values_unnamed(text), self.resolver.playbooks, distinct)
            for text in wordings
        ]
        return max(rankings, key=lambda matches: matches[0].score if matches else 0)

    @property
    def _case_text(self) -> str:
        """What the case and its stage are about, which is searched for when nothing is asked."""
        text = case_text(self.case) if self.case else ""
        stage = self._stage
        if stage and self._stage_set_by_hand and not (text and self._phase):
            return f"{text} {stage.name} {stage.prompt}"
        return text

    @property
    def subject(self) -> str:
        """The question with its alert. It is empty if the request is about the case as it stands."""
        return f"{self.question}\n{self.alert}".strip()

    @property
    def _asks_for_a_fact(self) -> bool:
        # A quotation would answer a drill's question for the price of typing it.
        return not self.spoilers and asks_for_a_fact(self.question)

    @property
    def _done(self) -> Collection[str]:
        return self.case.done_steps if self.case else ()

    @property
    def _stage(self) -> Stage | None:
        return self.position.stage if self.position and self.position.is_known else None

    @property
    def _stage_set_by_hand(self) -> bool:
        """False for a stage that was inferred from the case's title, which is only a guess."""
        return not (self.case and self.position and is_stage_inferred(self.position, self.case))

    @property
    def _phase(self) -> ResponsePhase | None:
        return phase_of(self._stage.name) if self._stage else None


def _unanswered(found: GuidanceResult, matches: list[ExcerptMatch]) -> GuidanceResult:
    score = matches[0].score if matches else 0.0
    return replace(
        found,
        unanswered=True,
        nearest=matches[0].excerpt.passage if score >= MIN_NEAREST_SCORE else None,
        on_case=found.on_case and score >= MIN_ON_TOPIC_SCORE,
    )


def _low_confidence(result: GuidanceResult) -> Caveat:
    if result.unanswered:
        return Caveat("low_confidence", "Low confidence: I found nothing on that in your playbooks.")
    if result.related.has_technique:
        return Caveat("low_confidence", "Low confidence: no playbook matches this well, though ATT&CK may.")
    advice = "Name the alert, the tool or the technique."
    return Caveat("low_confidence", f"Low confidence: nothing I know matches this well. {advice}")
