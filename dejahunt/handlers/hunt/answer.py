"""A hunt as a reply: the main query first, then why, then the best rules. The rest is in a file."""

from collections import Counter
from collections.abc import Iterator, Sequence

from dejahunt.handlers.blocks import Aside, Block, Heading, How, Paragraph, Title, bullets
from dejahunt.handlers.hunt.attachment import attachment
from dejahunt.handlers.hunt.options import unverified
from dejahunt.handlers.hunt.pieces import fits, query_blocks, rule_item
from dejahunt.handlers.items import PUBLIC_ONLY, passage_item, technique_item
from dejahunt.handlers.messages import Failure, Reply
from dejahunt.knowledge.errors import Caveat
from dejahunt.knowledge.hunting.assembly import Group, Hunt, Lead
from dejahunt.knowledge.hunting.brief import Brief
from dejahunt.knowledge.hunting.emitters.dialect import in_words
from dejahunt.knowledge.hunting.plan import Window
from dejahunt.knowledge.hunting.platforms import Platform
from dejahunt.knowledge.hunting.queries import Query
from dejahunt.knowledge.hunting.traces import by_sort, named
from dejahunt.knowledge.text import counted, slug

RULES_SHOWN = 3
TECHNIQUES_SHOWN = 3
RULE_CHARACTERS = 600  # a rule with a longer query is named, and its query is in the file
PLATFORMS_CHARACTERS = 2_000  # when the main query takes more on all platforms, only the first is shown


class Answer:
    def __init__(self, brief: Brief, hunt: Hunt, window: Window, platforms: Sequence[Platform]) -> None:
        self._brief = brief
        self._hunt = hunt
        self._window = window
        self._platforms = platforms
        self._usable = [lead for lead in hunt.leads if lead.usable]
        self._main = next((lead for lead in self._usable if lead.groups), None)
        self._shown: list[Query] = []

    def reply(self, *, external: bool) -> Reply:
        queries = [query for lead in self._usable for query in lead.usable]
        if not queries:
            return self._impossible()
        blocks = [*self._opening(), *self._reasons(), *self._examples(), *self._techniques(), *self._rules()]
        files = []
        if hidden := len(queries) - len(self._shown):
            files.append(attachment(self._hunt.leads, self._understood(), self._brief.topics.tactic))
            count = f"{hidden:,} more {'query is' if hidden == 1 else 'queries are'}"
            blocks.append(Aside(f"{count} in `{files[0].name}`."))
        warnings = [*self._shortfalls(), *unverified(query.platform for query in queries)]
        data = [{"platform": query.platform, "title": query.title, "query": query.text} for query in queries]
        return Reply([*blocks, *[PUBLIC_ONLY] * external], warnings, data={"queries": data}, files=files)

    def _opening(self) -> Iterator[Block]:
        first = self._main or self._usable[0]
        names = [technique.name for technique in self._brief.topics.techniques.values() if not self._main]
        title = self._brief.topics.tactic or next(iter(names), first.title)
        several = len(self._platforms) > 1
        yield Title(title if several else f"{title} · {self._platforms[0].display_name}")
        queries = self._main.usable if self._main else []
        shown = (
            queries if sum(len(each.text or "") for each in queries) <= PLATFORMS_CHARACTERS else queries[:1]
        )
        for query in shown:
            parts = [query.title] * (query.title != title) + [query.platform.display_name] * several
            yield from [Heading(" · ".join(parts))] if parts else ()
            yield from self._query(query)
        yield from [Aside("The other platforms' queries are in the file.")] if shown != queries else ()
        yield Paragraph(self._understood())

    def _understood(self) -> str:
        intent = self._brief.intent
        parts = [f"Covers {in_words(self._window)}"]
        for word, values in (
            ("only", intent.scope),
            ("only with", self._hunt.required),
            ("except", intent.excluded),
        ):
            parts += [f"{word} {named(alike)}" for alike in by_sort(values).values()]
        if involved := [] if intent.scope else by_sort(self._brief.involved).values():
            parts.append(f"on every host and for every user, not just {' and '.join(map(named, involved))}")
        return f"{', '.join(parts)}."

    def _reasons(self) -> Iterator[Block]:
        groups = self._main.groups if self._main else ()
        if len(groups) == 1 and _is_all_in_its_title(groups[0]):
            groups = ()
        yield from [Heading("It finds any of")] if groups else ()
        for group in groups:
            yield bullets(*(clue.name for clue in group.clues))
            if group.passage:
                yield passage_item(group.passage, How.RELATED)
            else:
                yield Aside(f"From {group.origin}. {group.concept.advice if group.concept else ''}".rstrip())

        others = [lead.title for lead in self._usable if lead.groups and lead is not self._main]
        yield from [Paragraph(f"In queries of their own: {'; '.join(others)}.")] if others else ()

    def _examples(self) -> Iterator[Block]:
        examples = [(lead.example, lead.queries[0]) for lead in self._usable if lead.example]
        for example, query in examples[:1]:
            where = ", in the file" if self._main else ""
            yield Heading(f"A playbook's own query for {example.platform.display_name}{where}")
            yield passage_item(example.passage, How.RELATED)
            yield from () if self._main else self._query(query)

    def _techniques(self) -> Iterator[Block]:
        topics = self._brief.topics
        how = (
            How.RELATED if topics.guessed else How.PINNED if self._brief.origin == "this case" else How.NAMED
        )
        if topics.techniques:
            yield Heading("Taken to mean" if topics.guessed else "Techniques")
        yield from (technique_item(each, how) for each in list(topics.techniques.values())[:TECHNIQUES_SHOWN])

    def _rules(self) -> Iterator[Block]:
        """With several platforms the rules' queries are all in the file, or the reply would run to pages."""
        leads = [lead for lead in self._usable if lead.rule]
        best = [lead for lead in leads if fits(lead.usable[0])][:RULES_SHOWN] or leads[:RULES_SHOWN]
        if leads:
            yield Heading(
                f"Sigma rules: the best {len(best)} of {len(leads)}" if leads != best else "Sigma rules"
            )
        for lead in best:
            yield from [rule_item(lead.rule, How.RELATED)] if lead.rule else ()
            query = lead.usable[0]
            if not self._platforms[1:] and (not self._shown or len(query.text or "") <= RULE_CHARACTERS):
                yield from self._query(query, with_time=not self._shown)
        if leads and self._hunt.required:
            yield Aside("Hosts, users and exclusions narrow the rules too. The other values do not.")

    def _query(self, query: Query, *, with_time: bool = True) -> Iterator[Block]:
        self._shown += [query] * fits(query)
        return query_blocks(query, with_time=with_time)

    def _shortfalls(self) -> Iterator[Caveat]:
        for lead in self._hunt.leads:
            for query in lead.queries:
                if not query.text and not lead.rule:
                    yield Caveat("not_expressed", _why_not(lead, query))
                for error in query.errors[:1]:
                    yield Caveat("failed_check", f"'{query.title}' fails my own check: {error}")
        rules = (query for lead in self._hunt.leads if lead.rule for query in lead.queries)
        if lost := Counter(query.platform.display_name for query in rules if not query.text):
            (name, count), *others = lost.items()
            more = "".join(f", {number} for {platform}" for platform, number in others)
            yield Caveat(
                "not_expressed", f"{counted(count, 'Sigma rule')} cannot be written for {name}{more}."
            )

    def _impossible(self) -> Reply:
        lead = self._hunt.leads[0]
        message = " ".join(_why_not(lead, query) for query in lead.queries[:1])
        return Reply(data={"queries": []}, error=Failure("not_expressed", f"{message} Try another platform."))


def _is_all_in_its_title(group: Group) -> bool:
    """As for one address that was typed, where a list of what is sought would only repeat it."""
    is_typed = not (group.concept or group.passage)
    return is_typed and [slug(clue.name) for clue in group.clues] == [slug(group.title)]


def _why_not(lead: Lead, query: Query) -> str:
    return " ".join([f"No query for '{lead.title}' on {query.platform.display_name}.", *query.notes])
