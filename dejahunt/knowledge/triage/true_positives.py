"""Finds the true positives with which an alert shares a telling indicator."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from dejahunt.knowledge.cases import Verdict
from dejahunt.knowledge.common import Viewer
from dejahunt.knowledge.history import HistoryRecord, RecordStore, indicator_key
from dejahunt.knowledge.indicators import Indicator, IndicatorType
from dejahunt.knowledge.triage.forms import is_private_address
from dejahunt.knowledge.triage.values import AlertValues, values_of_record
from dejahunt.knowledge.triage.variation import MIN_CLOSURES

HARMLESS = (Verdict.FALSE_POSITIVE, Verdict.BENIGN)
MAX_INDICATORS = 200
RECORDS_PER_INDICATOR = 20
_HASHES = (IndicatorType.MD5, IndicatorType.SHA1, IndicatorType.SHA256)
_WRITABLE_FOLDER = re.compile(
    r"[\\/](?:users|temp|tmp|programdata|perflogs|tasks|wwwroot|www|home|shm|\$recycle\.bin)[\\/]",
    re.IGNORECASE,
)
# Anybody can put a file on these, so only a whole URL there tells anything.
_SHARED_HOSTING = re.compile(
    r"(?:[\w-]+\.)?(?:google|googleapis|microsoft|microsoftonline|live|office|github|githubusercontent|gitlab"
    r"|dropbox|box|amazonaws|discord|discordapp|pastebin|slack|telegram)\.(?:com|org)|bit\.ly|t\.co|1drv\.ms"
)


@dataclass(frozen=True)
class TruePositiveLink:
    """An indicator that an alert shares with a true positive."""

    indicator: Indicator
    record: HistoryRecord
    is_contested: bool  # many harmless closures have it too, and it may have been a bystander


def find_true_positives(
    alert: AlertValues, records: RecordStore, viewer: Viewer, known: Collection[Indicator], own_id: str | None
) -> list[TruePositiveLink]:
    """The links, the uncontested first. `known` are the indicators that the team has a fact about."""
    links = []
    for indicator in list(dict.fromkeys(attacker_indicators(alert)))[:MAX_INDICATORS]:
        keys = [indicator_key(indicator)]
        attacks = records.having(keys, viewer, verdict=Verdict.TRUE_POSITIVE, limit=RECORDS_PER_INDICATOR)
        attacks = [record for record in attacks if record.id != own_id]
        if not attacks:
            continue
        harmless = [
            record
            for verdict in HARMLESS
            for record in records.having(keys, viewer, verdict=verdict, limit=RECORDS_PER_INDICATOR)
        ]
        if link := _link(indicator, attacks, harmless, is_known=indicator in known):
            links.append(link)
    return sorted(links, key=lambda link: link.is_contested)


def _link(
    indicator: Indicator, attacks: list[HistoryRecord], harmless: list[HistoryRecord], *, is_known: bool
) -> TruePositiveLink | None:
    """None if the indicator is part of the scenery, as the team's proxy or PowerShell's hash is."""
    blamed = [record for record in attacks if indicator.value.casefold() in _refanged_lesson(record)]
    if len(harmless) < MIN_CLOSURES:
        return TruePositiveLink(indicator, (blamed or attacks)[0], is_contested=is_known and not blamed)
    if blamed:
        return TruePositiveLink(indicator, blamed[0], is_contested=False)
    harmless_rules = {values_of_record(record).rule for record in harmless}
    # A true positive of the same rule is compared with the harmless pattern instead, value by value.
    attacks = [record for record in attacks if values_of_record(record).rule not in harmless_rules]
    for record in attacks:
        others = set(attacker_indicators(values_of_record(record))) - {indicator}
        if not is_known and all(indicator in other.components for other in others):
            return TruePositiveLink(indicator, record, is_contested=False)
    if not attacks or is_known or len(harmless_rules) > 1:
        return None
    return TruePositiveLink(indicator, attacks[0], is_contested=True)


def _refanged_lesson(record: HistoryRecord) -> str:
    return record.lesson.casefold().replace("[.]", ".")


def attacker_indicators(alert: AlertValues) -> Iterator[Indicator]:
    """The indicators that could be an attacker's. Hosts, users and private addresses are its victims."""
    senders = {value.exact for value in alert.values if re.search(r"\b(?:from|sender)\b", value.slot)}
    for indicator in alert.indicators:
        if indicator.kind is IndicatorType.EMAIL and indicator.value in senders:
            yield indicator
        elif indicator.kind is IndicatorType.URL:
            yield indicator
            yield from filter(_is_telling, indicator.components)
        elif _is_telling(indicator):
            yield indicator


def _is_telling(indicator: Indicator) -> bool:
    match indicator.kind:
        case IndicatorType.IPV4 | IndicatorType.IPV6:
            return not is_private_address(indicator.value)
        case IndicatorType.DOMAIN:
            return not _SHARED_HOSTING.fullmatch(indicator.value)
        case IndicatorType.PATH:
            return bool(_WRITABLE_FOLDER.search(indicator.value))
        case _:
            return indicator.kind in (*_HASHES, IndicatorType.CLOUD_KEY)
