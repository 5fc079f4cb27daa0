"""Compares an alert with the harmless closures of the cause that it most resembles.

The comparison fails closed. The alert is lined up with each closure, value for value. Each of its values
must be explained by those that stood in its place, and nothing that the closures all had may be left over.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from dejahunt.knowledge.alerts import FieldMeaning
from dejahunt.knowledge.common import cached_property, slug
from dejahunt.knowledge.search import terms
from dejahunt.knowledge.triage.alignment import AlertAlignment
from dejahunt.knowledge.triage.causes import count_forms, narrow_to_cause, without_sparse
from dejahunt.knowledge.triage.forms import ValueKind
from dejahunt.knowledge.triage.values import PLACE_KINDS, AlertPassage, AlertValue, AlertValues, quote
from dejahunt.knowledge.triage.variation import (
    CONSTANT_SHARE,
    MIN_AS_RARE,
    MIN_CLOSURES,
    constant_forms,
    is_explained,
    is_too_short_to_tell,
    usual_texts,
)

MIN_TELLING_WORDS = 4
MAX_VALUES_REPLACED = 4  # a longer run is a remark of its own, and lines up with the closures by chance


@dataclass(frozen=True)
class AlertDifference:
    """A value in which an alert departs from the harmless ones."""

    value: str  # empty if the alert only lacks something
    label: str = ""
    usual: tuple[str, ...] = ()  # what the harmless ones had there


class HarmlessPattern:
    """The harmless cause that an alert most resembles, and how the alert compares with it."""

    def __init__(self, alert: AlertValues, harmless: Sequence[AlertValues]) -> None:
        detailed = without_sparse(harmless)
        support = count_forms(detailed)
        self.closures = narrow_to_cause(alert, detailed)
        self._alert = alert
        self._alignments = {
            closure: AlertAlignment(alert, closure, support, len(detailed)) for closure in detailed
        }
        self._columns = {value: self._column(value, self.closures) for value in alert.values}

    @property
    def fits(self) -> bool:
        return len(self.closures) >= MIN_CLOSURES and not self.differences and self._has_evidence

    @cached_property
    def differences(self) -> list[AlertDifference]:
        """One for each field or run of neighbouring values. What replaced a usual value comes first."""
        unexplained = {value for value in self._alert.values if not self._is_accounted_for(value)}
        grouped = groupby(self._alert.values, lambda value: (value.passage, value in unexplained))
        runs = [list(run) for (_, departs), run in grouped if departs]
        runs.sort(key=lambda run: all(value.is_identity or not self._columns[value] for value in run))
        runs.sort(key=lambda run: all(value.is_connecting for value in run))
        differences = [AlertDifference(quote(run), run[0].passage.label, self._usual(run)) for run in runs]
        shown = " ".join(text for difference in differences for text in difference.usual)
        differences += [item for item in self._lacking() if item.usual[0] not in shown]
        return list(dict.fromkeys(differences))

    @cached_property
    def in_common(self) -> list[str]:
        """What the alert shares with the cause, the most telling first. Never a host or a user."""
        kinds = list(ValueKind)
        shared = []
        for value in sorted(self._alert.values, key=lambda value: kinds.index(value.kind)):
            if value.is_identity or value.is_prose or value.is_connecting or value.passage.is_about_the_alert:
                continue
            if value.kind is ValueKind.ADDRESS:
                shared += [form for form in reversed(value.chain[1:]) if self._is_usual(value, form)][:1]
                continue
            forms = value.chain[-3:] if value.kind in PLACE_KINDS else [value.exact]
            if len(value.exact) > 1 and any(self._is_usual(value, form) for form in forms):
                shared.append(quote([value]))
        return list(dict.fromkeys(shared))

    @cached_property
    def not_compared(self) -> list[str]:
        """The labels of the alert's hosts and users that the closures did not record."""
        unrecorded = [value for value in self._alert.values if not self._columns[value]]
        labels = (value.passage.label for value in unrecorded if not value.passage.is_about_the_alert)
        return list(dict.fromkeys(filter(None, labels)))

    @property
    def _has_evidence(self) -> bool:
        """Whether the alert shares more with the cause than hosts, users and the words of its title."""
        prose = [value for value in self._alert.values if value.passage.is_sentence and not value.is_identity]
        words = [
            value.exact for value in prose if value.text.isalpha() and self._is_usual(value, value.exact)
        ]
        telling_words = set(terms(" ".join(words))) - set(terms(" ".join(self._alert.rule)))
        return bool(self.in_common) or len(telling_words) >= MIN_TELLING_WORDS

    def _column(self, value: AlertValue, closures: Sequence[AlertValues]) -> list[AlertValue]:
        """What stood in the value's place in each closure. Nothing, if that place is mostly empty."""
        found = (self._alignments[closure].counterparts.get(value) for closure in closures)
        column = [past for past in found if past]
        recording = [closure for closure in closures if value.passage.label and value.slot in closure.slots]
        if len(column) < max(MIN_CLOSURES, MIN_AS_RARE * len(recording or closures)):
            return []
        return column

    def _is_usual(self, value: AlertValue, form: str) -> bool:
        column = self._columns[value]
        return sum(form in past.chain for past in column) >= max(MIN_CLOSURES, len(column) / 4)

    def _usual(self, run: list[AlertValue]) -> tuple[str, ...]:
        """What the closures had instead. A plain word is set only against another: "denied", "allowed"."""
        is_a_remark = run[0].passage.is_sentence and len(run) > MAX_VALUES_REPLACED
        for value in run[:1] if is_a_remark else run:
            is_alike = len(run) == 1 and value.is_connecting
            column = [past for past in self._columns[value] if is_alike or not past.is_connecting]
            if texts := usual_texts(column):
                return texts
        return ()

    def _is_accounted_for(self, value: AlertValue) -> bool:
        column = self._columns[value]
        if not column and _tells_nothing(value):
            return True
        if is_explained(value, column):
            return True
        # A cause with few closures shows little variation, so the rule's others may vouch for a name.
        may_borrow = value.is_identity or value.kind in (ValueKind.WORD, ValueKind.NUMBER)
        if not may_borrow or not constant_forms(column) <= set(value.forms):
            return False
        return is_too_short_to_tell(column) and is_explained(
            value, self._column(value, list(self._alignments))
        )

    def _lacking(self) -> Iterator[AlertDifference]:
        """The values that most of the closures had, and for which the alert has nothing."""
        labels = set(slug(" ".join(value.passage.label for value in self._alert.values)).split("-"))
        examples: dict[str, AlertValue] = {}
        counts: Counter[str] = Counter()
        for closure in self.closures:
            left_over = {
                past.chain[1] if past.kind is ValueKind.ADDRESS else past.exact: past
                for past in self._alignments[closure].lacking
                if past.exact not in labels  # a closure may have those in a layout that was not read
            }
            counts.update(left_over.keys())
            examples |= left_over
        by_passage: dict[AlertPassage, list[AlertValue]] = {}
        for form, count in counts.items():
            if count >= CONSTANT_SHARE * len(self.closures):
                by_passage.setdefault(examples[form].passage, []).append(examples[form])
        for passage, values in by_passage.items():
            run = sorted(values, key=lambda value: value.start)
            yield AlertDifference("", passage.label, (quote(run),))


def _tells_nothing(value: AlertValue) -> bool:
    """Whether an alert may have it though the closures do not: an ID, or an ordinary host or user."""
    if value.passage.is_about_the_alert:
        return True
    is_named = value.passage.meaning in (FieldMeaning.HOST, FieldMeaning.USER) or value.kind is ValueKind.HOST
    return is_named and value.is_identity and not value.is_privileged
