"""What each conversation was last about, so that "that" can refer to it."""

import time
from collections.abc import Collection
from dataclasses import asdict, dataclass, field

from sqlalchemy import bindparam, delete, insert, select

from dejahunt.knowledge.store.database import Database
from dejahunt.knowledge.store.tables import exchanges

LIFETIME_SECONDS = 12 * 3600
_PREFIX = "topic/"
# Every question runs these, and building one takes longer than running it.
_DELETE = delete(exchanges).where(exchanges.c.conversation.in_(bindparam("keys")))
_INSERT = insert(exchanges)


@dataclass(frozen=True)
class DiscussedTopic:
    """What somebody asked about, in their own words, and the verb that answered."""

    # These are stored as JSON by name.
    verb: str
    text: str
    options: dict[str, str] = field(default_factory=dict)


class TopicStore:
    """The latest topic of each conversation.

    Topics are rows of the table of exchanges, so they expire, and `forget` erases them, along with those.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, conversations: Collection[str], topic: DiscussedTopic) -> None:
        keys = [_PREFIX + conversation for conversation in conversations]
        rows = [{"conversation": key, "at": time.time(), "content": asdict(topic)} for key in keys]
        with self._database.write(durable=False) as connection:
            connection.execute(_DELETE, {"keys": keys})
            connection.execute(_INSERT, rows)

    def latest(self, conversations: Collection[str]) -> DiscussedTopic | None:
        """The newest topic of any of these conversations."""
        query = select(exchanges.c.content).where(
            exchanges.c.conversation.in_([_PREFIX + conversation for conversation in conversations]),
            exchanges.c.at > time.time() - LIFETIME_SECONDS,
        )
        with self._database.read() as connection:
            content = connection.scalar(query.order_by(exchanges.c.at.desc()))
        return DiscussedTopic(**content) if content else None
