"""Queries and Sigma rules as the parts of a reply."""

from collections.abc import Iterator

from dejahunt.handlers.blocks import Aside, Block, Code, How, Item, Paragraph, Source
from dejahunt.knowledge.hunting.queries import Query
from dejahunt.knowledge.hunting.rules.model import SIGMAHQ, HuntRule

# Slack splits a longer block of code, and half a query runs and finds the wrong thing.
CODE_CHARACTERS = 2_900
_ESCAPED = "&<>@`/"  # a renderer may spend up to five characters on each


def fits(query: Query) -> bool:
    text = query.text or ""
    return len(text) + 4 * sum(map(text.count, _ESCAPED)) <= CODE_CHARACTERS


def language_of(query: Query) -> str:
    return "kql" if query.platform.speaks_kql else query.platform


def query_blocks(query: Query, *, with_time: bool = True) -> Iterator[Block]:
    if query.text and fits(query):
        yield Code(query.text, language_of(query))
    else:
        yield Paragraph("This query is too long for a message, so it is whole in the file.")
    if said := [*filter(None, [query.console_time if with_time else None]), *query.notes]:
        yield Aside(" ".join(said))


def rule_item(rule: HuntRule, how: How) -> Item:
    """The rules' licence asks for the author and a link. A team's rule may link anywhere, so it gets none."""
    url = rule.link if rule.link and rule.link.startswith(SIGMAHQ) else ""
    return Item(rule.title, Source("rule", rule.id, how, credit(rule)), url=url)


def credit(rule: HuntRule) -> str:
    return f"Source: Sigma rule `{rule.file}`" + (f" by {rule.author}" if rule.author else "")
