"""`drill status`: every team at a glance, for their instructor."""

import time
from typing import Any

from dejahunt.handlers.blocks import Block, Channel, Heading, Line, Strong, bullets
from dejahunt.handlers.call import Call
from dejahunt.handlers.case.summary import stage_line
from dejahunt.handlers.drill.arguments import NO_DRILL
from dejahunt.handlers.drill.briefing import run_data, score
from dejahunt.handlers.drill.status import team_status
from dejahunt.handlers.messages import Button, Reply
from dejahunt.knowledge.drills.debrief import clock
from dejahunt.knowledge.drills.model import Act, Run
from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.text import clip, counted


def class_status(call: Call) -> Reply:
    author, here, drills = call.request.author, call.run, call.knowledge.drills
    if here and here.instructor != author:
        return team_status(call)
    led = [run for run in drills.led_by(author) if not here or run.session == here.session]
    if not led:
        raise UserError("no_drill", NO_DRILL)
    blocks: list[Block] = []
    for session in dict.fromkeys(run.session for run in led):
        runs = [run for run in led if run.session == session]
        blocks += [Heading(runs[0].scenario.name), bullets(*map(_team_row, runs))]
    data = (run_data(here) if here else {}) | {"teams": [*map(_team_data, led)]}
    return Reply(blocks, buttons=[Button("Refresh", "drill status")], data=data, private=True)


def _team_row(run: Run) -> Line:
    facts, effort = _team_data(run), run.open_question
    state = (
        "paused" if run.is_paused else "finished" if run.is_finished else "" if effort else "waiting for you"
    )
    tried = (
        f"last tried “{clip(effort.attempts[-1].detail['given'], 40)}”" if effort and effort.attempts else ""
    )
    tally = [counted(facts["attempts"], "attempt"), counted(facts["hints"], "hint"), score(run)]
    details = " · ".join(filter(None, [*tally, f"idle {clock(facts['idle_seconds'])}", tried]))
    flag = (" · ", Strong(state)) if state else ()
    return Channel(run.channel), f" {stage_line(run.position)}", *flag, f"\n{details}"


def _team_data(run: Run) -> dict[str, Any]:
    return {
        "channel": run.channel,
        "stage": run.stage.id,
        "attempts": len(run.did(Act.ANSWER)),
        "hints": len(run.did(Act.HINT)),
        "points": run.points,
        "idle_seconds": round(run.idle_seconds(time.time())),
        "paused": run.is_paused,
    }
