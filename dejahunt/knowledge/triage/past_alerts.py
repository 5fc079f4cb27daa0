"""Finds the past alerts of a rule, and chooses those that are worth reading in full.

Reading one takes a few milliseconds, and a noisy rule has hundreds. So they are counted and sorted by their
titles and index keys alone.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from dejahunt.knowledge.cases import Verdict
from dejahunt.knowledge.common import Viewer
from dejahunt.knowledge.history import HistoryRecord, RecordStore, rule_title
from dejahunt.knowledge.search import terms
from dejahunt.knowledge.triage.values import MAX_RECORD_CHARACTERS, AlertValues, values_of_record

MAX_PAST_ALERTS = 200
MAX_TRUE_POSITIVES = 20
NEWEST_COMPARED = 30
OLDER_COMPARED = 15
MAX_COMPARED_CHARACTERS = 100_000  # reading them takes about two seconds
RARE_COUNT = 8  # fewer closures of a cause show too little of how it varies


def find_past_alerts(
    alert: AlertValues, records: RecordStore, viewer: Viewer
) -> tuple[list[HistoryRecord], bool]:
    """The rule's newest alerts, with its true positives however old, and whether that is all of them."""
    keys = set(terms(" ".join(alert.rule)))
    found = records.having(keys, viewer, limit=MAX_PAST_ALERTS)
    is_complete = len(found) < MAX_PAST_ALERTS
    if not is_complete:
        found += records.having(keys, viewer, verdict=Verdict.TRUE_POSITIVE, limit=MAX_TRUE_POSITIVES)
    unique = {record.id: record for record in found}

    past = []
    is_its_rule: dict[str, bool] = {}  # by title, as judged by the newest record with that title
    for record in unique.values():
        if not keys.issubset(terms(record.alert_title or record.title)):
            continue
        title = rule_title(record)
        if title not in is_its_rule:
            is_its_rule[title] = alert.has_rule_of(values_of_record(record))
        if is_its_rule[title]:
            past.append(record)
    return past, is_complete


def sample_to_compare(alert: AlertValues, closures: Sequence[HistoryRecord]) -> list[HistoryRecord]:
    """The newest closures, and older ones that have what those seldom have, as a monthly job's would."""
    newest, older = closures[:NEWEST_COMPARED], closures[NEWEST_COMPARED:]
    words = set(terms(" ".join(value.text for value in alert.values)))
    counts = Counter(word for record in newest for word in words & record.index_keys)
    rare = {word for word in words if counts[word] < RARE_COUNT}
    older = sorted(older, key=lambda record: -len(rare & record.index_keys))

    sample = [*newest, *older[:OLDER_COMPARED]]
    sizes = accumulate(
        min(len(record.alert or record.description), MAX_RECORD_CHARACTERS) for record in sample
    )
    sample = [record for record, size in zip(sample, sizes, strict=True) if size <= MAX_COMPARED_CHARACTERS]
    return [record for record in sample if alert.has_rule_of(values_of_record(record))]


def likeness(alert: AlertValues, record: HistoryRecord) -> int:
    return len(alert.terms & record.index_keys)


def most_alike(alert: AlertValues, records: list[HistoryRecord]) -> list[HistoryRecord]:
    return sorted(records, key=lambda record: -likeness(alert, record))
