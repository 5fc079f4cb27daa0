"""What the assistant works with."""

import time
from typing import TYPE_CHECKING

from dejahunt.knowledge.assistant.exchanges import Exchanges
from dejahunt.knowledge.assistant.model import ChatModel, Function, Message
from dejahunt.knowledge.lazy import cached_property
from dejahunt.knowledge.store.database import Database

if TYPE_CHECKING:
    from dejahunt.knowledge.assistant.client import ChatClient


class Assistant:
    def __init__(self, database: Database, model: ChatModel) -> None:
        self.model = model
        self.exchanges = Exchanges(database)

    @cached_property
    def client(self) -> "ChatClient":
        from dejahunt.knowledge.assistant.client import ChatClient  # `openai` takes a second to import

        return ChatClient(self.model)

    def check(self) -> None:
        """Raises NoAnswerError unless the model accepts a request with a tool."""
        tool = Function("ping", "Does nothing.", {"type": "object", "properties": {}})
        client, messages = self.client, [Message("user", "Reply with the one word OK.")]
        client.complete(messages, [tool], time.monotonic() + self.model.seconds, may_call=True)
