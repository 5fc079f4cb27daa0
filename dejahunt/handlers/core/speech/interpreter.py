"""Decides what a line with no verb means: a verb that reads, a change to propose, or a question."""

import re
from dataclasses import dataclass, field, replace

from dejahunt.handlers.core.blocks import Paragraph
from dejahunt.handlers.core.context import HandlerContext
from dejahunt.handlers.core.grammar import Command, parse_command
from dejahunt.handlers.core.messages import Button, Reply
from dejahunt.handlers.core.questions import corrected_command, needs_a_hint, with_hint
from dejahunt.handlers.core.speech.changes import CHANGE_BUILDERS, case_offer, change_buttons, run_buttons
from dejahunt.handlers.core.speech.reads import read_command
from dejahunt.handlers.core.speech.sentence import Sentence
from dejahunt.handlers.core.speech.topics import remember_topic
from dejahunt.handlers.core.verbs import DRILL_HANDLERS, VERBS
from dejahunt.knowledge.alerts import read_alert
from dejahunt.knowledge.common import UserError, slug
from dejahunt.knowledge.guidance import asks_for_a_fact, asks_for_steps
from dejahunt.knowledge.indicators import extract_indicators, without_indicators
from dejahunt.knowledge.search import terms
from dejahunt.knowledge.store import DiscussedTopic

MIN_SCORE = 0.25
CLEAR_SCORE = 0.45
CLEAR_SCORE_WITH_MODEL = 0.6  # a language model takes whatever is less clear
CLEAR_CLAUSE_SCORE = 0.6
MAX_CLAUSES_READ = 4
QUESTION_MARGIN = 0.05  # how far a request must lead the reading of it as a question
ASIDE_SHARE = 0.5  # asides are so varied that any unusual line is a little like one
RUNNER_UP_MARGIN = 0.25  # how far behind an intent may be, to stand in for one that is vetoed
MAX_PROPOSED_CHARACTERS = 1_000  # a button carries its command, and Slack limits that
MAX_THANKS_WORDS = 8
MIN_SENTENCE_WORDS = 5
MIN_UNEXPLAINED_WORDS = 2
NOT_RECORDED = "Not recorded yet."

_TALK = ("question", "finding", "negation")
_WITHOUT_A_VERB = ("again", "run", "thanks")
_WITHOUT_A_SUBJECT = ("cases", "export", "help", "stats", "status", "summary")
_IN_A_DRILL = DRILL_HANDLERS.keys() - {"stage"}  # which is the instructor's to change
_ONLY_ABOUT_A_CASE = ("close", "drop", "handoff", "owner", "rename", "task", "tlp")
_MAY_BE_NEGATIVE = ("drop", "known", "note", "task", "tlp", "undo")  # "X does not belong here"
_FORBIDS = re.compile(
    r"\b(?:don['’]?t|do not|never|not (?:yet|ready)|hold off|let['’]?s not|no need to)\b\W*(\w*)",
    re.IGNORECASE,
)
_CONTINUES_AS_SPEECH = re.compile(
    r"\w+\W+(it|that|this|the|my|last|out|with|is|should|over|here)\b", re.IGNORECASE
)
_GREETING = re.compile(r"\W*(hey|hi|hello)\W*", re.IGNORECASE)


@dataclass(frozen=True)
class OpenQuestion:
    """A line that asks for guidance, or is taken to. One that states something has buttons to record it."""

    buttons: list[Button] = field(default_factory=list)


# A command that only reads, a reply that is complete as it is, or else a question.
Meaning = Command | Reply | OpenQuestion


def interpret(context: HandlerContext, text: str) -> Meaning:
    if meaning := _evident_meaning(context, text):
        return meaning
    sentence = Sentence.said(context, text)
    scores = _scores(sentence)
    is_pasted_alert = not context.drill and "?" not in text.partition("\n")[0] and read_alert(text).is_alert
    floor = CLEAR_SCORE if is_pasted_alert else MIN_SCORE
    if context.knowledge.assistant:
        floor = CLEAR_SCORE_WITH_MODEL

    if closing := _closing_among_other_news(sentence, scores):
        return closing
    for intent in _likely_intents(scores, floor):
        if not _is_possible(sentence, intent):
            continue
        if _is_a_question_in_its_words(sentence, intent, scores[intent]):
            continue
        if meaning := _meaning_as(sentence, intent):
            return meaning
        if intent in _ONLY_ABOUT_A_CASE and scores[intent] >= CLEAR_SCORE:
            context.require_case()
    if is_pasted_alert:
        return Command(VERBS["triage"], text)
    if not _states_something(sentence, scores):
        return OpenQuestion()
    if context.case:
        return OpenQuestion(change_buttons(sentence, "finding"))
    reports_an_incident = max(scores["finding"], scores["mark"]) >= MIN_SCORE
    return OpenQuestion([case_offer(sentence)] if reports_an_incident else [])


def may_be_a_sentence(text: str) -> bool:
    """Whether a line that begins with a verb reads like speech, and not like a command with a mistake."""
    if len(text) > MAX_PROPOSED_CHARACTERS or re.search(r"\b[a-z]+:\S+$", text):
        return False
    if re.match(r"(?i)drill\W+(start\b|.*#)", text):
        return False
    return len(text.split()) >= MIN_SENTENCE_WORDS or bool(_CONTINUES_AS_SPEECH.match(text))


def is_a_sentence(context: HandlerContext, text: str) -> bool:
    """Whether a line that its verb has refused is plain speech after all.

    "Close it, it was a test" asks for that same verb, and "drop everything, they are back" for none.
    """
    is_long = len(text.split()) >= MIN_SENTENCE_WORDS
    sentence = Sentence.said(context, text)
    intent, score = next(iter(_scores(sentence).items()))
    verb = slug(text).partition("-")[0]
    if intent in _TALK:
        return is_long and verb != "add" and score >= MIN_SCORE
    try:
        meaning = interpret(context, text)
    except UserError as error:
        return error.code == "no_case"  # which says more than the verb's own complaint
    if isinstance(meaning, Reply) and meaning.buttons:
        command = meaning.buttons[0].text
        is_same_verb = command.split()[0] == verb
        is_another_request = intent != verb and score >= CLEAR_SCORE
        return slug(command) != slug(text) and (is_same_verb or is_another_request)
    return isinstance(meaning, Command) and score >= CLEAR_SCORE


def _evident_meaning(context: HandlerContext, text: str) -> Meaning | None:
    """A bare mention, bare indicators and a mistyped verb need no classifier."""
    if not text:
        return _bare_mention(context)
    if not slug(without_indicators(text)) and extract_indicators(text):
        return Command(VERBS["seen"], text)
    if needs_a_hint(text):
        return OpenQuestion()
    command = parse_command(corrected_command(text) or "", VERBS)
    if command and command.changes:
        return with_hint(_proposal([]), text)
    return command


def _bare_mention(context: HandlerContext) -> Meaning:
    if not context.request.parent and _GREETING.fullmatch(context.request.text):
        return _small_talk("Hello. Tell me what you see, or ask for `help`.")
    if not context.drill and Sentence.said(context, "").is_under_alert:
        return Command(VERBS["triage"], "")
    return OpenQuestion()


def _scores(sentence: Sentence) -> dict[str, float]:
    """Each intent's score, the highest first. An aside counts as a question here."""
    scores = sentence.context.knowledge.intents.scores(sentence.masked)
    scores["question"] += ASIDE_SHARE * scores.pop("aside")
    if sentence.is_question:  # asking about a handover changes no owner, and wants what it would show
        scores["summary"] = max(scores["summary"], scores["handoff"])
    return dict(sorted(scores.items(), key=lambda item: -item[1]))


def _closing_among_other_news(sentence: Sentence, scores: dict[str, float]) -> Meaning | None:
    """People report their last work and close the case in one line, where the report drowns the request."""
    is_a_report = next(iter(scores)) in (*_TALK, "done", "mark", "note")
    if not (is_a_report and sentence.context.case and _is_possible(sentence, "close")):
        return None
    for clause in sentence.asserted_clauses[1:MAX_CLAUSES_READ]:
        if _scores(replace(sentence, text=clause)).get("close", 0) >= CLEAR_CLAUSE_SCORE:
            return _meaning_as(sentence, "close")
    return None


def _is_a_question_in_its_words(sentence: Sentence, intent: str, score: float) -> bool:
    """A verb that takes no subject would ignore most of "which team owns that pipeline?"."""
    if intent not in _WITHOUT_A_SUBJECT or score >= CLEAR_SCORE or not sentence.is_question:
        return False
    request_words = sentence.context.knowledge.intents.phrasings.request_words(intent)
    said = terms(re.sub(r"\$\w+", " ", replace(sentence, text=sentence.masked).respelt))
    return len(set(said) - set(terms(" ".join(request_words)))) >= MIN_UNEXPLAINED_WORDS


def _likely_intents(scores: dict[str, float], floor: float) -> list[str]:
    """The requests that the line may be, the likeliest first. When in doubt, there are none."""
    talk = max(scores["question"] + QUESTION_MARGIN, scores["finding"], scores["negation"])
    floor = max(floor, talk, max(scores.values()) - RUNNER_UP_MARGIN)
    return [intent for intent, score in scores.items() if score >= floor and intent not in _TALK]


def _is_possible(sentence: Sentence, intent: str) -> bool:
    """The vetoes: the verb must work here, and a question or a prohibition asks for no change."""
    if intent in _WITHOUT_A_VERB:
        return True
    if intent not in VERBS or (sentence.context.drill and intent not in _IN_A_DRILL):
        return False
    if intent not in CHANGE_BUILDERS:
        return True
    if len(sentence.text) > MAX_PROPOSED_CHARACTERS:
        return False
    if sentence.is_question:
        return intent in ("answer", "hint", "playbook")
    return not _forbids(sentence, intent)


def _forbids(sentence: Sentence, intent: str) -> bool:
    """A request that is negative by nature is forbidden only by its own verb, as in "don't remove it"."""
    if intent not in _MAY_BE_NEGATIVE:
        return bool(_FORBIDS.search("".join(sentence.clauses[:1])))
    forbidden = _FORBIDS.findall(sentence.text.lower())
    return not sentence.context.knowledge.intents.phrasings.opening_words(intent).isdisjoint(forbidden)


def _meaning_as(sentence: Sentence, intent: str) -> Command | Reply | None:
    """None if the sentence lacks what that intent needs."""
    if intent == "thanks":
        says_more = "?" in sentence.text or sentence.evidence or len(sentence.text.split()) > MAX_THANKS_WORDS
        return None if says_more else _small_talk("I'm here if you need me.")
    if intent == "run":
        buttons = run_buttons(sentence)
        return _proposal(buttons, "Not run yet.") if buttons else None
    if intent not in CHANGE_BUILDERS:
        command = read_command(sentence, intent)
        return None if command and command.changes else command
    buttons = change_buttons(sentence, intent)
    if intent == "playbook" and not buttons and _names_no_playbook(sentence):
        return Command(VERBS[intent], "")  # which lists the choices
    if buttons and sentence.evidence:
        remember_topic(sentence.context, DiscussedTopic("guide", sentence.text))
    return _proposal(buttons) if buttons else None


def _names_no_playbook(sentence: Sentence) -> bool:
    """True of "wrong playbook" and "which playbook is this?", and false of "the playbook says to wait"."""
    clauses = [replace(sentence, text=clause) for clause in sentence.clauses if "book" in clause.lower()]
    return bool(sentence.context.case) and any(not clause.argument("playbook") for clause in clauses)


def _states_something(sentence: Sentence, scores: dict[str, float]) -> bool:
    """Whether the line has something that its author may record in a case."""
    context = sentence.context
    if context.drill or context.request.outsider:
        return False
    if len(sentence.text) > MAX_PROPOSED_CHARACTERS or len(sentence.text.split()) < 2:
        return False
    if sentence.is_question or asks_for_a_fact(sentence.text) or asks_for_steps(sentence.text):
        tells_too = len(sentence.clauses) > 1 and bool(sentence.asserted_clauses)
        return tells_too and scores["finding"] >= MIN_SCORE
    return scores["question"] < CLEAR_SCORE or scores["finding"] >= MIN_SCORE


def _proposal(buttons: list[Button], text: str = NOT_RECORDED) -> Reply:
    return Reply([Paragraph(text)], buttons=buttons, data={"steps": []}, verb="propose")


def _small_talk(text: str) -> Reply:
    return Reply([Paragraph(text)], data={"steps": [], "answer": None}, verb="guide")
