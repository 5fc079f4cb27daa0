"""What the assistant remembers of a thread."""

import re

from dejahunt.handlers.assistant.findings import Findings
from dejahunt.handlers.assistant.plain import within
from dejahunt.handlers.assistant.red import RedLine
from dejahunt.handlers.assistant.references import references, supplied_by_person
from dejahunt.handlers.call import Call
from dejahunt.knowledge.assistant.exchanges import Exchange, Exchanges
from dejahunt.knowledge.assistant.model import Message
from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.memory.model import SAMPLE, SAMPLES
from dejahunt.knowledge.text import digest

QUESTION_CHARACTERS = 1_000
ANSWER_CHARACTERS = 2_000
REPLAYED_CHARACTERS = 6_000


class Thread:
    def __init__(self, call: Call, exchanges: Exchanges) -> None:
        """Each audience has a memory of its own, and so does each drill."""
        self._call = call
        self._exchanges = exchanges
        request = call.request
        readers = (call.viewer.external, request.audience.private is not False, call.private_reader)
        thread = request.answer_thread or request.place.thread
        self._name = digest(request.place.channel, repr((thread, readers, call.run and call.run.id)))

    def replay(self, findings: Findings, red: RedLine) -> list[Message]:
        """The latest exchanges that may still be repeated here."""
        messages: list[Message] = []
        room = REPLAYED_CHARACTERS
        exchanges = self._exchanges.of(self._name, since=red.last_marked())
        marked = self._marked_in_sentinel({name for exchange in exchanges for name in exchange.records})
        for exchange in reversed(exchanges):
            if marked.intersection(exchange.records) or not self._may_repeat(exchange, red):
                continue
            room -= len(exchange.question) + len(exchange.answer)
            if room < 0:
                break
            messages[:0] = [Message("user", exchange.question), Message("assistant", exchange.answer)]
            findings.supplied.update(exchange.references)
            findings.records.update(exchange.records)
            findings.cites |= exchange.cites
            if any(name.startswith(f"{SAMPLE}-") for name in exchange.records):
                findings.warn(SAMPLES)
        return messages

    def remember(self, answer: str, findings: Findings) -> None:
        question, answer = within(self._call.text, QUESTION_CHARACTERS), within(answer, ANSWER_CHARACTERS)
        verified = {reference.key for reference in references(answer)} & findings.supplied
        known = sorted(verified | supplied_by_person(question))
        exchange = Exchange(question, answer, known, sorted(findings.records), findings.cites)
        self._exchanges.add(self._name, exchange)

    def _may_repeat(self, exchange: Exchange, red: RedLine) -> bool:
        """Since then a case may have been marked red or forgotten, or its channel made private."""
        return (
            self._call.viewer.unconfirmed.isdisjoint(exchange.cites)
            and not red.bars_text(exchange.question)
            and not any(self._is_hidden(name) or red.bars(name) for name in exchange.records)
        )

    def _marked_in_sentinel(self, names: set[str]) -> set[str]:
        """Of a live incident that no sync has stored, only the workspace can say whether it is red now."""
        sentinel, records = self._call.knowledge.sentinel, self._call.knowledge.memory.records
        if not (sentinel.has_feed or sentinel.has_logs):
            return set()
        live = {
            int(found[1]): name
            for name in names
            if (found := re.fullmatch(rf"{sentinel.origin}-([0-9]{{1,10}})", name))
            and not ((copy := records.stored(name)) and copy.version)
        }
        try:
            return {live[number] for number in sentinel.red_among(live)} if live else set()
        except UserError:
            return set(live.values())

    def _is_hidden(self, record_id: str) -> bool:
        """What is not among the records, such as a sample, is none the more secret for that."""
        records = self._call.knowledge.memory.records
        if record := records.stored(record_id):
            return not self._call.viewer.may_see(record.reach, record.channel)
        return records.is_forgotten(record_id)
