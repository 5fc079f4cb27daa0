"""Blending pinned, named and related items according to the stage's mode."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from dejahunt.knowledge.attack.ids import without_technique_ids
from dejahunt.knowledge.base import KnowledgeBase
from dejahunt.knowledge.documents.steps import Phase, phase_of
from dejahunt.knowledge.errors import Caveat
from dejahunt.knowledge.guidance.focus import Focus
from dejahunt.knowledge.guidance.pins import pins_at
from dejahunt.knowledge.guidance.plan import Plan, first_open
from dejahunt.knowledge.guidance.priority import Priority
from dejahunt.knowledge.guidance.references import Lookup, References
from dejahunt.knowledge.guidance.related import Related, covering_first, find_related
from dejahunt.knowledge.guidance.spoilers import Spoilers
from dejahunt.knowledge.lazy import cached_property
from dejahunt.knowledge.scenarios.library import Position
from dejahunt.knowledge.scenarios.model import DEFAULT_SCENARIO, Mode, Pins
from dejahunt.knowledge.text import clip
from dejahunt.knowledge.visibility import Viewer


@dataclass(frozen=True)
class Guidance:
    named: References
    pinned: References
    related: Related
    plan: Plan | None
    caveats: list[Caveat]
    searched: bool
    held_back: int  # pins that would give a drill's answer away


@dataclass(frozen=True)
class Blend:
    """One answer in the making. With no question, the case's title and its stage stand in for one."""

    knowledge: KnowledgeBase
    viewer: Viewer
    question: str
    focus: Focus | None = None
    position: Position | None = None
    title: str = ""
    done: Collection[str] = ()  # the IDs of steps that are not to be proposed again
    spoilers: Spoilers | None = None

    def guidance(self) -> Guidance:
        named = self._named.without(self._pinned)
        related = self._related.top(self._shown)
        caveats = [*self._doubt(), *self._named.caveats, *self._pinned.caveats]
        caveats += self.knowledge.attack.caveats()
        if self._searches:
            caveats += self.knowledge.search.caveats()
        leads = bool(self.question) or self._title_leads
        items = (self._named, self._pinned, self._related)
        priority = Priority(self._lookup.catalog, *items, self.focus, self._phase, search_leads=leads)
        plans = (one for one in priority.plans() if one and (not self.spoilers or self.spoilers.allows(one)))
        plan = first_open(plans, self.done)
        held_back = len(self._all_pinned) - len(self._pinned)
        return Guidance(
            named, self._pinned, related, plan, [*dict.fromkeys(caveats)], self._searches, held_back
        )

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup.of(self.knowledge, self.viewer)

    @cached_property
    def _pins(self) -> Pins:
        return pins_at(self.position, self._lookup.shelf, self._lookup.catalog)

    @cached_property
    def _mode(self) -> Mode:
        if not self.position or not self._pins.count:
            return Mode.COMBINED
        return self._pins.mode or self.position.scenario.mode

    @cached_property
    def _named(self) -> References:
        return self._lookup.named(self.question) if self.question else References()

    @cached_property
    def _pinned(self) -> References:
        return self.spoilers.references(self._all_pinned) if self.spoilers else self._all_pinned

    @cached_property
    def _all_pinned(self) -> References:
        if self._mode is Mode.SIMILARITY_FIRST and (
            self._related.has_playbook or self._related.has_technique
        ):
            return References()
        return self._lookup.pinned(self._pins, discreet=self.viewer.external)

    @property
    def _shown(self) -> References:
        both = (self._named, self._pinned)
        return References(
            [technique for group in both for technique in group.techniques],
            [passage for group in both for passage in group.passages],
        )

    @property
    def _searches(self) -> bool:
        return not (self._mode is Mode.EXPLICIT_ONLY or (self._mode is Mode.EXPLICIT_FIRST and self._pinned))

    @cached_property
    def _related(self) -> Related:
        if not self._searches or not self._query.strip():
            return Related()
        catalog, shelf = self._lookup.catalog, self._lookup.shelf
        tactic = catalog.tactic(self.position.stage.id) if self.position and self.position.stage else None
        spare = len(self._named.techniques) + len(self._pins.mitre_techniques)
        related = find_related(
            self.knowledge.search,
            shelf,
            self._query,
            tactic=tactic.shortname if tactic else None,
            spare=spare,
        )
        if self._named.techniques:
            related = covering_first(related, self._named.techniques[0], shelf, catalog)
        return self.spoilers.related(related) if self.spoilers else related

    @cached_property
    def _query(self) -> str:
        if self.question:
            meanings = [f"{item.name}. {clip(item.description, 200)}" for item in self._named.techniques[:3]]
            return " ".join([without_technique_ids(self.question), *meanings])
        stage = self.position.stage if self.position and not self._title_leads else None
        return " ".join([self.title, stage.name, stage.prompt]) if stage else self.title

    @property
    def _title_leads(self) -> bool:
        """The title says more than a stage that nobody chose, or than the default scenario's containment,
        which has to serve every kind of incident."""
        if not self.title or not self.position:
            return False
        generic = self.position.scenario.id == DEFAULT_SCENARIO and self.position.built_in and self._phase
        return bool(self.focus or generic or not self.position.chosen)

    @property
    def _phase(self) -> Phase | None:
        return phase_of(self.position.stage.name) if self.position and self.position.stage else None

    def _doubt(self) -> Iterator[Caveat]:
        if not self._searches or self._named or self._related.has_playbook:
            return
        if not self.question and self._all_pinned:
            return  # the pins are the answer, and nothing else was asked
        if self._related.has_technique:
            yield Caveat(
                "low_confidence", "Low confidence: no playbook matches this well, though ATT&CK may."
            )
        else:
            advice = "Name the alert, the tool or the technique."
            yield Caveat("low_confidence", f"Low confidence: nothing I know matches this well. {advice}")
