"""An alert as a rule and a list of values, which can be compared whatever the alert's layout."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from dejahunt.knowledge.alerts import Alert, AlertField, FieldMeaning, read_alert
from dejahunt.knowledge.common import cached_property, clip, slug
from dejahunt.knowledge.history import HistoryRecord
from dejahunt.knowledge.indicators import DEFANGED_DOT, Indicator, IndicatorType, refang
from dejahunt.knowledge.search import terms
from dejahunt.knowledge.triage.forms import ValueKind, find_tokens, forms_of, literal_of

MAX_VALUES = 600  # an alert with more is never called routine, since the rest is not compared
MAX_RECORD_CHARACTERS = 10_000
QUOTED_CHARACTERS = 120
TITLE_SLOT = "*"
PLACE_KINDS = (ValueKind.PROGRAM, ValueKind.FILE, ValueKind.SITE)
# A label can mislead ("Provider: Tor", "App ID: …"), so these are still compared where both sides have them.
_ABOUT_THE_ALERT = (
    FieldMeaning.TITLE,
    FieldMeaning.PRODUCT,
    FieldMeaning.SEVERITY,
    FieldMeaning.TECHNIQUE,
    FieldMeaning.REFERENCE,
)
_WORKFLOW_LABEL = re.compile(r"link|owner|assign(?:ee|ed-to)|analyst|verdict|classification|resolution")
_WORKFLOW_STATE = re.compile(r"new|open|active|in-progress|triaged|closed|resolved|done")
_IDENTITY_KINDS = (ValueKind.HOST, ValueKind.EMAIL)
_ACCOUNTS = (IndicatorType.USER, IndicatorType.EMAIL)
_TITLE_SLOT_KINDS = (ValueKind.ADDRESS, ValueKind.DIGEST, ValueKind.NUMBER, ValueKind.SITE)
_BEFORE_A_NAME = frozenset({"account", "by", "device", "for", "from", "host", "on", "user"})
_AFTER_A_NAME = frozenset({"at", "from", "in", "on"})
_WORKSTATION = re.compile(
    r"(?<![a-z])(?:desktop|host|lap|laptop|lt|mac|nb|pc|win|wks|workstation|ws)(?![a-z])"
)
_PRIVILEGED = re.compile(r"admin|(?<![a-z])(?:adm|da|krbtgt|root|sa|service|svc|system)(?![a-z])")
_NEGATIONS = frozenset({"never", "no", "not", "without"})
_CLAUSE_END = re.compile(r"[,;|.](?:\s|$)")
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z])")
_SENTENCE_WORDS = 3
_NAME_WORDS = 3
_ACCOUNT_DOMAIN = re.compile(r"(?<![\w\\:.%$ -])(?:NT AUTHORITY|[\w-]{2,15})\\(?=[\w.$-]+(?![\w\\.$-]))")


class AlertPassage(NamedTuple):
    """One field of an alert, or one line that has no label."""

    text: str
    label: str = ""
    meaning: FieldMeaning = FieldMeaning.DESCRIPTION

    @property
    def is_sentence(self) -> bool:
        return self.meaning is FieldMeaning.DESCRIPTION

    @property
    def is_about_the_alert(self) -> bool:
        """Whether it seems to describe the alert and not the event, as an ID or a product's name does."""
        return self.meaning in _ABOUT_THE_ALERT


@dataclass(frozen=True, eq=False)
class AlertValue:
    """One address, path, name, number or word of an alert, and where it stands."""

    passage: AlertPassage
    start: int
    end: int
    kind: ValueKind
    chain: tuple[str, ...]
    traits: tuple[str, ...]
    slot: str  # its field's label, or in a sentence the words before it
    is_identity: bool  # a host or a user
    is_prose: bool  # an ordinary word of a sentence

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]

    @property
    def exact(self) -> str:
        return self.chain[-1]

    @property
    def is_connecting(self) -> bool:
        """Whether it is a plain word of a sentence, such as "then", which tells a reader nothing alone."""
        return self.passage.is_sentence and self.text.isalpha() and self.text.islower()

    @cached_property
    def literal(self) -> str:
        """Unlike `exact`, this keeps the numbers in a path or a URL."""
        return literal_of(self.text) if self.kind in PLACE_KINDS else self.exact

    @cached_property
    def forms(self) -> tuple[str, ...]:
        """What it can have in common with another value, the most specific first."""
        return (self.exact, *self.traits[::-1], *self.chain[-2::-1])

    @cached_property
    def is_privileged(self) -> bool:
        """Whether it is named as an administrator's or a service's account is."""
        name = self.exact.partition("@")[0]
        is_a_name = self.kind in (*_IDENTITY_KINDS, ValueKind.WORD) and not _WORKSTATION.search(name)
        return is_a_name and bool(_PRIVILEGED.search(name))

    @property
    def required_forms(self) -> tuple[str, ...]:
        """The forms that count as constants. A group of servers does, but workstations are all alike."""
        is_server = self.kind is ValueKind.HOST and not _WORKSTATION.search(self.exact)
        if self.is_identity and self.kind is not ValueKind.EMAIL and not is_server:
            return (self.exact,)
        return self.forms


@dataclass(frozen=True, eq=False)
class AlertValues:
    """A new or past alert, ready to be compared."""

    rule: tuple[str, ...]  # the words of its title, with TITLE_SLOT for any host, user or number
    values: tuple[AlertValue, ...]
    indicators: tuple[Indicator, ...]

    def has_rule_of(self, other: "AlertValues") -> bool:
        """Whether the titles agree. One side may have a name as a word, where only the other labelled it."""
        if len(self.rule) != len(other.rule):
            return set(self.rule) ^ set(other.rule) <= {TITLE_SLOT}
        pairs = zip(self.rule, other.rule, strict=True)
        return all(
            own == theirs
            or (own == TITLE_SLOT and theirs in other.forms)
            or (theirs == TITLE_SLOT and own in self.forms)
            for own, theirs in pairs
        )

    def beside(self, value: AlertValue, offset: int) -> str:
        """The value just before or after one of its own, or nothing."""
        position = self._positions.get(value)
        if position is None or not 0 <= position + offset < len(self.values):
            return ""
        return self.values[position + offset].exact

    @cached_property
    def forms(self) -> frozenset[str]:
        return frozenset(form for value in self.values for form in value.forms)

    @cached_property
    def terms(self) -> frozenset[str]:
        """The search terms of its values, apart from hosts, users and numbers."""
        telling = [value.text for value in self.values if not value.is_identity and not value.exact.isdigit()]
        return frozenset(terms(" ".join(telling)))

    @cached_property
    def slots(self) -> frozenset[str]:
        return frozenset(value.slot for value in self.values if value.slot)

    @cached_property
    def _positions(self) -> dict[AlertValue, int]:
        return {value: position for position, value in enumerate(self.values)}


def quote(run: Sequence[AlertValue]) -> str:
    """The text of neighbouring values. A short field is given whole: `Acme Ltd` says more than `Ltd`."""
    passage = run[0].passage
    if not passage.is_sentence and len(passage.text) <= QUOTED_CHARACTERS:
        return passage.text
    text = passage.text[run[0].start : run[-1].end]
    if text.count("(") > text.count(")") and passage.text.startswith(")", run[-1].end):
        text += ")"
    return clip(text, QUOTED_CHARACTERS)


def values_of_alert(alert: Alert) -> AlertValues:
    return _read_values(alert, alert.title, entities=())


@lru_cache(maxsize=2048)  # a storm of one rule's alerts is compared with the same records again and again
def values_of_record(record: HistoryRecord) -> AlertValues:
    """The alert that a case began under, or else an incident's title, description and entities."""
    if record.alert:
        return values_of_alert(read_alert(record.alert[:MAX_RECORD_CHARACTERS]))
    text = f"{record.title}\n{record.description[:MAX_RECORD_CHARACTERS]}"
    alert = read_alert(text)
    written = text.casefold().replace("\\\\", "\\")
    entities = tuple(
        indicator
        for indicator in record.indicators
        if indicator not in alert.indicators
        and indicator.value.casefold().removeprefix("http://") not in written
    )
    return _read_values(alert, read_alert(record.title).title or record.title, entities)


def _read_values(alert: Alert, title: str, entities: tuple[Indicator, ...]) -> AlertValues:
    indicators = (*alert.indicators, *entities)
    names = {
        indicator.value.casefold()
        for indicator in indicators
        if indicator.kind in (IndicatorType.HOST, IndicatorType.USER)
    }
    names |= {indicator.value.partition("@")[0] for indicator in indicators if indicator.kind in _ACCOUNTS}
    passages = [_passage_of(field, alert) for field in alert.fields if _is_comparable(field, title)]
    lines = [line for line in alert.prose if line != title]
    passages += [AlertPassage(sentence) for line in lines for sentence in _SENTENCE_END.split(line)]
    passages += [AlertPassage(layer.text, "Decoded", FieldMeaning.COMMAND) for layer in alert.decoded]
    passages += [AlertPassage(entity.value, meaning=FieldMeaning.OTHER) for entity in entities]
    found = (value for passage in passages for value in _passage_values(passage, names))
    values = list(islice(found, MAX_VALUES + 1))

    rule, title_values = _split_title(title, names)
    in_body = {value.exact for value in values}
    values += [value for value in title_values if value.exact not in in_body]
    return AlertValues(rule, tuple(values), indicators)


def _passage_of(field: AlertField, alert: Alert) -> AlertPassage:
    """An alert has one severity, so a risk that is given beside it is the event's."""
    is_event_risk = field.meaning is FieldMeaning.SEVERITY and len(alert.values(FieldMeaning.SEVERITY)) > 1
    return AlertPassage(field.value, field.label, FieldMeaning.OTHER if is_event_risk else field.meaning)


def _is_comparable(field: AlertField, title: str) -> bool:
    """Whether a field says something of the event, as its time, severity and place in the queue do not."""
    if field.meaning is FieldMeaning.TIME:
        return not re.search(r"\d|day|now|ago", field.value)
    if field.meaning is FieldMeaning.SEVERITY:
        return "risk" in field.label.lower()  # of a sign-in or a user, say
    if field.meaning is FieldMeaning.TITLE:
        return not title or title not in field.value
    is_workflow = _WORKFLOW_LABEL.fullmatch(slug(field.label)) or _WORKFLOW_STATE.fullmatch(slug(field.value))
    return not (is_workflow and (field.meaning is FieldMeaning.REFERENCE or slug(field.label) == "status"))


def _split_title(title: str, names: set[str]) -> tuple[tuple[str, ...], list[AlertValue]]:
    """The words that name the rule, and the values that fill its slots, as in "Failed sign-ins for dkim"."""
    words: list[str] = []
    slot_values: list[AlertValue] = []
    values = list(_passage_values(AlertPassage(title), names))
    exacts = ["", *(value.exact for value in values), ""]
    for before, value, after in zip(exacts, values, exacts[2:], strict=False):
        stands_for_a_name = before in _BEFORE_A_NAME and (not after or after in _AFTER_A_NAME)
        is_a_last_file = not after and value.kind in (ValueKind.PROGRAM, ValueKind.FILE)
        if value.is_identity or value.kind in _TITLE_SLOT_KINDS or stands_for_a_name or is_a_last_file:
            is_identity = value.is_identity or value.kind is ValueKind.WORD
            slot_values.append(replace(value, is_identity=is_identity, is_prose=False))
            if words[-1:] != [TITLE_SLOT]:
                words.append(TITLE_SLOT)
        else:
            words.append(value.text.casefold())
    return tuple(words), slot_values


def _passage_values(passage: AlertPassage, names: set[str]) -> Iterator[AlertValue]:
    passage = passage._replace(text=_ACCOUNT_DOMAIN.sub("", refang(passage.text).replace(DEFANGED_DOT, ".")))
    is_sentence = passage.is_sentence
    for clause in _clauses(passage.text):
        is_a_name = passage.meaning in (FieldMeaning.HOST, FieldMeaning.USER) and len(clause) <= _NAME_WORDS
        is_spoken = (
            is_sentence and passage.text.count(" ", clause[0][0], clause[-1][1]) >= _SENTENCE_WORDS - 1
        )
        words_before: list[str] = []
        for position, (start, end) in enumerate(clause):
            token = passage.text[start:end]
            is_named = token.casefold() in names or token.casefold().partition(".")[0] in names
            if is_named and "@" not in token and passage.meaning is FieldMeaning.HOST:
                token = token.partition(".")[0]  # products disagree on whether a host has its domain
            kind, chain, traits = forms_of(token)
            is_identity = kind in _IDENTITY_KINDS or (kind is ValueKind.WORD and (is_named or is_a_name))
            is_ordinary = token.isalpha() and (token.islower() or (position == 0 and token.istitle()))
            is_prose = is_spoken and is_ordinary and not is_identity and token not in _NEGATIONS
            slot = " ".join(words_before[-2:]) if is_sentence else f"{slug(passage.label)}:".lstrip(":")
            yield AlertValue(passage, start, end, kind, chain, traits, slot, is_identity, is_prose)
            words_before = [*words_before[-1:], token.casefold()] if is_prose else []


def _clauses(text: str) -> Iterator[list[tuple[int, int]]]:
    """The positions of the values in each clause of a sentence, or each item of a list."""
    clause: list[tuple[int, int]] = []
    for count, (start, end) in enumerate(find_tokens(text)):
        if count > MAX_VALUES:
            break
        if clause and _CLAUSE_END.search(text, clause[-1][1], start):
            yield clause
            clause = []
        clause.append((start, end))
    if clause:
        yield clause
