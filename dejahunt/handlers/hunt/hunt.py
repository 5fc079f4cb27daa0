"""`hunt`: checked queries for what the analyst typed, the alert above or the case."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime

from dejahunt.handlers.call import Call
from dejahunt.handlers.hunt.answer import Answer
from dejahunt.handlers.hunt.buttons import as_options, hunt_buttons
from dejahunt.handlers.hunt.options import platforms_of
from dejahunt.handlers.messages import Button, Failure, Reply
from dejahunt.handlers.subject import points_up
from dejahunt.knowledge.errors import Caveat, UserError, did_you_mean
from dejahunt.knowledge.hunting.assembly import Assembly, Hunt
from dejahunt.knowledge.hunting.brief import Brief, about_alert, about_case, typed_brief
from dejahunt.knowledge.hunting.intent.times import read_span
from dejahunt.knowledge.hunting.intent.vocabulary import stems
from dejahunt.knowledge.hunting.plan import DEFAULT_WINDOW, Between, Window
from dejahunt.knowledge.text import clip

MAX_CHARACTERS = 40_000  # Slack's longest message
_EXAMPLES = '`hunt RDP in the last 3 days`, `hunt 203.0.113.47`, `hunt T1003.001` or `hunt "exact text"`'


def hunt(call: Call) -> Reply:
    if len(call.text) > MAX_CHARACTERS:
        raise UserError("too_large", f"That is over {MAX_CHARACTERS:,} characters. Hunt for it in parts.")
    brief = _brief(call)
    window = _window(call, brief)
    asked = platforms_of(call.options["on"]) if "on" in call.options else brief.intent.platforms
    platforms = asked or (call.knowledge.hunting.platform,)
    found = Assembly(brief, window, platforms).hunt(call.knowledge, call.viewer)
    warnings = [*_doubts(call, brief, found, window), *found.caveats]
    if not found.leads:
        return _nothing(call, brief, warnings)
    reply = Answer(brief, found, window, platforms).reply(external=call.viewer.external)
    return replace(
        reply, warnings=[*warnings, *reply.warnings], buttons=[*hunt_buttons(call, brief, found, platforms)]
    )


def _brief(call: Call) -> Brief:
    brief = typed_brief(call.text, call.knowledge, call.viewer, datetime.now(UTC).replace(microsecond=0))
    intent = brief.intent
    if (
        intent.sought
        or brief.topics
        or intent.unused
        or any(each.code == "masked" for each in intent.caveats)
    ):
        return brief
    if intent.scope and not points_up(call.text):
        return brief
    if call.request.parent.strip() and not call.request.guard:
        above = about_alert(brief, call.request.parent, call.knowledge)
        if above.intent.sought or above.topics:
            return above
    return about_case(brief, call.case, call.knowledge, call.viewer) if call.case else brief


def _window(call: Call, brief: Brief) -> Window:
    """The option wins, so that a button can widen a search."""
    if "last" not in call.options:
        return brief.intent.window or DEFAULT_WINDOW
    return read_span(call.options["last"])


def _doubts(call: Call, brief: Brief, found: Hunt, window: Window) -> Iterator[Caveat]:
    led_to_a_playbook = not brief.topics and any(
        lead.example or any(group.passage for group in lead.groups) for lead in found.leads
    )
    unused = brief.intent.unused
    if led_to_a_playbook:
        unused = _beside_the_playbooks(unused, found)
    if unused:
        words = ", ".join(f"`{clip(word.replace('`', ''), 40)}`" for word in list(dict.fromkeys(unused))[:12])
        more = " and more" if len(set(unused)) > 12 else ""
        advice = "Put text in quotes to find it on command lines, or label it, as in `user:NAME`."
        yield Caveat("unused", f"Not used: {words}{more}. {advice}")
    if "last" in call.options and brief.intent.window not in (None, window):
        yield Caveat("unused", "I used `last:`, and not the time in the text.")
    start = window.start if isinstance(window, Between) else datetime.now(UTC) - window.span
    if brief.dated and brief.dated < start and not brief.intent.window:
        day = f"{brief.dated:%Y-%m-%d}"
        said = f"The message above is dated {day}, and this search starts later. Try `hunt since {day}`."
        yield Caveat("window", said)
    if brief.topics.guessed:
        yield from call.knowledge.search.caveats()
    if brief.topics:
        yield from call.knowledge.sigma.caveats()


def _beside_the_playbooks(words: tuple[str, ...], found: Hunt) -> tuple[str, ...]:
    """A word was used only if it is in the title or the heading of a playbook that the hunt draws on."""
    passages = [lead.example.passage for lead in found.leads if lead.example]
    passages += [group.passage for lead in found.leads for group in lead.groups if group.passage]
    used = {stem for passage in passages for stem in stems(f"{passage.document.title} {passage.heading}")}
    return tuple(word for word in words if not used.issuperset(stems(word)))


def _nothing(call: Call, brief: Brief, warnings: list[Caveat]) -> Reply:
    words, buttons = " ".join(brief.intent.unused), []
    if brief.topics:
        names = ", ".join(technique.label for technique in brief.topics.techniques.values())
        advice = "Name a process or an indicator, or add rules with `dejahunt sync sigma` or `import sigma`."
        message = f"I have no concept or Sigma rule for {names}. {advice}"
    else:
        known = [word for concept in brief.topics.catalogue.concepts.values() for word in concept.words]
        message = f"I found nothing to hunt for.{did_you_mean(words, known, 0.8)} Try {_EXAMPLES}."
    if 0 < len(brief.intent.unused) <= 3 and '"' not in words:
        buttons.append(Button("Find that text", f'hunt "{words}"{as_options(call.options)}'))
    code = "not_found" if call.text or brief.origin else "usage"
    return Reply([], warnings, buttons, data={"queries": []}, error=Failure(code, message))
