"""Where a drill stands for one team: `status` and `stage`."""

from dejahunt.handlers.blocks import Aside, Heading, Line, Listing, Strong, bullets
from dejahunt.handlers.call import Call
from dejahunt.handlers.drill.arguments import own_run, run_here
from dejahunt.handlers.drill.briefing import buttons, headline, run_data, score, stage_blocks
from dejahunt.handlers.drill.control import move
from dejahunt.handlers.messages import Reply
from dejahunt.handlers.stage import OFFSETS
from dejahunt.knowledge.drills.model import Act, Run
from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.text import clip, slug

NOTES_SHOWN = 5


def team_status(call: Call) -> Reply:
    run = run_here(call)
    notes = [clip(move.detail["text"], 200) for move in run.did(Act.NOTE)][-NOTES_SHOWN:]
    blocks = [*stage_blocks(run)]
    blocks += [Heading("Notes"), bullets(*notes)] if notes else []
    blocks += [Aside(f"So far: {score(run)}.")] if run.efforts and not run.is_finished else []
    return Reply(blocks, buttons=buttons(run), data=run_data(run))


def stage(call: Call) -> Reply:
    """`stage` in a drill lists only what the team has seen, and moves for the instructor alone."""
    if call.text:
        run = own_run(call)
        return move(call, [(run, _number_meant(run, call.text))])
    run = run_here(call)
    rows = [(f"{number}.", _stage_row(run, number)) for number in sorted(set(run.visits))]
    return Reply([headline(run), Listing(tuple(rows))], data=run_data(run))


def _stage_row(run: Run, number: int) -> Line:
    name = run.scenario.stages[number - 1].name
    return (Strong(name), " ← now") if number == run.number else name


def _number_meant(run: Run, reference: str) -> int:
    if offset := OFFSETS.get(slug(reference)):
        return run.number + offset
    if found := run.scenario.stage(reference):
        return run.scenario.number_of(found)
    raise UserError("unknown_stage", f"Give `next`, `back` or a number from 1 to {len(run.scenario.stages)}.")
