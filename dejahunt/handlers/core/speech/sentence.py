"""A line of plain speech in its conversation: the case, the message above and the last topic."""

import re
from dataclasses import dataclass, field, replace

from dejahunt.handlers.core.alert_above import alert_above
from dejahunt.handlers.core.context import HandlerContext
from dejahunt.handlers.core.speech.topics import last_hunt, last_topic
from dejahunt.handlers.core.speech.utterance import Utterance, as_argument
from dejahunt.handlers.views import profile_of
from dejahunt.knowledge.alerts import read_alert
from dejahunt.knowledge.cases import ASSET_TYPES
from dejahunt.knowledge.common import UserError, cached_property
from dejahunt.knowledge.indicators import Indicator
from dejahunt.knowledge.search import terms
from dejahunt.knowledge.store import DiscussedTopic

NOTES_READ = 5

_PASTED = re.compile(r"[^\n:`]{0,200}(?::\s|\n|(?=`))(.+)", re.DOTALL)
_LAST_CLAUSE = re.compile(r"(?<=\S)(?:,|[.!;] | [-–—] | so )([\w\s'’]{1,100})[.!?]*$")
_THIS = re.compile(r"\b(this|these|above|alert)\b", re.IGNORECASE)
# How the names of indicator types begin, by the word that people use for them.
_KINDS = {
    **dict.fromkeys(["ip", "address"], ("ip",)),
    **dict.fromkeys(["host", "machine", "box", "server", "laptop"], ("host",)),
    **dict.fromkeys(["user", "account"], ("user",)),
    **dict.fromkeys(["domain", "url", "link"], ("domain", "url")),
    "hash": ("md5", "sha"),
    "file": ("file", "path"),
    "key": ("cloud_key",),
    "sender": ("email",),
}
_ASSET_KINDS = {
    **dict.fromkeys(["host", "machine", "box", "server", "laptop", "device", "it"], ("host",)),
    **dict.fromkeys(["user", "account", "sessions", "password"], ("user", "email")),
}
_THAT = re.compile(r"\b(this|that|these|those)\b", re.IGNORECASE)
_THAT_VALUE = re.compile(
    rf"\b(?:that|this|those|these|same|her|his) ({'|'.join(_KINDS)})(?:e?s)?\b", re.IGNORECASE
)
# A period or a kind of event narrows a search, and leaves open what is sought.
_NO_SUBJECT = re.compile(
    r"(?:(?:in|over|for|the|last|past|since|\d\w*|hours?|days?|weeks?|months?"
    r"|click(?:ed)?|links?|logons)\b\s*)+"
)


@dataclass(frozen=True)
class Sentence(Utterance):
    """An utterance, with what is needed to tell what it refers to."""

    context: HandlerContext = field(kw_only=True)

    @classmethod
    def said(cls, context: HandlerContext, text: str) -> "Sentence":
        case = None if context.drill else context.case
        return cls(text, tuple(case.indicators) if case else (), context=context)

    @cached_property
    def topic(self) -> DiscussedTopic | None:
        return last_topic(self.context)

    @cached_property
    def respelt(self) -> str:
        """The text in lower case with its slips corrected, to look for words in."""
        return self.context.knowledge.intents.phrasings.correct_spelling(self.text.lower())

    @property
    def likeliest_intent(self) -> str:
        return next(iter(self.context.knowledge.intents.scores(self.masked)))

    @property
    def parent(self) -> str:
        return self.context.request.parent

    @property
    def is_under_alert(self) -> bool:
        """A line of prose above may be an alert or a colleague's remark. A language model takes either."""
        alert = alert_above(self.context.request)
        if alert and alert.is_alert:
            return True
        is_remark = self.context.knowledge.assistant or self.parent.strip().endswith("?")
        return bool(self.parent.strip()) and not is_remark

    @property
    def pasted(self) -> str:
        """What follows the request after a colon, on a new line or as code."""
        match = _PASTED.match(self.text)
        return match[1].strip() if match else ""

    def argument(self, intent: str, *, at_end: bool = True) -> str:
        """The text, less the words with which people ask for this intent."""
        return self.without(self.context.knowledge.intents.phrasings.request_words(intent), at_end=at_end)

    def title(self, intent: str) -> str:
        """Its argument, whose last words are kept unless they are a clause such as ", start a case"."""
        closing = _LAST_CLAUSE.search(self.text)
        if closing and not replace(self, text=closing[1]).argument(intent):
            return replace(self, text=self.text[: closing.start()]).argument(intent, at_end=False)
        return self.argument(intent, at_end=False)

    def subject(self, intent: str) -> str:
        """Its argument, or else what it points back to. Empty means the message above, or the case."""
        argument = self.with_values_named().argument(intent)
        if argument and not _NO_SUBJECT.fullmatch(argument):
            return argument
        return f"{self.referent_for(intent)} {argument}".strip()

    def with_values_named(self) -> "Sentence":
        """With the values that they mean in the place of phrases such as "that IP"."""
        return replace(self, text=_THAT_VALUE.sub(self._values_meant, self.text, count=2))

    def require_values_named(self) -> None:
        """Refuse "that key" if no key has come up, since the verb would take something else for it."""
        phrase = _THAT_VALUE.search(self.text)
        if phrase and phrase[0].lower().startswith(("that", "those")):
            is_named = self.values or self.pasted or self._values_meant(phrase) != phrase[0]
            if not is_named:
                raise UserError("ambiguous", f"I cannot tell which {phrase[1].lower()} you mean. Name it.")

    def referent(self) -> str:
        """The last topic. "This" is rather the alert above or the case, which a handler finds itself."""
        is_at_hand = bool(self.parent or self.context.case or self.context.drill)
        is_follow_up = (self.points_back or self.platforms) and not _THIS.search(self.text)
        if self.topic and self.topic.text and (is_follow_up or not is_at_hand):
            return self.topic.text
        if not is_at_hand:
            fix = "Name it, or ask under the message that you mean."
            raise UserError("usage", f"I have nothing earlier here that this could refer to. {fix}")
        return ""

    def referent_for(self, verb: str) -> str:
        return self._to_hunt_for() if verb == "hunt" else self.referent()

    def _to_hunt_for(self) -> str:
        """What "it" can be hunted by. In a case, that is seldom the words of the last thing said."""
        referent = self.referent()
        hunted = last_hunt(self.context)
        if hunted and self.platforms and not _THAT.search(self.text):  # "the same for Defender"
            return hunted.text
        was_a_question = self.topic and self.topic.verb == "guide"
        if not (referent and was_a_question and (self.context.case or self.parent)):
            return referent
        values = Utterance(referent, self.case_values).values
        if indicators := [as_argument(value) for value in values if value.kind not in ASSET_TYPES]:
            return " ".join(indicators)
        profile = profile_of(self.context, referent)
        # A report such as "we isolated the host" has a nearest technique too.
        if profile.techniques and replace(self, text=referent).likeliest_intent in ("finding", "question"):
            return profile.techniques[0].id
        return hunted.text if hunted else ""

    def assets_meant(self, clause: str) -> list[Indicator]:
        """For "her account", "the box" or "it": the line's assets of that kind, or the case's only one."""
        for word in re.findall(r"[a-z]+", clause.lower()):
            kinds = _ASSET_KINDS.get(word, ())
            if meant := [value for value in self.values if value.kind in kinds]:
                return meant
            for kind in kinds:
                if meant := [value for value in self._values_of_case if value.kind == kind]:
                    return meant if len(meant) == 1 else []
        return []

    @cached_property
    def _values_of_case(self) -> list[Indicator]:
        """Its evidence, and whatever only its title names."""
        title = self.context.case.title if self.context.case else None
        return list(dict.fromkeys([*self.case_values, *Utterance(title or "").values]))

    def _values_meant(self, phrase: re.Match[str]) -> str:
        """For "that IP": the addresses of the last topic, or else of the message above or of the case."""
        kinds = _KINDS[phrase[1].lower()]
        if self.values or self.pasted:
            return phrase[0]
        topic = self.topic.text if self.topic else ""
        said = Utterance(topic, self.case_values).values
        decoded = read_alert(topic).indicators
        inside = [part for value in (*said, *decoded) for part in value.components]  # a URL's address
        notes = self.context.case.notes if self.context.case else []
        noted = Utterance("\n".join(notes[-NOTES_READ:])).values
        for values in (said, decoded, inside, Utterance(self.parent).values, self._values_of_case, noted):
            if meant := [as_argument(value) for value in values if value.kind.startswith(kinds)]:
                return " ".join(meant)
        return phrase[0]

    def playbook_named(self, name: str) -> str | None:
        """The ID of the playbook of that name, or else of the shortest title that has its words."""
        visible = self.context.knowledge.playbooks.visible_to(self.context.viewer)
        wanted = set(terms(name))
        fitting = [each for each in visible.searchable if wanted and wanted <= set(terms(each.title))]
        named = visible.matching_name(name) or sorted(fitting, key=lambda document: len(document.title))
        return named[0].id if named else None
