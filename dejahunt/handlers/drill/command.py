"""`drill`, whose next word says what to do."""

from dataclasses import replace

from dejahunt.handlers.call import Call
from dejahunt.handlers.drill.arguments import runs_meant
from dejahunt.handlers.drill.control import move, pause, resume
from dejahunt.handlers.drill.ending import end
from dejahunt.handlers.drill.overview import class_status
from dejahunt.handlers.drill.starting import list_drills, start
from dejahunt.handlers.drill.status import team_status
from dejahunt.handlers.grammar import NotACommandError
from dejahunt.handlers.messages import EXERCISE, Reply
from dejahunt.knowledge.errors import UserError, did_you_mean

_WORDS = ("start", "next", "back", "pause", "resume", "status", "end", "list")


def drill(call: Call) -> Reply:
    return replace(_carry_out(call), banner=EXERCISE)


def _carry_out(call: Call) -> Reply:
    first, *others = call.text.split(maxsplit=1) or [""]
    word, rest = first.lower().rstrip(".!?"), "".join(others)
    match word:
        case "" if call.run:
            return team_status(call)
        case "" | "list":
            return list_drills(call)
        case "start":
            return start(call, rest)
        case "status":
            return class_status(call)
        case "next" | "back":
            offset = 1 if word == "next" else -1
            return move(call, [(run, run.number + offset) for run in runs_meant(call, rest)])
        case "pause":
            return pause(call, runs_meant(call, rest))
        case "resume":
            return resume(call, runs_meant(call, rest))
        case "end":
            return end(call, runs_meant(call, rest))
    close = did_you_mean(word, _WORDS)
    if rest and not close and "#" not in rest:
        raise NotACommandError  # "drill down into this alert"
    raise UserError("usage", f"After `drill` comes one of: {', '.join(_WORDS)}.{close}")
