"""The entry point for hunts.

Every terminal command imports this module, so the parser, the concepts and the rules are imported only
when a hunt first needs them.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from dejahunt.knowledge.alerts import read_alert
from dejahunt.knowledge.common import cached_property
from dejahunt.knowledge.hunting.model import ALERT_ORIGIN, PASTED_ORIGIN

if TYPE_CHECKING:
    from collections.abc import Sequence
    from datetime import datetime
    from pathlib import Path

    from dejahunt.knowledge.attack import AttackSource
    from dejahunt.knowledge.cases import Case
    from dejahunt.knowledge.common import Viewer
    from dejahunt.knowledge.history import IncidentHistory
    from dejahunt.knowledge.hunting.catalogue import ConceptSource
    from dejahunt.knowledge.hunting.examples import PlaybookExampleReader
    from dejahunt.knowledge.hunting.intent import HuntIntent
    from dejahunt.knowledge.hunting.model import Hunt, HuntQuerySet, HuntSpec
    from dejahunt.knowledge.hunting.rules import HuntRule
    from dejahunt.knowledge.hunting.rules.store import HuntRuleStore
    from dejahunt.knowledge.playbooks import PlaybookStore
    from dejahunt.knowledge.queries import QueryPlatform, TeamPlatforms, TimeWindow
    from dejahunt.knowledge.scenarios import ScenarioStore
    from dejahunt.knowledge.search import SearchService
    from dejahunt.knowledge.sigma import SigmaSource
    from dejahunt.knowledge.store import Database


@dataclass(frozen=True)
class HuntService:
    """Turns a request, an alert or a case into a HuntSpec, and a spec into checked queries."""

    database: Database
    attack: AttackSource
    sigma: SigmaSource
    library: PlaybookStore
    scenarios: ScenarioStore
    search: SearchService
    memory: IncidentHistory
    concepts_folder: Path  # holds the team's own concepts
    platforms: TeamPlatforms

    @property
    def platform(self) -> QueryPlatform:
        """The default, for a request that names none."""
        return self.platforms.configured(self.platforms.default)

    def spec_from_text(
        self, text: str, viewer: Viewer, now: datetime, *, alert: str = "", case: Case | None = None
    ) -> HuntSpec:
        """The alert above the request, or else its case, says which cloud products to search as well."""
        from dejahunt.knowledge.hunting.spec import ProductEvidence, spec_from_text

        catalogue = self.concepts.catalogue(viewer)
        evidence = ProductEvidence()
        if alert.strip():
            evidence = ProductEvidence.of(alert, self.memory.indicators_in(alert), catalogue)
        if case and not evidence.products:
            words = "\n".join([case.name, case.alert, *case.notes])
            evidence = ProductEvidence.of(words, case.indicators, catalogue)
        return spec_from_text(text, catalogue, self.search, now, evidence)

    def intent_from_text(self, text: str, viewer: Viewer, now: datetime) -> HuntIntent:
        from dejahunt.knowledge.hunting.spec import intent_from_text

        return intent_from_text(text, self.concepts.catalogue(viewer), self.search, now)

    def spec_from_alert(self, typed: HuntSpec, alert: str, *, is_pasted: bool = False) -> HuntSpec:
        """Fill in a request that names nothing to find from the alert that it replies to, or that it is."""
        from dejahunt.knowledge.hunting.spec import spec_from_alert

        indicators = [each for each in read_alert(alert).indicators if not self.memory.may_link(each.value)]
        origin = PASTED_ORIGIN if is_pasted else ALERT_ORIGIN
        return spec_from_alert(typed, alert, indicators, self.search, origin)

    def spec_from_case(self, typed: HuntSpec, case: Case, viewer: Viewer) -> HuntSpec:
        """Fill in a request that names nothing to find from the case in which it was made."""
        from dejahunt.knowledge.hunting.spec import spec_from_case

        playbooks = self.library.visible_to(viewer)
        return spec_from_case(typed, case, self.scenarios, playbooks, self.search, viewer)

    def build(
        self, spec: HuntSpec, window: TimeWindow, platforms: Sequence[QueryPlatform], viewer: Viewer
    ) -> Hunt:
        from dejahunt.knowledge.hunting.builder import HuntBuilder
        from dejahunt.knowledge.hunting.playbooks import PlaybookQueryFinder
        from dejahunt.knowledge.hunting.spec import other_products

        playbooks = PlaybookQueryFinder(self.library.visible_to(viewer), self.search, self._examples)
        configured = [self.platforms.configured(platform) for platform in platforms]
        hunt = HuntBuilder(spec, window, configured).build(playbooks, self.rules, viewer)
        hunt.other_products = other_products(spec, self.concepts.catalogue(viewer))
        return hunt

    def build_rule(self, rule: HuntRule, window: TimeWindow) -> HuntQuerySet:
        """One Sigma rule's query for the default platform, with no scope or exclusions."""
        from dejahunt.knowledge.hunting.builder import build_rule_queries
        from dejahunt.knowledge.hunting.scope import ScopeFilter

        return build_rule_queries(rule, window, [self.platform], ScopeFilter())

    @cached_property
    def concepts(self) -> ConceptSource:
        from dejahunt.knowledge.hunting.catalogue import ConceptSource

        return ConceptSource(self.concepts_folder, self.attack)

    @cached_property
    def rules(self) -> HuntRuleStore:
        from dejahunt.knowledge.hunting.rules.store import HuntRuleStore

        return HuntRuleStore(self.database, self.sigma, self.attack, self.platform)

    @cached_property
    def _examples(self) -> PlaybookExampleReader:
        from dejahunt.knowledge.hunting.examples import PlaybookExampleReader

        return PlaybookExampleReader()
