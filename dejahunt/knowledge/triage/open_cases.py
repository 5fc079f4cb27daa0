"""Finds the open cases that an alert may be a part of."""

from collections.abc import Collection
from dataclasses import dataclass

from dejahunt.knowledge.alerts import Alert
from dejahunt.knowledge.cases import AssetState, Case, CaseStore
from dejahunt.knowledge.common import Viewer
from dejahunt.knowledge.history import RecordStore, indicator_keys
from dejahunt.knowledge.indicators import Indicator
from dejahunt.knowledge.triage.true_positives import MAX_INDICATORS, attacker_indicators
from dejahunt.knowledge.triage.values import values_of_alert

MAX_CASES = 10


@dataclass(frozen=True)
class OpenCaseLink:
    """A value of an alert that an open case has marked, or holds as evidence."""

    indicator: Indicator
    case: Case
    state: AssetState | None  # None for evidence that has not been marked


def find_open_cases(
    alert: Alert,
    records: RecordStore,
    cases: CaseStore,
    viewer: Viewer,
    *,
    known: Collection[Indicator],
    own_id: str | None,
) -> list[OpenCaseLink]:
    """The links, the marked values first. A host, a user or a known value counts only if it is marked."""
    indicators = alert.indicators[:MAX_INDICATORS]
    found = records.open_cases_with(indicator_keys(indicators), viewer)
    case_ids = [record.id for record in found if record.id != own_id][-MAX_CASES:]
    if not case_ids:
        return []
    telling = [value for value in attacker_indicators(values_of_alert(alert)) if value not in known]
    links = []
    for case in filter(None, (cases.find(case_id, viewer) for case_id in case_ids)):
        states = {asset.indicator.value.casefold(): asset.state for asset in case.assets}
        evidence = [value for value in telling if value in case.indicators]
        for indicator in {value.value: value for value in (*indicators, *evidence)}.values():
            state = states.get(indicator.value.casefold())
            if state is not AssetState.CLEAN and (state or indicator in evidence):
                links.append(OpenCaseLink(indicator, case, state))
    return sorted(links, key=lambda link: link.state is None)
