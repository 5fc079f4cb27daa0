"""`drill start`, and the list of drills."""

from collections.abc import Sequence

from dejahunt.handlers.blocks import Aside, Block, Channel, Heading, Paragraph, Person, Span, Strong, bullets
from dejahunt.handlers.call import Call
from dejahunt.handlers.drill.arguments import MAX_TEAMS, channels_in, words_in
from dejahunt.handlers.drill.briefing import run_data, stage_post, timers, to_team
from dejahunt.handlers.messages import EXERCISE, Button, Post, Reply
from dejahunt.knowledge.cases.model import TERMINAL, Place
from dejahunt.knowledge.drills.model import PENALTY, Run, Setup
from dejahunt.knowledge.errors import UserError, did_you_mean
from dejahunt.knowledge.scenarios.model import Scenario
from dejahunt.knowledge.text import counted

START_BUTTONS = 5


def list_drills(call: Call) -> Reply:
    drills = [item for item in call.knowledge.scenarios.offered(call.viewer).values() if item.is_drill]
    rows = [f"`{item.id}` {item.name}, {counted(len(item.stages), 'stage')}" for item in drills]
    how = "`drill start ID` plays one here, and `drill start ID #team-1 #team-2` with a class."
    here = drills[:START_BUTTONS] if call.request.direct and not call.run else []
    buttons = [Button(f"Start {item.id}", f"drill start {item.id}") for item in here]
    blocks: list[Block] = [Heading("Drills"), bullets(*rows), Aside(how)]
    return Reply(blocks, buttons=buttons, data={"drills": [item.id for item in drills]})


def start(call: Call, rest: str) -> Reply:
    request, here = call.request, call.request.place.channel
    channels = channels_in(rest) or [here]
    solo = request.direct and channels == [here]
    if request.outsider and not solo:
        advice = "You can practise alone, in a direct message to me."
        raise UserError("not_allowed", f"Only the security team can start a drill in a channel. {advice}")
    scenario = _scenario(call, words_in(rest))
    call.knowledge.drills.refuse_preview(scenario.id, request.author, from_anyone=solo)
    classes = {run.setup.origin for run in call.knowledge.drills.classes_playing(scenario.id, request.author)}
    _check(call, channels)

    built_in = call.knowledge.scenarios.position(scenario.id, None, call.viewer).built_in
    setups = {
        channel: Setup(
            scenario, built_in, request.platform, here, solo, request.channels.get(channel) or channel
        )
        for channel in channels
    }
    call.knowledge.names.learn(request.names)
    runs = call.knowledge.drills.start(request.author, setups)
    own = next((run for run in runs if run.channel == here), None)
    return Reply(
        [] if channels == [here] else _receipt(runs),
        buttons=[] if channels == [here] else [Button("Status", "drill status")],
        posts=[
            *(post for run in runs for post in (_welcome(run), stage_post(run))),
            *(_tip_off(origin, runs[0]) for origin in classes - {here}),
        ],
        timers=[timer for run in runs for timer in timers(run)],
        data=(run_data(own) if own else {"drill": scenario.id}) | {"channels": channels},
    )


def _scenario(call: Call, words: list[str]) -> Scenario:
    offered = call.knowledge.scenarios.offered(call.viewer)
    choices = f" Choose from: {', '.join(key for key, item in offered.items() if item.is_drill)}."
    if not words:
        raise UserError("usage", f"Say which drill, as in `drill start ID #team-1 #team-2`.{choices}")
    if words[0].lower() not in offered:
        raise UserError(
            "unknown_scenario", f"There is no such drill.{did_you_mean(words[0], offered) or choices}"
        )
    if words[1:]:
        advice = "Put # before each channel, and in a shell, quotes around it."
        raise UserError("usage", f"Only channels may follow the drill's ID. {advice}")
    return offered[words[0].lower()]


def _check(call: Call, channels: list[str]) -> None:
    """All of the teams start, or none."""
    if len(channels) > MAX_TEAMS:
        raise UserError("too_large", f"One drill takes {MAX_TEAMS} channels. Start another for the rest.")
    for channel in channels:
        is_here = channel == call.request.place.channel
        name = "This channel" if is_here else f"#{call.request.channels.get(channel) or channel}"
        if call.request.channels.get(channel, channel) is None:
            advice = (
                "Choose it from the list that typing # opens. I must be in it, and you too if it is private."
            )
            raise UserError("unknown_channel", f"I cannot post in {name}, so nothing was started. {advice}")
        if call.knowledge.drills.open_in(channel):
            advice = "Its instructor can end it with `drill end`."
            raise UserError("drill_running", f"{name} has a drill running, so nothing was started. {advice}")
        if call.knowledge.cases.any_open_in(channel):
            why = "has a live case" if is_here else "is in use for real work"
            how = ", as in `--channel practice`" if call.request.platform == TERMINAL else ""
            raise UserError(
                "case_open", f"{name} {why}, so nothing was started. Choose another channel{how}."
            )


def _receipt(runs: list[Run]) -> list[Block]:
    where: Sequence[Span] = [span for run in runs for span in (", ", Channel(run.channel))][1:]
    how = "In a team's channel, `drill next`, `pause` and `end` act on that team. Add `all` for every team."
    return [Paragraph(("Started ", Strong(runs[0].scenario.name), " in ", *where, ".")), Aside(how)]


def _tip_off(origin: str, run: Run) -> Post:
    """It may be a colleague with another class, or a trainee after the answers."""
    news = Paragraph((Person(run.instructor), f" has started `{run.scenario.id}` too, in another channel."))
    return Post(Place(origin), Reply([news], banner=EXERCISE))


def _welcome(run: Run) -> Post:
    led: tuple[Span, ...] = () if run.setup.solo else (", led by ", Person(run.instructor))
    blocks: list[Block] = [
        Paragraph((Strong(run.scenario.name), " is a drill", *led, ". None of it is real."))
    ]
    blocks += [Paragraph(run.scenario.description)] if run.scenario.description else []
    marking = f"Answers are marked in private. A hint or a wrong choice costs {PENALTY:.0%} of the points."
    tools = "`guide`, `show`, `map` and `hunt` work as in a real incident."
    return to_team(run, [*blocks, Aside(f"{marking} {tools}" if run.efforts else tools)])
