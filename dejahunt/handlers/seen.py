"""`seen`: have we met this before, and how did it end?"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from dejahunt.handlers.blocks import Aside, Block, Heading, Paragraph, bullets
from dejahunt.handlers.call import Call
from dejahunt.handlers.incidents import TOP, cites, match_item
from dejahunt.handlers.items import PUBLIC_ONLY
from dejahunt.handlers.messages import Button, Reply
from dejahunt.handlers.subject import subject_of
from dejahunt.knowledge.errors import Caveat, UserError
from dejahunt.knowledge.indicators.defang import defang_indicator
from dejahunt.knowledge.indicators.model import Indicator
from dejahunt.knowledge.memory.model import SAMPLES, case_record
from dejahunt.knowledge.memory.question import Question
from dejahunt.knowledge.memory.ranking import Match
from dejahunt.knowledge.memory.recall import Recollection
from dejahunt.knowledge.memory.records import Tally
from dejahunt.knowledge.text import counted, listed

LISTED = 10
_FILLER = re.compile(r"\b(before|already|previously|in the past|anywhere|ever|anything like|also)\b", re.I)


def seen(call: Call) -> Reply:
    subject, case = subject_of(call, _FILLER.sub(" ", call.text)), call.case
    question = call.knowledge.memory.question(subject, None if subject else case)
    if not question.keys:
        example = "`seen 203.0.113.47` or `seen inbox rule hiding invoices`"
        raise UserError("usage", f"Tell me what to look for, as in {example}, or ask under an alert.")
    found = call.knowledge.memory.recall(question, call.viewer, besides=case.id if case else None)
    top = found.matches[:TOP]
    all_weak = all(match.weak for match in top)

    blocks: list[Block] = (
        [Heading("Sample incidents" if found.from_samples else "Past incidents")] if top else []
    )
    blocks += [match_item(call, match) for match in top]
    misses = list(_misses(call, question, found, asked_by_name=bool(subject)))
    blocks = [*misses, *blocks] if all_weak else [*blocks, *misses]
    blocks += [Aside(_searched(found.searched)), *([PUBLIC_ONLY] if call.viewer.external else [])]
    buttons = [
        Button(f"Show {match.record.id}", f"show {match.record.id}") for match in top if not match.weak
    ]
    witnesses = [match.record for match in found.matches if match in top or match.indicators]
    data = {"matches": [_match_data(match) for match in top]}
    return Reply(blocks, _warnings(call, question, found), buttons, data=data, cites=cites(call, witnesses))


def _misses(call: Call, question: Question, found: Recollection, *, asked_by_name: bool) -> Iterator[Block]:
    """Account for every indicator that the top three do not show. Samples are not the team's history."""
    real = [] if found.from_samples else found.matches
    shown = {indicator for match in real[:TOP] for indicator in match.indicators}
    lower = {indicator for match in real[TOP:] for indicator in match.indicators}
    unseen = [item for item in question.indicators if item not in shown | lower]
    if lower:
        yield bullets(*(_record_of(indicator, real) for indicator in sorted(lower)[:LISTED]))
    if unseen:
        yield Paragraph(
            f"No match for {listed([*map(defang_indicator, unseen)], LISTED)} in any past case or incident."
        )
    elif not found.matches:
        yield Paragraph("No match in any past case or incident.")
    own = case_record(call.case) if call.case and asked_by_name else None
    if own and (here := [item for item in question.indicators if item in own.indicators]):
        yield Paragraph(
            f"This case, {own.id} ({own.title}), has {listed([*map(defang_indicator, here)], LISTED)}."
        )


def _record_of(indicator: Indicator, matches: list[Match]) -> str:
    """How everything that had this indicator ended, since the top three may not be typical."""
    holders = [match for match in matches if indicator in match.indicators]
    verdicts = Counter(
        match.record.verdict.label if match.record.verdict else "no verdict" for match in holders
    )
    ending = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common())
    total = holders[0].indicators[indicator]
    where = (
        f"the {len(holders)} nearest of {total} or more" if total > len(holders) else f"all {len(holders)}"
    )
    rest = listed([match.record.id for match in holders if match not in matches[:TOP]], TOP)
    return f"{defang_indicator(indicator)} is also in {rest}. Of {where}: {ending}."


def _searched(tally: Tally) -> str:
    if not tally.total:
        return "Searched the samples only: there is no past case or incident to search from here."
    since = f", back to {tally.since.day} {tally.since:%b %Y}" if tally.since else ""
    counts = {"case": tally.cases, "imported incident": tally.incidents}
    kinds = [counted(count, noun) for noun, count in counts.items() if count]
    return f"Searched {' and '.join(kinds)}{since}. Logs were not searched."


def _warnings(call: Call, question: Question, found: Recollection) -> list[Caveat]:
    warnings = [SAMPLES] if found.from_samples and found.matches else []
    if found.matches and all(match.weak for match in found.matches):
        warnings.append(
            Caveat("low_confidence", "Low confidence: nothing is much like this. These are the nearest.")
        )
    return [*warnings, *(call.knowledge.search.caveats() if question.words else ())]


def _match_data(match: Match) -> dict[str, Any]:
    record = match.record
    return {
        "id": record.id,
        "title": record.title,
        "verdict": record.verdict,
        "origin": record.origin,
        "shared": [*(indicator.value for indicator in match.indicators), *match.techniques],
        "weak": match.weak,
    }
