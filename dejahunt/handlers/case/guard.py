"""A button names its case, so that an old message cannot act on a case that has moved on."""

from dejahunt.handlers.call import Call
from dejahunt.handlers.drill.guard import check_drill_guard, is_drill_guard
from dejahunt.knowledge.cases.model import Case, Entry
from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.scenarios.model import Stage

_ENTRY = "/entry/"


def case_guard(case: Case) -> str:
    return case.id


def stage_guard(case: Case, stage: Stage) -> str:
    return f"{case.id}/stage/{stage.id}"


def entry_guard(case: Case, entry: Entry) -> str:
    return f"{case.id}{_ENTRY}{entry.number}"


def check_guard(call: Call) -> None:
    guard = call.request.guard
    if guard and is_drill_guard(guard):
        check_drill_guard(guard, call.run)
        return
    if not guard or _ENTRY in guard:  # its handler checks that kind: the case may be closed
        return
    case = call.case
    stage = call.position(case).stage if case else None
    if not case or guard not in (case_guard(case), stage and stage_guard(case, stage)):
        message = "The case has moved on since that button was posted, so nothing changed."
        raise UserError("stale_button", f"{message} `status` shows where things stand.")
