"""Who may ask the workspace, and what a request asks of it."""

import re
from datetime import UTC, datetime, timedelta

from dejahunt.handlers.call import Call
from dejahunt.handlers.grammar import NotACommandError
from dejahunt.knowledge.errors import UserError, did_you_mean
from dejahunt.knowledge.hunting.intent.times import read_span, take_windows
from dejahunt.knowledge.hunting.plan import Last
from dejahunt.knowledge.sentinel.model import SEVERITIES, Scope
from dejahunt.knowledge.sentinel.workspace import Sentinel
from dejahunt.knowledge.text import clip, squeeze
from dejahunt.knowledge.visibility import Reach

WEEK = timedelta(days=7)
LONGEST = timedelta(days=730)
SHORT_CHARACTERS = 100
_OPTIONS = "`last:7d` and `severity:high`"
_SHORT_FORMS = {"info": "informational", "med": "medium"}
_STATES = ("open", "new", "active", "closed", "resolved", "unassigned", "mine")
_FILLER = frozenset({"all", "and", "any", "in", "of", "only", "or", "please", "severity", "the", "with"})


def workspace(call: Call) -> Sentinel:
    """The refusal is the same whether or not there is one."""
    if not call.viewer.may_recall(Reach.TEAM):
        fix = "Ask outside a drill, where every reader is on the security team."
        raise UserError("not_allowed", f"I do not look up live incidents here. {fix}")
    return call.knowledge.sentinel


def scope_of(call: Call, *subjects: str) -> Scope:
    """For a verb that takes no text but a time, severities and the names of its own `subjects`."""
    if len(call.text) > SHORT_CHARACTERS:
        raise NotACommandError
    if stray := re.search(r"(?:^|\s)([a-z]+):(?!//)", call.text, re.IGNORECASE):
        if call.options or stray.start() == 0:
            raise UserError("usage", f"I cannot read `{stray[1]}:` there. The options are {_OPTIONS}.")
        raise NotACommandError
    now = datetime.now(UTC)
    windows, rest = take_windows(squeeze(call.text), now, "")
    words = [
        word for word in re.findall(r"\w+", rest.lower()) if word not in _FILLER and word not in subjects
    ]
    if len(windows) > 1 or any(word not in SEVERITIES for word in words):
        if call.options or all(word.isdecimal() or word in (*SEVERITIES, *_STATES) for word in words):
            raise UserError("usage", f"That takes only {_OPTIONS}. `incident WORDS` searches titles.")
        raise NotACommandError  # "alerts keep firing on the VPN"
    span = WEEK
    for window in windows:
        if not isinstance(window, Last) and window.end < now:
            raise UserError("usage", "I count back from now. Give a time like `last:2d`.")
        span = window.span if isinstance(window, Last) else max(now - window.start, timedelta(minutes=1))
    return options_scope(call, span, tuple(words))


def options_scope(call: Call, span: timedelta, severities: tuple[str, ...] = ()) -> Scope:
    """`last:` and `severity:`, in place of these if they are given."""
    span = _span(call.options["last"]) if "last" in call.options else span
    if span > LONGEST:
        raise UserError("usage", f"A workspace answers for {LONGEST.days} days at most. Give a shorter time.")
    chosen = _severities(call.options["severity"]) if "severity" in call.options else severities
    return Scope(span, tuple(severity for severity in SEVERITIES if severity in chosen))


def number_in(text: str) -> int | None:
    """As people and replies write it: 42, #42, INC-42 or sentinel-42."""
    found = re.fullmatch(r"(?i)(?:#|no\.? ?|number |inc-?|sentinel-|defender-)?([0-9]{1,10})[?.!]*", text)
    return int(found[1]) if found else None


def _span(typed: str) -> timedelta:
    try:
        return read_span(typed.rstrip("?.")).span
    except UserError as error:
        fix = "Write it like `last:90m`, `last:24h` or `last:30d`."
        raise UserError("usage", f"I cannot read `last:{clip(typed, 40)}` as a time. {fix}") from error


def _severities(typed: str) -> tuple[str, ...]:
    chosen: list[str] = []
    for word in typed.lower().strip(",?.").split(","):
        name = _SHORT_FORMS.get(word.rstrip("+"), word.rstrip("+"))
        if name in ("all", "any"):
            return ()
        if name not in SEVERITIES:
            advice = did_you_mean(name, SEVERITIES) or f" Use {', '.join(SEVERITIES)}, or `medium+`."
            raise UserError("usage", f"Sentinel has no severity `{clip(word, 40)}`.{advice}")
        chosen += SEVERITIES[: SEVERITIES.index(name) + 1] if word.endswith("+") else [name]
    return tuple(chosen)
