"""Guesses what a plain word stands for, from the label or the words before it."""

import re
from dataclasses import dataclass

from dejahunt.knowledge.hunting.intent.connecting_words import CONJUNCTIONS, LINEAGE_NOUNS, ConnectingWords
from dejahunt.knowledge.hunting.intent.model import SCOPE_TYPES, HuntValue, ValueType
from dejahunt.knowledge.hunting.intent.shapes import parse_ports, values_of_type
from dejahunt.knowledge.hunting.intent.tokens import EXCEPT
from dejahunt.knowledge.hunting.intent.vocabulary import HuntVocabulary, word_set

_LABEL_WORDS = {
    ValueType.HOST: "host hostname device computer machine endpoint server workstation",
    ValueType.USER: "user username account",
    ValueType.PORT: "port",
    ValueType.PROCESS: "process processes program binary",
    ValueType.FILE: "file filename path",
    ValueType.DOMAIN: "domain",
    ValueType.ADDRESS: "ip address cidr subnet hash md5 sha1 sha256 url email",  # told apart by shape
    ValueType.TEXT: "cmd cmdline text string",
    ValueType.SESSION: "session",
}
_LABELS = {word: value_type for value_type, words in _LABEL_WORDS.items() for word in words.split()}
_LABELS_WITH_COLON = _LABELS | {"parent": ValueType.PARENT, "folder": ValueType.FOLDER}
_LABELS_WITH_COLON |= dict.fromkeys(("action", "api", "event", "eventname", "eventtype"), ValueType.ACTION)
_NEVER_NAMES = CONJUNCTIONS | LINEAGE_NOUNS | {EXCEPT}
_WELL_KNOWN_ACCOUNTS = word_set("admin administrator guest root system")
_HOSTNAME = re.compile(
    r"(?!(?:cve|ms\d\d|apt|unc|storm|utf|sha|aes)-?\d|(?:s3|ec2)$)[a-z][\w-]*(?:\d|-\*)[\w*-]*(?:\.[\w.-]+)?",
    re.I,
)
_MIN_SESSION_CHARACTERS = 8
_REPORTING_VERBS = "says|said|tells|told|claims|thinks|thought|swears|swore|denies|insists|admits|remembers"
_VERB = re.compile(rf"[a-z-]{{2,}}ing|[a-z-]{{3,}}ed|{_REPORTING_VERBS}", re.I)


@dataclass(frozen=True)
class ValueLabel:
    """A word that gives the type of what follows it, such as `user`, `hosts` or `port:`."""

    type: ValueType
    plural: bool = False
    explicit: bool = False  # written with `:` or `=`, so what follows is a name however ordinary it looks
    rest: str = ""  # what follows the `:` or `=` in the same word


def parse_label(word: str) -> ValueLabel | None:
    """The label that a word is, or starts with."""
    name, colon, rest = re.findall(r"(?s)^([^:=]*)([:=]?)(.*)", word)[0]
    name = name.lower()
    labels = _LABELS_WITH_COLON if colon else _LABELS
    value_type = labels.get(name) or labels.get(name.removesuffix("s"))
    if value_type is None:
        return None
    return ValueLabel(value_type, plural=name not in labels, explicit=bool(colon), rest=rest)


@dataclass(frozen=True)
class WordInContext:
    """A word whose shape does not give its type, with the context from which to guess it."""

    text: str
    label: ValueLabel | None
    before: ConnectingWords
    in_exclusion: bool
    vocabulary: HuntVocabulary

    def guess_values(self) -> list[HuntValue]:
        text, label, before = self.text, self.label, self.before
        program = self.vocabulary.program(text)
        if program and label and label.type is ValueType.PROCESS:
            return [program]
        if text.lower() in _NEVER_NAMES or parse_label(text):
            return [program] if program else []
        if label and self._fits(label) and (labelled := values_of_type(label.type, text)):
            return labelled
        if self.looks_like_hostname():
            return values_of_type(ValueType.HOST, text)
        if text.isdecimal() and (before.ends_in("on", "over") or before.continues_list_of(ValueType.PORT)):
            return parse_ports(text)
        if program:
            return [program]
        return self._guess_user_or_host()

    def looks_like_hostname(self) -> bool:
        text, before = self.text, self.before
        if not _HOSTNAME.fullmatch(text) or self.vocabulary.program(text) or self._is_ordinary():
            return False
        if "." in text:
            return before.ends_in("on")
        if (
            self.in_exclusion
            or before.ends_in("from", "on", "to")
            or before.continues_list_of(ValueType.HOST)
        ):
            return True
        return "-" in text and text.isupper()

    def _guess_user_or_host(self) -> list[HuntValue]:
        before = self.before
        if not self._could_be_name() or self.vocabulary.is_adversary(self.text):
            return []
        if before.ends_in("by") and "spawned" not in before.words:
            return values_of_type(ValueType.USER, self.text)
        if before.previous and before.continues_list_of(*SCOPE_TYPES) and self._is_list_item():
            return values_of_type(before.previous.type, self.text)
        return []

    def _fits(self, label: ValueLabel) -> bool:
        """In "machines contacting", the label is the subject of a sentence and labels nothing."""
        if label.type is ValueType.USER:
            # People's names are often plain words, or end like verbs.
            follows_by_user = not label.plural and self.before.ends_in("by")
            return self._could_be_name() or (follows_by_user and not self._is_ordinary())
        if label.type is ValueType.SESSION:
            return len(self.text) >= _MIN_SESSION_CHARACTERS and not is_plain_word(self.text)
        if label.plural and is_plain_word(self.text) and not self.text.isupper():
            return False
        return self._could_be_name()

    def _is_list_item(self) -> bool:
        """A wrong name does no harm among exclusions, but in a scope it has to look like a name."""
        return self.before.ends_in(",", "and", "or") and (self.in_exclusion or self.text.isupper())

    def _could_be_name(self) -> bool:
        if self.text.lower() in _WELL_KNOWN_ACCOUNTS:
            return True
        return not self._is_ordinary() and not _VERB.fullmatch(self.text)

    def _is_ordinary(self) -> bool:
        return self.vocabulary.is_ordinary(self.text)


def is_plain_word(text: str) -> bool:
    """Whether the text could be a word of English."""
    if "-" in text and text.isupper():
        return False
    return text.replace("-", "").replace("'", "").isalpha()
