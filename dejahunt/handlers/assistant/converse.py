"""A question with no verb, answered by a language model in a bounded loop of tool calls."""

import logging
import time
from dataclasses import replace

from dejahunt.handlers.assistant.answer import reply_of
from dejahunt.handlers.assistant.findings import Findings
from dejahunt.handlers.assistant.prompt import briefing, rules
from dejahunt.handlers.assistant.prose import Prose
from dejahunt.handlers.assistant.red import RedLine
from dejahunt.handlers.assistant.thread import Thread
from dejahunt.handlers.assistant.toolbox import Toolbox
from dejahunt.handlers.call import Call
from dejahunt.handlers.dispatcher import Dispatcher
from dejahunt.handlers.messages import Reply
from dejahunt.knowledge.assistant.kit import Assistant
from dejahunt.knowledge.assistant.model import Message, NoAnswerError
from dejahunt.knowledge.errors import Caveat, UserError

log = logging.getLogger(__name__)

MAX_ROUNDS = 5  # requests to the model, the last of which must answer
MAX_CALLS = 8
_UNSPOKEN = "What is this, and what do we do next?"  # what a bare mention under an alert asks
# Words such as "and then?" match nothing by themselves, which says little about the answer to them.
_NOTHING_NEW = Caveat(
    "low_confidence", "These words found no close match, so the answer may rest on earlier ones alone."
)


def converse(call: Call, dispatcher: Dispatcher) -> Reply:
    assistant = call.knowledge.assistant
    if assistant is None:
        return dispatcher.answer(call.text)
    try:
        return _ask(assistant, replace(call, text=call.text or _UNSPOKEN), dispatcher)
    except NoAnswerError as error:
        reason = str(error)
        log.info("The assistant did not answer: %s", reason)
    except UserError:
        raise
    except Exception:
        reason = "The assistant failed, and the bot's log says why."
        log.exception("The assistant failed")
    ordinary = dispatcher.answer(call.text)
    degraded = Caveat("degraded", f"Answered without the model. {reason}")
    return replace(ordinary, warnings=[degraded, *ordinary.warnings])


def _ask(assistant: Assistant, call: Call, dispatcher: Dispatcher) -> Reply:
    red = RedLine(call, lifted=assistant.model.may_read_red)
    if red.bars_the_question():
        raise NoAnswerError("This is TLP:RED, so it was not sent.")
    dispatcher.show_working()
    findings = Findings()
    toolbox = Toolbox(call, dispatcher, findings, red)
    status, guidance = toolbox.read("status"), toolbox.read("guide", call.text)
    findings.note(status)
    findings.note(guidance)
    findings.opening_doubts = [doubt for doubt in guidance.warnings if doubt.code == "low_confidence"]
    thread = Thread(call, assistant.exchanges)
    earlier = thread.replay(findings, red)
    opening = briefing(call, dispatcher, status, guidance, findings)
    messages = [rules(dispatcher.coaching), *earlier, opening]
    said = _loop(assistant, messages, toolbox)
    if earlier and messages[-1] is opening:  # a follow-up, for which no tool was called
        findings.warnings = [
            _NOTHING_NEW if warning in findings.opening_doubts else warning for warning in findings.warnings
        ]
    prose = Prose(said.text, findings)
    prose.was_cut |= said.cut_short
    if not (prose.lines or findings.hunts or findings.proposals):
        raise NoAnswerError("The model gave no answer that can be shown.")
    thread.remember(prose.for_memory, findings)
    return reply_of(prose, findings, assistant.model.name, external=call.viewer.external)


def _loop(assistant: Assistant, messages: list[Message], toolbox: Toolbox) -> Message:
    client, calls = assistant.client, 0
    deadline = time.monotonic() + assistant.model.seconds
    for number in range(1, MAX_ROUNDS + 1):
        may_call = number < MAX_ROUNDS and calls < MAX_CALLS
        said = client.complete(messages, toolbox.functions, deadline, may_call=may_call)
        if not said.calls:
            return said
        calls += len(said.calls)
        if not may_call or calls > MAX_CALLS:
            break
        messages.append(replace(said, text=""))
        for asked in said.calls:
            client.seconds_until(deadline)
            messages.append(toolbox.run(asked))
    raise NoAnswerError("The model kept calling tools and did not answer.")
