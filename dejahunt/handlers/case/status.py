"""`status`, and a case in full."""

from dataclasses import replace

from dejahunt.handlers.blocks import (
    Paragraph,
)
from dejahunt.handlers.call import Call
from dejahunt.handlers.case.card import card
from dejahunt.handlers.case.summary import case_cites, case_data, lost_stage
from dejahunt.handlers.case.timeline import timeline
from dejahunt.handlers.messages import Reply
from dejahunt.knowledge.cases.model import Case

EVERY_INDICATOR = 300


def status(call: Call) -> Reply:
    case = call.case
    if case is None:
        return Reply(
            [Paragraph("No case is open here. `open TITLE` starts one, and `cases` lists others.")],
            data=case_data(call, None),
        )
    shown = card(call, case, call.viewer)
    if not call.unseen:  # the card's steps are the latest now
        call.knowledge.offers.withdraw(case, only_for=call.private_reader)
    return replace(shown, warnings=lost_stage(call.position(case)), data=case_data(call, case))


def show_case(call: Call, case: Case) -> Reply:
    blocks = card(call, case, call.viewer, indicators=EVERY_INDICATOR).blocks
    blocks += timeline(call, case, "Timeline (UTC)", case.standing, limit=None)
    return Reply(blocks, data=case_data(call, case), cites=case_cites(call, [case]))
