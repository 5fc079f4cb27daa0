"""`open`."""

import re

from dejahunt.handlers.blocks import Strong
from dejahunt.handlers.call import Call
from dejahunt.handlers.case.change import announce, record, red_marking, start
from dejahunt.handlers.case.guard import case_guard
from dejahunt.handlers.case.tlp import level_named
from dejahunt.handlers.grammar import NotACommandError
from dejahunt.handlers.messages import Button, Reply
from dejahunt.handlers.sentinel.fetching import Fetched
from dejahunt.handlers.sentinel.opening import handover, taken_from
from dejahunt.knowledge.cases.model import Action, Case
from dejahunt.knowledge.errors import Caveat, UserError, did_you_mean
from dejahunt.knowledge.text import clip, squeeze

TITLE_CHARACTERS = 200
_ASKS = re.compile(r"\b(what|how) (should|do|can) (i|we)\b", re.IGNORECASE)


def open_case(call: Call) -> Reply:
    fetched: Fetched | None = call.prepared
    title, case = _title(call, fetched), _case_to_name(call)
    if case and (case.title or not (title or call.options)):
        advice = "`close` it first, or `open` the new one in a thread of its own."
        raise UserError("case_open", f"{case.id} ({case.name}) is open here. {advice}")
    case = case or start(call, call.request.place)
    chosen = call.options.get("tlp")
    tlp = {"tlp": level_named(chosen)} if chosen else red_marking(case, f"{title}\n{call.request.parent}")
    taken = taken_from(fetched.live, call.knowledge.attack.catalog()) if fetched else {}
    case = record(call, case, Action.OPEN, title=title, **_chosen_scenario(call, case), **tlp, **taken)

    buttons = [Button("Choose a stage", "stage", case_guard(case))]
    buttons += [Button("Add the alert's indicators", "add", case_guard(case))] if call.request.parent else []
    ignored = Caveat("option_ignored", "Options count only at the end of the line. `undo` and put it there.")
    warnings = (
        [ignored] if re.search(r"\b(tlp:(?!red)|scenario:|incident:\d)", call.text, re.IGNORECASE) else []
    )
    more, proposed = handover(call, case, fetched.live) if fetched else ([], [])
    warnings += fetched.warnings if fetched else []
    deed = f"opened {case.id}: ", Strong(case.name)
    return announce(call, case, deed, more, [*proposed, *buttons], warnings)


def _title(call: Call, fetched: Fetched | None) -> str:
    if _ASKS.search(call.text):
        raise NotACommandError  # "open ports were scanned, what should I do"
    if call.text.lower() == "cases":
        raise UserError("usage", "`cases` lists the open cases. To start one, give it a title.")
    if len(call.text) > TITLE_CHARACTERS:
        raise UserError("usage", f"A title has at most {TITLE_CHARACTERS} characters. `note` takes the rest.")
    if fetched and not call.text:
        return clip(fetched.live.incident.title, TITLE_CHARACTERS)
    return squeeze(call.text) or clip(call.request.parent.strip().partition("\n")[0], TITLE_CHARACTERS // 2)


def _case_to_name(call: Call) -> Case | None:
    """A thread opens a case of its own, unless it began the channel's untitled one."""
    case, place = call.case, call.request.place
    began_here = case and not case.title and case.timeline[0].detail.get("thread") == place.thread
    return case if case and (case.place == place or began_here) else None


def _chosen_scenario(call: Call, case: Case) -> dict[str, str]:
    wanted = call.options.get("scenario")
    if wanted is None:
        return {}
    offered = call.knowledge.scenarios.offered(call.viewer)
    scenario = offered.get(wanted.lower())
    if scenario is None:
        advice = did_you_mean(wanted, offered) or f" Choose from: {', '.join(offered)}."
        raise UserError("unknown_scenario", f"There is no such scenario.{advice}")
    if scenario.is_drill and call.knowledge.scenarios.position(scenario.id, None, call.viewer).built_in:
        raise UserError("unknown_scenario", f"That is an exercise. Play it with `drill start {scenario.id}`.")
    call.knowledge.drills.refuse_preview(scenario.id, call.request.author, from_anyone=call.request.direct)
    reached = next((stage for stage in scenario.stages if stage.id == case.stage_id), scenario.stages[0])
    return {"scenario": scenario.id, "stage": reached.id}
