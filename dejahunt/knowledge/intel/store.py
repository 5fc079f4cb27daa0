"""Stores the team's known facts."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, delete, insert, select

from dejahunt.knowledge.common import Viewer, Visibility
from dejahunt.knowledge.indicators import Indicator
from dejahunt.knowledge.intel.model import KnownFact, covering_values
from dejahunt.knowledge.store import Database
from dejahunt.knowledge.store.tables import known_facts

MAX_LOOKUPS = 100  # indicators at once; an IPv6 address alone lies in 120 ranges
_TEAM_SCOPE = ""


class KnownFactStore:
    """The table of known facts. A value has at most one for the team, and one in each restricted channel."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._json = TypeAdapter(KnownFact)

    def put(self, fact: KnownFact) -> None:
        """Record the fact, in place of any other about its value for the same readers."""
        with self._database.write() as connection:
            self.remove(fact)
            row = {
                "value": fact.value.casefold(),
                "scope": _scope(fact),
                "channel": fact.channel,
                "content": self._json.dump_python(fact, mode="json"),
            }
            connection.execute(insert(known_facts), row)

    def remove(self, fact: KnownFact) -> None:
        same = (known_facts.c.value == fact.value.casefold()) & (known_facts.c.scope == _scope(fact))
        with self._database.write() as connection:
            connection.execute(delete(known_facts).where(same))

    def visible_to(self, viewer: Viewer) -> list[KnownFact]:
        """Every fact that the viewer may see, expired or not."""
        return self._visible(known_facts.c.scope.in_([_TEAM_SCOPE, viewer.channel]), viewer)

    def of_value(self, value: str, viewer: Viewer) -> list[KnownFact]:
        """The facts about exactly this value, expired or not."""
        return self._visible(known_facts.c.value == value.casefold(), viewer)

    def about(self, indicators: Sequence[Indicator], viewer: Viewer) -> dict[Indicator, KnownFact]:
        """The most specific fact in force for each indicator that has one."""
        if not indicators:
            return {}
        covering = {
            indicator: [value.casefold() for value in covering_values(indicator)]
            for indicator in indicators[:MAX_LOOKUPS]
        }
        wanted = {value for values in covering.values() for value in values}
        facts = self._visible(known_facts.c.value.in_(wanted), viewer)
        in_force = {fact.value.casefold(): fact for fact in facts if not fact.has_expired}
        found = {}
        for indicator, values in covering.items():
            if nearest := next((value for value in values if value in in_force), None):
                found[indicator] = in_force[nearest]
        return found

    def mark_channel_private(self, channel: str) -> None:
        """Keep to the channel what was recorded there while it was public."""
        still_public = (known_facts.c.channel == channel) & (known_facts.c.scope == _TEAM_SCOPE)
        if not self._load(still_public):
            return
        with self._database.write():
            for fact in self._load(still_public):
                self.remove(fact)
                self.put(replace(fact, reach=Visibility.CHANNEL))

    def _visible(self, condition: ColumnElement[bool], viewer: Viewer) -> list[KnownFact]:
        return [fact for fact in self._load(condition) if viewer.may_see_history(fact.reach, fact.channel)]

    def _load(self, condition: ColumnElement[bool]) -> list[KnownFact]:
        """In order of value, with a channel's own fact after the team's."""
        query = select(known_facts.c.content).where(condition)
        with self._database.read() as connection:
            contents = connection.scalars(query.order_by(known_facts.c.value, known_facts.c.scope)).all()
        return [self._json.validate_python(content) for content in contents]


def _scope(fact: KnownFact) -> str:
    if fact.reach is Visibility.CHANNEL and fact.channel:
        return fact.channel
    return _TEAM_SCOPE
