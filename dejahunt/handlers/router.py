"""From a Request to the one handler that answers it."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pkgutil import resolve_name
from typing import Any

from dejahunt.handlers.blocks import Block, Paragraph
from dejahunt.handlers.call import Call
from dejahunt.handlers.case.guard import check_guard
from dejahunt.handlers.case.summary import case_data
from dejahunt.handlers.dispatcher import Dispatcher
from dejahunt.handlers.grammar import Command, NotACommandError, parse, tidy
from dejahunt.handlers.messages import EXERCISE, Failure, Reply, Request
from dejahunt.handlers.questions import as_question, with_hint
from dejahunt.handlers.verbs import IN_A_DRILL, TIMER, VERBS
from dejahunt.knowledge.base import KnowledgeBase
from dejahunt.knowledge.cases.model import TERMINAL, Place
from dejahunt.knowledge.drills.model import Run
from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.store.receipts import Receipts

log = logging.getLogger(__name__)

MAX_CHARACTERS = 200_000  # five times Slack's longest message
TOO_LARGE = f"That is over {MAX_CHARACTERS:,} characters. Send the part that matters."
_INTERNAL = Failure(
    "internal",
    "That failed, and nothing changed. If it happens again, run `dejahunt doctor` and read the log.",
)
Commit = Callable[[Reply], None]


class Router:
    def __init__(self, knowledge: KnowledgeBase, before_search: Callable[[], None] = lambda: None) -> None:
        """`before_search` lets a terminal finish its indexes first, and only for a verb that needs them."""
        self._knowledge = knowledge
        self._before_search = before_search
        self._receipts = Receipts(knowledge.database)

    def handle(
        self,
        request: Request,
        commit: Commit = lambda reply: None,
        show_working: Callable[[], None] = lambda: None,
    ) -> Reply:
        """`commit` is called inside the transaction of a change, so that both are kept or neither is."""
        verb, run = "", None
        overdue: list[Block] = []
        try:
            run = self._knowledge.drills.open_in(request.place.channel)
            if run and _is_overdue(run, request):
                run, overdue = self._catch_up(run)
            call = Call(self._knowledge, request := _admitted(request), run)
            if request.audience.private:
                self._knowledge.cases.restrict(request.place.channel)
            reply = None
            if command := Command(TIMER, "") if request.scheduled else parse(request.text, VERBS):
                verb = command.verb.name
                with suppress(NotACommandError):
                    reply = (
                        self._change(call, command, commit) if command.changes else self._read(call, command)
                    )
            if reply is None:
                question = as_question(tidy(request.text))
                verb = question.verb.name
                reply = self._answer(call, question, show_working)
            return replace(reply, blocks=[*overdue, *reply.blocks])
        except UserError as error:
            failure = Failure(error.code, error.message)
        except Exception:
            log.exception("`%s` failed", verb)
            failure = _INTERNAL
        return Reply(overdue, [*request.caveats], error=failure, verb=verb, banner=EXERCISE if run else "")

    def _catch_up(self, run: Run) -> tuple[Run | None, list[Block]]:
        timer = Request("", run.instructor, Place(run.channel), scheduled=True)
        blocks = [block for post in self.handle(timer).posts for block in post.reply.blocks]
        return self._knowledge.drills.open_in(run.channel), blocks

    def _answer(self, call: Call, question: Command, show_working: Callable[[], None]) -> Reply:
        text = tidy(call.request.text)
        if not (self._knowledge.assistant and (text or call.request.parent)):
            return with_hint(self._read(call, question), text)
        from dejahunt.handlers.assistant.converse import converse

        coaching = call.run.stage.instruction if call.run else None
        dispatcher = Dispatcher(partial(self._read, call), show_working, coaching)
        reply = converse(replace(call, text=text), dispatcher)
        return with_hint(
            replace(reply, verb=reply.verb or "guide", banner=EXERCISE if call.run else ""), text
        )

    def _read(self, call: Call, command: Command) -> Reply:
        if command.verb.searches:
            self._before_search()
        return _run(_given(call, command), command)

    def _change(self, call: Call, command: Command, commit: Commit) -> Reply:
        verb, request, call = command.verb, call.request, _given(call, command)
        if request.outsider and not verb.for_anyone and not call.run:
            raise UserError(
                "not_allowed", "Only the security team can change a case. Ask one of its analysts."
            )
        self._knowledge.attack.catalog()  # loading it is slow, and must not happen under the write lock
        prepared = _handler(verb.prepare)(call) if verb.prepare and not call.run else None
        with self._knowledge.database.write():
            # The drill and the case may both have changed before the lock was taken.
            call = replace(call, prepared=prepared, run=self._knowledge.drills.open_in(request.place.channel))
            if request.id and not self._receipts.claim(f"{request.place.channel}/{request.id}"):
                done = Paragraph("I have done this already, so nothing changed.")
                reply = _signed(Reply([done], data=case_data(call, call.case)), call, command)
            else:
                reply = _run(call, command)
            commit(reply := replace(reply, committed=True))
        return reply


def _is_overdue(run: Run, request: Request) -> bool:
    """A terminal has no timers, so its drill's evidence comes with the first reply after it is due."""
    in_a_terminal = request.platform == run.setup.platform == TERMINAL and not request.scheduled
    return in_a_terminal and bool(run.due(time.time()))


def _given(call: Call, command: Command) -> Call:
    return replace(call, text=command.text, options=command.options, unseen=command.unseen)


def _run(call: Call, command: Command) -> Reply:
    verb = command.verb
    if call.run and verb.name not in IN_A_DRILL:
        if len(call.text.split()) > 2 and not command.changes:
            raise NotACommandError  # "incident response for ransomware"
        advice = "For a real incident, use another channel."
        raise UserError("in_drill", f"`{verb.name}` does not work while a drill is running here. {advice}")
    if not call.request.scheduled:
        check_guard(call)
    reply: Reply = _handler((call.run and IN_A_DRILL[verb.name]) or verb.handler)(call)
    return _signed(reply, call, command)


def _signed(reply: Reply, call: Call, command: Command) -> Reply:
    warnings = [*reply.warnings, *(() if reply.is_blank else call.request.caveats)]
    banner = EXERCISE if call.run else reply.banner
    return replace(reply, verb=command.verb.name, warnings=warnings, banner=banner)


def _handler(name: str) -> Callable[[Call], Any]:
    handler: Callable[[Call], Any] = resolve_name(f"{__package__}.{name}")
    return handler


def _admitted(request: Request) -> Request:
    if max(len(request.text), len(request.parent)) > MAX_CHARACTERS:
        raise UserError("too_large", TOO_LARGE)
    return request.masked()
