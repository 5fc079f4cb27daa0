"""`cases`."""

from dejahunt.handlers.blocks import (
    Aside,
    Block,
    Channel,
    Heading,
    Line,
    Paragraph,
    Person,
    Strong,
    bullets,
)
from dejahunt.handlers.call import Call
from dejahunt.handlers.case.summary import case_cites, stage_line
from dejahunt.handlers.messages import Reply
from dejahunt.knowledge.cases.model import Case

CASES_SHOWN = 25


def list_cases(call: Call) -> Reply:
    visible = call.knowledge.cases.all_open(call.viewer)
    shown = visible[:CASES_SHOWN]
    blocks: list[Block] = [Heading("Open cases"), bullets(*(_line(call, case) for case in shown))]
    if visible != shown:
        blocks.append(Aside(f"These are the {len(shown)} that changed last, of {len(visible)}."))
    data = [{"id": case.id, "title": case.title, "channel": case.place.channel} for case in shown]
    nothing: list[Block] = [
        Paragraph("No open case can be shown here. Start one in its channel with `open TITLE`.")
    ]
    return Reply(blocks if shown else nothing, data={"cases": data}, cites=case_cites(call, shown))


def _line(call: Call, case: Case) -> Line:
    where = (" in ", Channel(case.place.channel), f" · {stage_line(call.position(case))} · ")
    return (Strong(case.name), *where, Person(case.owner), f" · {case.id}")
