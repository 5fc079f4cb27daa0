"""Past cases and incidents as the items of a reply."""

from collections.abc import Iterable, Iterator

from dejahunt.handlers.blocks import Channel, How, Item, Line, Source
from dejahunt.handlers.call import Call
from dejahunt.knowledge.indicators.defang import defang_indicator
from dejahunt.knowledge.memory.model import CASE, SAMPLE, Record
from dejahunt.knowledge.memory.ranking import COMMON, Match
from dejahunt.knowledge.memory.recall import HOLDERS
from dejahunt.knowledge.text import clip, listed

TOP = 3
TITLE_CHARACTERS = 120
LESSON_CHARACTERS = 300
SHARED_SHOWN = 4
_KINDS = {
    CASE: "case",
    SAMPLE: "sample incident",
    "defender": "Defender incident",
    "jira": "Jira issue",
    "sentinel": "Sentinel incident",
    "splunk": "Splunk notable",
    "thehive": "TheHive case",
}


def match_item(call: Call, match: Match, *, briefly: bool = False) -> Item:
    record = match.record
    lesson = f"Lesson: {clip(record.lesson, LESSON_CHARACTERS)}" if record.lesson and not briefly else ""
    facts = (f"{outcome(record)} · {' · '.join(_reasons(match))}", *_whereabouts(call, record))
    return record_item(call, record, How.RELATED, facts, lesson, weak=match.weak)


def record_item(call: Call, record: Record, how: How, *body: Line, weak: bool = False) -> Item:
    title = f"{'[Sample] ' if record.origin == SAMPLE else ''}{clip(record.title, TITLE_CHARACTERS)}"
    attribution = f"Source: {_KINDS.get(record.origin, 'imported incident')} {record.id}"
    url = record.url if call.knowledge.memory.may_link(record.url) else ""
    return Item(title, Source("incident", record.id, how, attribution), tuple(filter(None, body)), weak, url)


def outcome(record: Record) -> str:
    date = f"{record.created.day} {record.created:%b %Y}" if record.created else "undated"
    undecided = f"{record.status.lower()} (no verdict)" if record.status else "no verdict"
    status = "still open" if record.origin == CASE else undecided
    return f"{date} · {record.verdict.label if record.verdict else status}"


def cites(call: Call, records: Iterable[Record]) -> dict[str, str]:
    elsewhere = (record for record in records if record.channel != call.viewer.channel)
    return {record.channel: record.platform for record in elsewhere if record.channel and record.platform}


def _reasons(match: Match) -> Iterator[str]:
    shared = [
        defang_indicator(indicator) + _how_common(count) for indicator, count in match.indicators.items()
    ]
    shared += [name + " (inferred)" * match.record.inferred for name in match.techniques]
    if shared:
        yield f"shares {listed(shared, SHARED_SHOWN)}"
    if match.similar_text or not shared:
        yield "similar text" if match.similar_text else "loosely similar text"
    if match.likely_techniques and not shared:
        yield f"probably also {match.likely_techniques[0]}{' (inferred)' * match.record.inferred}"


def _how_common(count: int) -> str:
    return f" (common: in {count}{'+' * (count >= HOLDERS - 1)} incidents)" if count >= COMMON else ""


def _whereabouts(call: Call, record: Record) -> tuple[str | Channel, ...]:
    if record.origin == CASE and record.channel:
        return " · in ", Channel(record.channel)
    return (f" · {record.url}",) if record.url and not call.knowledge.memory.may_link(record.url) else ()
