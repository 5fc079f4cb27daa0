"""Turns a sentence that means a change into buttons. Each carries the command that would make it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeVar

from dejahunt.handlers.core.drill_guards import hint_guard, question_guard
from dejahunt.handlers.core.guards import CHANNEL_GUARD, alert_guard, case_guard, entry_guard, stage_guard
from dejahunt.handlers.core.messages import Button, InputForm
from dejahunt.handlers.core.speech.sentence import Sentence
from dejahunt.handlers.core.speech.steps import reported_steps
from dejahunt.handlers.core.speech.topics import MAX_TOPIC_CHARACTERS, last_hunt
from dejahunt.handlers.core.speech.utterance import MENTION, RECORD_ID, Utterance, as_argument
from dejahunt.handlers.hunt.buttons import format_options
from dejahunt.handlers.views import stage_menu
from dejahunt.handlers.views.shown_steps import OpenItem
from dejahunt.knowledge.attack import technique_ids
from dejahunt.knowledge.cases import AssetState, Tlp, Verdict
from dejahunt.knowledge.common import clip, squeeze
from dejahunt.knowledge.indicators import DEFANGED_DOT, Indicator, IndicatorType, defang_all, refang
from dejahunt.knowledge.scenarios import DEFAULT_SCENARIO
from dejahunt.knowledge.search import terms

LABEL_CHARACTERS = 60
TITLE_CHARACTERS = 100
HOSTS_IN_TITLE = 2
MIN_STEP_CHARACTERS = 15
MAX_BUTTONS = 3
MIN_REASON_WORDS = 2
Key = TypeVar("Key")

# Of each table, the first entry whose words are in the sentence wins.
_STATES = {
    AssetState.SUSPECTED: r"susp(?!end)\w+|sus|possibl\w+|probabl\w+|likely|might|may|maybe|dodgy|iffy",
    AssetState.CLEAN: (
        r"(clean|clear(ed)?|fine|(?<!be )safe|healthy|rebuilt|reimaged|unaffected|innocent|(?<=\w )ok(ay)?)"
        r"(?! (so far|for now))"
    ),
    AssetState.CONTAINED: (
        r"contain(?!er)\w+|isolat\w+|quarantin\w+|disabled|deactivated|suspended|disconnected|locked|offline|unplugged"
        r"|revoked|(fire)?walled|fenced|off (the |our )?(net\w*|lan|wi-?fi|vpn)"
        r"|(cut|powered|switched) (\S+ ){0,2}off|shut (\S+ ){0,2}down|(pulled|yanked) (\S+ ){0,2}(cable|plug)"
    ),
    AssetState.COMPROMISED: (
        r"compr[oi]mi\w+|infected|p?o?wned|popped|breached|hacked|hit|encrypted|affected|ransom notes?"
    ),
}
_VERDICTS = {
    Verdict.DUPLICATE: r"dup\w*|same as",
    Verdict.FALSE_POSITIVE: r"fp|false|false.pos\w*|noise|misfire\w*|not (?:real|a threat|malicious)",
    Verdict.BENIGN: (
        r"benign|authori[sz]ed|expected|harmless|legit\w*|pen.?test\w*|red team|sanctioned|planned"
        r"|nothing (?:malicious|bad|to see)"
    ),
    Verdict.TRUE_POSITIVE: r"tp|true|true.pos\w*|real|genuine|confirmed|malicious",
}
# A verdict that is called by its name outweighs the words above: "true positive, they used a legit tool".
_VERDICT_NAMES = {
    Verdict.DUPLICATE: r"dupe?|duplicate",
    Verdict.FALSE_POSITIVE: r"fp|false.pos\w*",
    Verdict.BENIGN: r"benign",
    Verdict.TRUE_POSITIVE: r"tp|true.pos\w*",
}
_DENIAL = (
    r"\b(?:not|never|nothing|without|no (?:longer|signs? of|evidence of)|(?:is|was|are|were|ai)n['’]?t)"
    r" (?:\w+ )?"
)
_TLP_LEVELS = {
    Tlp.AMBER_STRICT: r"strict",
    Tlp.AMBER: r"amber",
    Tlp.GREEN: r"green",
    Tlp.CLEAR: r"clear|white",
    Tlp.RED: r"red|confidential|sensitive|restrict\w*|secret|private|lock\w*|nobody|need.to.know",
}
_STAGE_OFFSETS = {"back": r"back|previous", "next": r"next|advance|forward|on|onwards?|proceed|ahead"}
_TASK_LETTER = re.compile(r"\b(?i:task ([a-z]))\b|(?<=\w )([A-HJ-Z])(?![\w:\\-])")
_STAGE_WORD = re.compile(r"\b(stage|phase)\b")
_LESSON_LABEL = re.compile(r"^(the )?lessons?( learn\w+)?( is|:)?\s*", re.IGNORECASE)
_SWITCH = {"off": r"stop|off|quit|disable|enough", "on": r"\w+"}
_NOT_AN_ASSET = (IndicatorType.DOMAIN, IndicatorType.URL, IndicatorType.CVE)
_FIRST_PERSON = re.compile(r"\b(i|i['’]?(ll|m|ve)|me|my|mine|myself|claim\w*|(?<!s )taking)\b", re.IGNORECASE)
# A bare statement is noted whole, even if its first words are also those of requests.
_ASKS_TO_NOTE = re.compile(
    r"\b(note\w*|noting|log\w*|record|timeline|down|fyi|document|write|remember)\b|:", re.I
)
_NEEDS_NO_CASE = (
    "open",
    "rename",
    "add",
    "note",
    "done",
    "stage",
    "known",
    "watch",
    "reopen",
    "undo",
    "answer",
    "hint",
)


def change_buttons(sentence: Sentence, intent: str) -> list[Button]:
    """The likeliest command first. There are none if the sentence lacks what the verb needs."""
    context = sentence.context
    closes_alert = intent == "close" and sentence.parent
    if not (context.case or closes_alert or intent in _NEEDS_NO_CASE):
        return []
    buttons = list(_assigned_task(sentence)) if intent in ("handoff", "owner", "task") else []
    buttons = (buttons or list(CHANGE_BUILDERS[intent](sentence)))[:MAX_BUTTONS]
    if context.drill or context.case is None or intent in ("open", "known", "watch", "reopen", "undo"):
        return buttons
    return [replace(button, guard=button.guard or case_guard(context.case)) for button in buttons]


def run_buttons(sentence: Sentence) -> list[Button]:
    """The button that runs the last hunt. There is none if that was too long to be kept whole."""
    hunted = last_hunt(sentence.context)
    if hunted is None or len(hunted.text) >= MAX_TOPIC_CHARACTERS or sentence.evidence:
        return []
    options = hunted.options | {"run": "yes"}
    if sentence.platforms:
        options["on"] = sentence.platforms[0]
    label = clip(defang_all(f"Run the hunt: {squeeze(hunted.text)}"), LABEL_CHARACTERS)
    command = f"hunt {hunted.text}".rstrip() + format_options(options)
    return [Button(label if hunted.text else "Run the hunt", command)]


def _button(command: str, label: str = "", guard: str | None = None) -> Button:
    """Unless it has a label of its own, a button says what it will send."""
    command = squeeze(command).rstrip("?？")  # or it would be taken as a question
    return Button(
        clip(defang_all(label or command[0].upper() + command[1:]), LABEL_CHARACTERS), command, guard
    )


def _first_named(table: dict[Key, str], text: str) -> Key | None:
    return next(iter(_all_named(table, text)), None)


def _all_named(table: dict[Key, str], text: str) -> list[Key]:
    """Words that are denied, as in "not a false positive", name nothing."""
    named = []
    for key, words in table.items():
        mentions = re.finditer(rf"(?i)(?P<denial>{_DENIAL})?\b({words})\b", text)
        if any(not mention["denial"] for mention in mentions):
            named.append(key)
    return named


def _noted(sentence: Sentence, text: str) -> Button:
    label = f"Note it at {sentence.time}" if sentence.time else "Note it"
    return _button(f"note {text}{_at(sentence)}", label.replace("at yesterday", "for yesterday"))


def _at(sentence: Sentence) -> str:
    """The option that gives the sentence's time, if it has one."""
    if not sentence.time:
        return ""
    return f' at:"{sentence.time}"' if " " in sentence.time else f" at:{sentence.time}"


def _note(sentence: Sentence) -> Iterable[Button]:
    text = sentence.argument("note", at_end=False)
    if text and not _ASKS_TO_NOTE.search(sentence.text.partition(text)[0]):
        text = sentence.text
    text = text or sentence.referent()
    if text or sentence.parent:
        yield _noted(sentence, text)
    else:
        yield Button(
            "Write the note", "note", form=InputForm("What should go on the timeline?", title="Note")
        )
    if text == sentence.text and (
        tasks := [item for item in reported_steps(sentence) if item.label.isalpha()]
    ):
        yield _ticked(tasks)
    yield from _new_evidence(sentence, sentence)


def _finding(sentence: Sentence) -> Iterable[Button]:
    yield _noted(sentence, sentence.text)
    yield from _new_evidence(sentence, sentence)
    yield from _marks(sentence)


def _new_evidence(sentence: Sentence, source: Utterance) -> Iterable[Button]:
    new = [as_argument(value) for value in source.values if value not in sentence.case_values]
    if new := [*new, *technique_ids(source.text)]:
        yield _button(f"add {' '.join(new)}")


def _add(sentence: Sentence) -> Iterable[Button]:
    sentence = sentence.with_values_named()
    if sentence.evidence:
        yield _button(f"add {sentence.evidence}")
        if len(sentence.argument("add").split()) > len(sentence.evidence.split()) + 2:
            yield _noted(sentence, sentence.text)
    elif not sentence.argument("add"):
        if evidence := Utterance(sentence.referent()).evidence:
            yield _button(f"add {evidence}")
        elif sentence.parent:
            yield _button("add", "Add the alert's indicators")


def _drop(sentence: Sentence) -> Iterable[Button]:
    source = sentence if sentence.evidence or not sentence.topic else Utterance(sentence.topic.text)
    values = [value for value in source.values if value in sentence.case_values] or source.values
    held = [as_argument(value) for value in values]
    held += technique_ids(source.text)
    if held:
        reason = [
            clause for clause in sentence.clauses if not Utterance(clause, sentence.case_values).evidence
        ]
        command = f"drop {' '.join(held)}"
        yield _button(
            f"{command} {', '.join(reason) if source is sentence else ''}", f"Drop {' '.join(held)}"
        )


def _done(sentence: Sentence) -> Iterable[Button]:
    """Reported work is a step done if one fits, an asset contained if it says so, and a note in any case."""
    if not sentence.asserted_clauses:
        return []
    about_values = list(_marks(sentence)) or list(_new_evidence(sentence, sentence))
    buttons = [_noted(sentence, sentence.text), *about_values][: MAX_BUTTONS - 1]
    if steps := reported_steps(sentence):
        ticked = _ticked(steps)
        return [*buttons, ticked] if sentence.time else [ticked, *buttons]  # a tick would lose the time
    return buttons


def _ticked(items: list[OpenItem]) -> Button:
    """The steps are named in words too, so that a wrong match is seen before it is recorded."""
    command = f"done {' '.join(item.id for item in items)}"
    labels = [item.label for item in items]
    label = "Done"
    if all(labels):
        label = f"{'Step' if labels[0].isdecimal() else 'Task'} {', '.join(labels)} done"
    room = (LABEL_CHARACTERS - len(label)) // len(items)
    starts = [clip(item.text, max(room, MIN_STEP_CHARACTERS)) for item in items]
    return _button(command, f"{label}: {' '.join(starts)}")


def _mark(sentence: Sentence) -> Iterable[Button]:
    if marks := list(_marks(sentence)):
        yield from marks
        yield _noted(sentence, sentence.text)


def _marks(sentence: Sentence) -> Iterable[Button]:
    offered: set[Indicator] = set()
    for clause in sentence.clauses if sentence.context.case else ():
        state = _first_named(_STATES, replace(sentence, text=clause).respelt)
        if state is None or (state is not AssetState.SUSPECTED and clause not in sentence.asserted_clauses):
            continue
        values = _subjects(sentence, clause, state)
        if assets := [value for value in values if value.kind not in _NOT_AN_ASSET and value not in offered]:
            offered.update(assets)
            command = f"mark {' '.join(map(as_argument, assets))} {state}"
            label = f"Mark {', '.join(asset.value for asset in assets)} {state}"
            yield _button(command + _at(sentence), label)


def _subjects(sentence: Sentence, clause: str, state: AssetState) -> list[Indicator]:
    """What the clause says the state of. In "the backups are fine", that is no asset of another clause."""
    part = replace(sentence, text=clause)
    if values := part.values or sentence.assets_meant(clause):
        return values
    before = re.split(rf"\b(?:{_STATES[state]})\b", part.respelt)[0]
    has_own_subject = replace(sentence, text=before).argument("mark")
    asserted = replace(sentence, text=", ".join([*sentence.asserted_clauses, clause]))
    return [] if has_own_subject else asserted.values


def _task(sentence: Sentence) -> Iterable[Button]:
    assignee = " ".join(MENTION.findall(sentence.text)[:1])
    request = replace(sentence, text=MENTION.sub("", sentence.text))
    if text := request.title("task"):
        yield _button(f"task add {text} {assignee}", f"Add the task: {text}")


def _stage(sentence: Sentence) -> Iterable[Button]:
    """The stage that it names last, as in "triage is over, on to containment"."""
    context, case = sentence.context, sentence.context.case
    scenarios = context.knowledge.scenarios
    position = context.position(case) if case else scenarios.position(DEFAULT_SCENARIO, None, context.viewer)
    guard = stage_guard(case, position.stage) if case and position.stage else None
    asserted = replace(sentence, text=" ".join(sentence.asserted_clauses)).respelt
    said = _stems(_STAGE_WORD.sub(" ", asserted))  # which is not the alias "staging"
    named = {
        said.rfind(_stems(name)): stage
        for stage in position.scenario.stages
        for name in (stage.id, stage.name, *stage.aliases)
        if terms(name)
        and _stems(name) in said
        and not (position.stage_was_chosen and stage == position.stage)
    }
    number = re.search(r"(?i)\b(?:stage|phase) (\d\d?)\b", sentence.text)
    if stage := (position.scenario.stage(number[1]) if number else named.get(max(named, default=0))):
        yield _button(f"stage {stage.id}", f"Move to {stage.name}", guard)
    elif case and (offset := _first_named(_STAGE_OFFSETS, " ".join(sentence.asserted_clauses))):
        yield _button(f"stage {offset}", "Next stage" if offset == "next" else "Back a stage", guard)
    elif case and _STAGE_WORD.search(asserted) and not sentence.text.lower().startswith("stage "):
        yield stage_menu(case, position)


def _stems(text: str) -> str:
    """So short that "contain", "exfil" and "recovering" each equal their stage's."""
    return f" {' '.join(term[:5] for term in terms(text.replace('-', ' ')))} "


def _assigned_task(sentence: Sentence) -> Iterable[Button]:
    """A letter alone is a task's only as a capital, or after the word "task"."""
    case = sentence.context.case
    mentions = MENTION.findall(sentence.text)
    letters = [letter.upper() for pair in _TASK_LETTER.findall(sentence.text) for letter in pair]
    for task in case.open_tasks if case else ():
        if task.label in letters and mentions:
            yield _button(
                f"task {task.label} {mentions[-1]}",
                f"Give task {task.label} to {_name(sentence, mentions[-1])}",
            )
        elif task.label in letters and _FIRST_PERSON.search(sentence.text):
            yield _button(f"task {task.label} me", f"Give task {task.label} to me")


def _owner(sentence: Sentence) -> Iterable[Button]:
    if mentions := MENTION.findall(sentence.text):
        yield _button(f"owner {mentions[-1]}", f"Make {_name(sentence, mentions[-1])} the owner")
    elif _FIRST_PERSON.search(_clause_most_like("owner", sentence)):
        yield _button("owner me", "Make me the owner")


def _clause_most_like(intent: str, sentence: Sentence) -> str:
    """The clause that makes the request, as the second does in "I'm off, Priya is taking it"."""
    intents = sentence.context.knowledge.intents
    return max(
        sentence.clauses or [sentence.text],
        key=lambda clause: intents.scores(Utterance(clause).masked)[intent],
    )


def _handoff(sentence: Sentence) -> Iterable[Button]:
    if mentions := MENTION.findall(sentence.text):
        yield _button(f"handoff {mentions[-1]}", f"Hand over to {_name(sentence, mentions[-1])}")
    else:
        yield _button("handoff", "Show the handover")


def _name(sentence: Sentence, mention: str) -> str:
    return sentence.context.request.names.get(mention.removeprefix("@"), mention)


def _tlp(sentence: Sentence) -> Iterable[Button]:
    """In "from amber to red", the level is the one after "to"."""
    level = _first_named(_TLP_LEVELS, sentence.text.rpartition(" to ")[2])
    if level := level or _first_named(_TLP_LEVELS, sentence.text):
        yield _button(f"tlp {level}", f"Mark it {level.label}")


def _close(sentence: Sentence) -> Iterable[Button]:
    """Unless it names its verdict, each has a button, the likeliest first. One with no lesson asks for it."""
    guesses = dict.fromkeys([*_all_named(_VERDICTS, sentence.respelt), *Verdict])
    verdicts = _all_named(_VERDICT_NAMES, sentence.respelt) or list(guesses)
    reasons = [clause for clause in sentence.clauses if _gives_a_reason(replace(sentence, text=clause))]
    lesson = ", ".join(_LESSON_LABEL.sub("", reason) for reason in reasons)
    guard = None if sentence.context.case and not sentence.parent else alert_guard()
    case = sentence.context.case
    # The line may mean another case, so the button says which one it closes.
    action = f"Close {case.id}" if case and RECORD_ID.search(sentence.text) else "Close"
    for each in verdicts:
        button = _button(f"close {each} {lesson}", f"{action} as {each.label}", guard)
        if not lesson:
            button = replace(
                button, form=InputForm("What should the team remember next time?", title="Lesson")
            )
        yield button


def _gives_a_reason(clause: Sentence) -> bool:
    """Whether the clause says more than a verdict and "close it"."""
    rest = replace(clause, text=clause.respelt).argument("close")
    return len(terms(rest)) >= MIN_REASON_WORDS or bool(clause.evidence)


def _open(sentence: Sentence) -> Iterable[Button]:
    title = sentence.title("open").strip("\"“”'.")
    if not title and not sentence.parent and sentence.topic:
        title = _title_from(Utterance(sentence.topic.text))
    yield _opening(sentence, title)


def case_offer(sentence: Sentence) -> Button:
    """For a report of an incident where no case is open. The alert above makes a better title, if any."""
    title = "" if sentence.is_under_alert else _title_from(sentence)
    return replace(_opening(sentence, title), label="Open a case")


def _title_from(report: Utterance) -> str:
    """Its beginning, with any host that would be cut off."""
    title = clip(report.text, TITLE_CHARACTERS)
    hosts = [value.value for value in report.values if value.kind is IndicatorType.HOST]
    lost = [host for host in hosts[:HOSTS_IN_TITLE] if host.casefold() not in title.casefold()]
    return f"{title} ({', '.join(lost)})" if lost else title


def _opening(sentence: Sentence, title: str) -> Button:
    context = sentence.context
    guard = None
    if sentence.parent:
        guard = alert_guard()
    elif context.request.place.thread is None and not (context.case and context.case.title):
        guard = CHANNEL_GUARD
    return _button(f"open {title}", f"Open a case: {title}" if title else "Open a case", guard)


def _rename(sentence: Sentence) -> Iterable[Button]:
    quoted = re.search(r"[\"“`](.+)[\"”`]", sentence.text)
    title = quoted[1] if quoted else sentence.argument("rename").strip("'.")
    if title and sentence.context.case:
        yield _button(f"rename to {title}")
    elif title and not sentence.context.thread_cases:
        yield _opening(sentence, title)


def _known(sentence: Sentence) -> Iterable[Button]:
    """The fact is what follows the value."""
    for value in sentence.values[:1]:
        *_, after = re.split(
            re.escape(value.value),
            refang(sentence.text).replace(DEFANGED_DOT, "."),
            maxsplit=1,
            flags=re.IGNORECASE,
        )
        if fact := re.sub(r"(?i)^(?:\W|(?:is|as|it|that)(?:['’]?s)?\b)+", "", after):
            yield _button(f"known {as_argument(value)} {fact}", f"Remember {value.value}: {fact}")
            if value in sentence.case_values:
                yield _button(f"drop {as_argument(value)} {fact}", "Drop it from the case")


def _playbook(sentence: Sentence) -> Iterable[Button]:
    asserted = replace(sentence, text=", ".join(sentence.asserted_clauses))  # not "this isn't phishing"
    if playbook := sentence.playbook_named(asserted.argument("playbook")):
        yield _button(f"playbook {playbook}", f"Follow {playbook}")
    elif re.search(r"(?i)\bauto", sentence.text):
        yield _button("playbook auto", "Choose the playbook from the case")


def _reopen(sentence: Sentence) -> Iterable[Button]:
    context = sentence.context
    if any(case.closing for case in context.knowledge.cases.history(context.request.place)):
        yield _button("reopen", "Reopen the last case")


def _undo(sentence: Sentence) -> Iterable[Button]:
    """Its guard names the entry, so that a second tap undoes nothing more."""
    case, author = sentence.context.case, sentence.context.request.author
    own = [entry for entry in case.active_entries if entry.author == author] if case else []
    if case and own:
        yield _button("undo", f"Undo my last change ({own[-1].action})", entry_guard(case, own[-1]))
    else:
        yield _button("undo", "Undo my last change")


def _watch(sentence: Sentence) -> Iterable[Button]:
    yield _button(f"watch {_first_named(_SWITCH, sentence.text)}")


def _answer(sentence: Sentence) -> Iterable[Button]:
    run = sentence.context.drill
    choice = re.search(r"(?i)(?<!\S)([a-h])\W*$", sentence.text)
    text = choice[1] if choice else sentence.argument("answer")
    if run and run.open_question and text:
        yield _button(f"answer {text}", guard=question_guard(run, run.open_question))


def _hint(sentence: Sentence) -> Iterable[Button]:
    run = sentence.context.drill
    if run and run.open_question:
        yield _button("hint", "Get a hint, which costs points", hint_guard(run, run.open_question))


CHANGE_BUILDERS: dict[str, Callable[[Sentence], Iterable[Button]]] = {
    "add": _add,
    "answer": _answer,
    "close": _close,
    "done": _done,
    "drop": _drop,
    "finding": _finding,
    "handoff": _handoff,
    "hint": _hint,
    "known": _known,
    "mark": _mark,
    "note": _note,
    "open": _open,
    "owner": _owner,
    "playbook": _playbook,
    "rename": _rename,
    "reopen": _reopen,
    "stage": _stage,
    "task": _task,
    "tlp": _tlp,
    "undo": _undo,
    "watch": _watch,
}
