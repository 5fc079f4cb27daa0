"""`owner` and `handoff`."""

import re
from dataclasses import replace

from dejahunt.handlers.blocks import Block, Person
from dejahunt.handlers.call import Call
from dejahunt.handlers.case.card import card
from dejahunt.handlers.case.change import announce, record, unchanged
from dejahunt.handlers.case.summary import case_data
from dejahunt.handlers.case.timeline import timeline
from dejahunt.handlers.messages import Reply
from dejahunt.knowledge.cases.model import Action, Case
from dejahunt.knowledge.errors import UserError

NOTES_SHOWN = 5
CHANGES_SHOWN = 5
ENTRY_CHARACTERS = 240
_WHO = re.compile(
    r"(?:[Tt]o )?(?:<@(?P<id>\w+)(?:\|[^>]*)?>"
    r"|(?:@|(?<=o )|(?=[UW][A-Z0-9]+$|[Mm]e$))(?P<name>\w[\w.@-]{0,79}))"
)


def owner(call: Call) -> Reply:
    case = call.open_case()
    person = _person(call) if call.text else case.owner
    if person == case.owner:
        return unchanged(call, case, (Person(person), f" owns {case.id}."))
    case = record(call, case, Action.OWNER, owner=person)
    return announce(call, case, ("made ", Person(person), f" the owner of {case.id}."))


def handoff(call: Call) -> Reply:
    case = call.open_case()
    if not call.text:
        return replace(
            card(call, case, call.viewer), blocks=_briefing(call, case), data=case_data(call, case)
        )
    person = _person(call)
    case = record(call, case, Action.HANDOFF, owner=person)
    return announce(call, case, (f"handed {case.id} over to ", Person(person), "."), _briefing(call, case))


def _briefing(call: Call, case: Case) -> list[Block]:
    """One screen: the card, what was noted last, and what was done last."""
    *summary, small_print = card(call, case, call.viewer).blocks
    notes = case.entries(Action.NOTE)[-NOTES_SHOWN:]
    changes = case.entries(Action.DONE, Action.DROP, Action.STAGE, Action.REOPEN)[-CHANGES_SHOWN:]
    return [
        *summary,
        *timeline(call, case, "Latest notes (UTC)", notes, ENTRY_CHARACTERS),
        *timeline(call, case, "Latest changes (UTC)", changes, ENTRY_CHARACTERS),
        small_print,
    ]


def _person(call: Call) -> str:
    who = _WHO.fullmatch(call.text)
    if not who:
        raise UserError(
            "usage", "Give just one @ mention, or `me`. Nothing changed; a message goes in a `note`."
        )
    name = who["id"] or who["name"]
    return call.request.author if name.lower() == "me" else name
