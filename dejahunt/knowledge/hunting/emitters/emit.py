"""A plan, as the text of one platform's query."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from dejahunt.knowledge.hunting.emitters.cbc import Cbc
from dejahunt.knowledge.hunting.emitters.dialect import Dialect, Part, in_words
from dejahunt.knowledge.hunting.emitters.expression import FALSE
from dejahunt.knowledge.hunting.emitters.kql import Kql
from dejahunt.knowledge.hunting.emitters.patterns import visible
from dejahunt.knowledge.hunting.emitters.s1 import S1
from dejahunt.knowledge.hunting.emitters.schema import schema_of
from dejahunt.knowledge.hunting.emitters.translation import Loss, Translation
from dejahunt.knowledge.hunting.emitters.xql import Xql
from dejahunt.knowledge.hunting.plan import Last, Plan, Window
from dejahunt.knowledge.hunting.platforms import Platform
from dejahunt.knowledge.text import clip

_DIALECTS: dict[Platform, type[Dialect]] = {
    Platform.SENTINEL: Kql,
    Platform.DEFENDER: Kql,
    Platform.CBC: Cbc,
    Platform.XQL: Xql,
    Platform.S1: S1,
}


@dataclass(frozen=True)
class Emitted:
    query: str | None  # None when nothing can be expressed, and the notes say why
    notes: tuple[str, ...] = ()  # sentences: what was left out or approximated, and what that changes
    console_time: str | None = None  # a sentence, where the window is not part of the query
    losses: tuple[Loss, ...] = ()  # the comparisons that the notes say were left out


def emit(plan: Plan, platform: Platform, *, strict: bool = False) -> Emitted:
    """No requirement is ever relaxed: what cannot be checked is not searched for, and the notes say so.

    An exclusion that cannot be expressed is left out, unless `strict`, which gives no query instead.
    """
    dialect = _DIALECTS[platform](schema_of(platform))
    name = platform.display_name
    parts, losses, notes = [], [], []
    for branch in plan.branches:
        if (source := dialect.schema.events.get(branch.event)) is None:
            notes.append(f"dejahunt knows of no {branch.event.label} events in {name}, so none are searched.")
            continue
        translation = Translation(branch, source, dialect)
        losses += translation.losses
        if translation.condition != FALSE:
            parts.append(Part(source, translation.condition))

    if not parts or (strict and any(loss.widens for loss in losses)):
        notes += [f"{name} {loss.reason}." for loss in losses]
        return Emitted(None, _once(notes or ["There is nothing to search for."]), None, tuple(losses))

    query = dialect.query(parts, plan.window)
    notes += [*_explained(name, losses), *plan.notes, *(part.source.note for part in parts), *dialect.notes]
    if (days := dialect.schema.retention_days) and _reach(plan.window) > timedelta(days=days):
        notes.append(f"{name} keeps {days} days of events, so older ones are not searched.")
    setting = None if dialect.time_in_query else f"Set the console's time range to {in_words(plan.window)}."
    return Emitted(query, _once(notes), setting, tuple(losses))


def _explained(name: str, losses: Sequence[Loss]) -> Iterator[str]:
    grouped: dict[tuple[str, bool], list[str]] = {}
    for loss in losses:
        grouped.setdefault((loss.reason, loss.widens), []).extend(loss.match.values)
    for (reason, widens), values in grouped.items():
        what = _sample(list(dict.fromkeys(values)))
        if widens:
            yield f"{name} {reason}, so the query does not exclude {what} there and may find more."
        else:
            yield f"{name} {reason}, so the query leaves out what needs {what} there and may find less."


def _sample(values: list[str]) -> str:
    if not values:
        return "a value"
    first = clip(visible(values[0]).replace("`", "'"), 70)
    return f"`{first}`" + (f" (and {len(values) - 1} more)" if values[1:] else "")


def _reach(window: Window) -> timedelta:
    return window.span if isinstance(window, Last) else datetime.now(UTC) - window.start


def _once(notes: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, notes)))
