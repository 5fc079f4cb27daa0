"""A case's entries as a list, in the order in which they happened."""

from collections.abc import Iterator

from dejahunt.handlers.blocks import (
    Block,
    Heading,
    Listing,
    Person,
)
from dejahunt.handlers.call import Call
from dejahunt.knowledge.cases.model import Case, Entry
from dejahunt.knowledge.cases.narration import narrate
from dejahunt.knowledge.text import clip


def timeline(
    call: Call, case: Case, heading: str, entries: list[Entry], limit: int | None
) -> Iterator[Block]:
    rows = []
    for entry in sorted(entries, key=lambda entry: entry.happened_at):
        deed = narrate(entry, case, call.viewer, call.knowledge.names.of)
        line = (Person(entry.author), f" {clip(deed, limit) if limit else deed}")
        rows.append((f"{entry.happened_at:%Y-%m-%d %H:%M}", line))
    if rows:
        yield from (Heading(heading), Listing(tuple(rows)))
