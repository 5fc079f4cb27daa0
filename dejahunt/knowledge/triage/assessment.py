"""Weighs an alert against the past alerts of its rule and the team's true positives."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from dejahunt.knowledge.alerts import Alert
from dejahunt.knowledge.cases import Verdict
from dejahunt.knowledge.common import Viewer
from dejahunt.knowledge.history import HistoryRecord, RecordStore
from dejahunt.knowledge.indicators import Indicator
from dejahunt.knowledge.search import terms
from dejahunt.knowledge.triage.past_alerts import (
    MAX_TRUE_POSITIVES,
    find_past_alerts,
    likeness,
    most_alike,
    sample_to_compare,
)
from dejahunt.knowledge.triage.pattern import AlertDifference, HarmlessPattern
from dejahunt.knowledge.triage.true_positives import HARMLESS, TruePositiveLink, find_true_positives
from dejahunt.knowledge.triage.values import (
    MAX_VALUES,
    AlertValues,
    values_of_alert,
    values_of_record,
)
from dejahunt.knowledge.triage.variation import MIN_CLOSURES

MAX_DIFFERENCES = 4
OFTEN_REAL_SHARE = 1 / 3
# The words of closing comments that give no cause, such as "Same as before."
_FILLER_TERMS = frozenset(
    terms(
        "above action activity alert benign closed closing confirmed dup duplicate earlier expected false"
        " fine fp harmless issue known last needed noise normal ok per positive previous resolved see ticket"
        " time usual"
    )
)


class Assessment(StrEnum):
    """How history bears on an alert."""

    ROUTINE = "routine"  # closed as harmless before, and this one has what those had in common
    DIFFERS = "differs"  # harmless before, but this one departs from those
    MALICIOUS = "malicious"  # it shares a telling indicator with a true positive
    MIXED = "mixed"  # history says both, or too little
    NEW = "new"


@dataclass(frozen=True)
class AlertHistory:
    """An alert's assessment, and the grounds for it."""

    assessment: Assessment
    past: list[HistoryRecord]  # the alerts of its rule, the newest first
    is_complete: bool  # the rule has no older alerts than these
    links: list[TruePositiveLink]
    true_positive: HistoryRecord | None = None  # the one to show: a linked one, or the rule's closest
    closest_harmless: HistoryRecord | None = None
    same_cause: int = 0  # how many harmless closures the alert was compared with
    in_common: list[str] = field(default_factory=list)
    differences: list[AlertDifference] = field(default_factory=list)
    not_compared: list[str] = field(default_factory=list)
    true_positive_fits: bool = False  # nothing tells it from the harmless ones

    @property
    def verdicts(self) -> Counter[Verdict | None]:
        return Counter(record.verdict for record in self.past)

    @property
    def harmless_count(self) -> int:
        return sum(record.verdict in HARMLESS for record in self.past)

    @property
    def closest(self) -> HistoryRecord | None:
        """The one past record to read first. A harmless closure leads only for a routine alert."""
        if self.assessment is Assessment.ROUTINE:
            return self.closest_harmless
        return self.true_positive or self.closest_harmless or next(iter(self.past), None)

    def despite(self, suspects: Sequence[Indicator]) -> "AlertHistory":
        """An alert with a suspect value is never routine, however like the harmless ones it is."""
        if not suspects or self.assessment is not Assessment.ROUTINE:
            return self
        differences = [AlertDifference(indicator.value) for indicator in dict.fromkeys(suspects)]
        return replace(self, assessment=Assessment.DIFFERS, differences=differences)


def assess_alert(
    alert: Alert,
    records: RecordStore,
    viewer: Viewer,
    *,
    known: Collection[Indicator] = (),
    own_id: str | None = None,
) -> AlertHistory:
    """`known` are the indicators with a known fact. `own_id` is the alert's open case, which is left out."""
    values = values_of_alert(alert)
    past, is_complete = find_past_alerts(values, records, viewer)
    past = [record for record in past if record.id != own_id]
    links = find_true_positives(values, records, viewer, known, own_id)
    attacks = most_alike(values, [record for record in past if record.verdict is Verdict.TRUE_POSITIVE])
    harmless = [record for record in past if record.verdict in HARMLESS]
    history = AlertHistory(
        Assessment.MIXED if past or links else Assessment.NEW,
        past,
        is_complete,
        links,
        true_positive=links[0].record if links else next(iter(attacks), None),
        closest_harmless=_best_explained(values, harmless),
    )
    if len(harmless) >= MIN_CLOSURES:
        history = _compare(history, values, harmless, attacks)
    if links and not links[0].is_contested:
        return replace(history, assessment=Assessment.MALICIOUS)
    return history


def _compare(
    history: AlertHistory, alert: AlertValues, harmless: list[HistoryRecord], attacks: list[HistoryRecord]
) -> AlertHistory:
    closures = {values_of_record(record): record for record in sample_to_compare(alert, harmless)}
    pattern = HarmlessPattern(alert, list(closures))
    cause = [closures[closure] for closure in pattern.closures]
    history = replace(
        history,
        closest_harmless=_best_explained(alert, cause),
        same_cause=len(cause),
        in_common=pattern.in_common,
        differences=pattern.differences[:MAX_DIFFERENCES],
        not_compared=pattern.not_compared,
    )
    if pattern.differences:
        return replace(history, assessment=Assessment.DIFFERS)
    if not pattern.fits or history.links or len(alert.values) > MAX_VALUES:
        return history
    for attack in attacks[:MAX_TRUE_POSITIVES]:
        if HarmlessPattern(values_of_record(attack), pattern.closures).fits:
            return replace(history, true_positive=attack, true_positive_fits=True)
    if len(attacks) >= OFTEN_REAL_SHARE * (len(attacks) + len(harmless)):
        return history
    return replace(history, assessment=Assessment.ROUTINE)


def _best_explained(alert: AlertValues, closures: list[HistoryRecord]) -> HistoryRecord | None:
    """The closure most like the alert, among those whose lesson gives a cause if any does."""
    explained = [record for record in closures if gives_a_cause(record.lesson)]
    lessons = Counter(record.lesson for record in explained)
    return max(
        explained or closures,
        key=lambda record: (likeness(alert, record), lessons[record.lesson]),
        default=None,
    )


def gives_a_cause(lesson: str) -> bool:
    """Whether a lesson says why an alert was harmless, as "Known, closing." does not."""
    return any(term.isalpha() and term not in _FILLER_TERMS for term in terms(lesson))
