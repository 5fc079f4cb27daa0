"""From what an analyst typed to an Intent."""

import re
from dataclasses import replace
from datetime import datetime

from dejahunt.knowledge.errors import Caveat, UserError
from dejahunt.knowledge.hunting.intent.gap import DETERMINERS, JOINING, KIN, NARROWING, WRITING, Gap
from dejahunt.knowledge.hunting.intent.guesses import Guess, Label, is_plain, label_in
from dejahunt.knowledge.hunting.intent.model import SCOPES, TOPICS, Intent, Sort, Value
from dejahunt.knowledge.hunting.intent.roles import Roles
from dejahunt.knowledge.hunting.intent.shapes import by_label, by_shape, has_wildcard
from dejahunt.knowledge.hunting.intent.tokens import BREAK, CLOSE, EXCEPT, OPEN, TIME, Token, tokenise
from dejahunt.knowledge.hunting.intent.vocabulary import LONGEST_PHRASE, Vocabulary
from dejahunt.knowledge.indicators.secrets import MASK

_GRAMMAR = JOINING | NARROWING | {EXCEPT}
_SWITCH = re.compile(r"(?:--?|/)[a-z][\w-]*")
_BEFORE_A_SWITCH = 3  # words, as in `vssadmin delete shadows /all`
_MASKED = "Part of that looked like a secret, so it was masked before I read it, and is not hunted."
_ANY_DOMAIN = "Where a log names accounts as `name@domain`, the excluded name is left out in every domain."
_NO_GAPS = "I cannot leave a stretch of time out. Give the one to search first, as in `hunt last 3 days rdp`."


def read_intent(text: str, vocabulary: Vocabulary, now: datetime) -> Intent:
    split = tokenise(text, now)
    intent = _Reader(split.tokens, vocabulary, roles := Roles(vocabulary)).read()
    if roles.has_stray_writer:  # requiring it of anything but a file would give a query that cannot match
        intent = _Reader(split.tokens, vocabulary, Roles(vocabulary, reads_writers=False)).read()
    if len(set(split.windows)) > 1:
        raise UserError("usage", "That gives more than one stretch of time. Keep one, or give a range.")
    return replace(
        intent, window=next(iter(split.windows), None), platforms=tuple(dict.fromkeys(split.platforms))
    )


class _Reader:
    """Goes from left to right. A label, an exclusion or a preposition reaches to the end of its list."""

    def __init__(self, tokens: list[Token], vocabulary: Vocabulary, roles: Roles) -> None:
        self._tokens = [Token(BREAK), *tokens[::-1]]
        self._vocabulary = vocabulary
        self._roles = roles
        self._label: Label | None = None
        self._gap = Gap()
        self._aside = False  # in brackets that opened within an exclusion
        self._unused: list[str] = []
        self._caveats: list[Caveat] = []

    def read(self) -> Intent:
        while self._tokens:
            token = self._tokens.pop()
            if MASK in token.text:
                self._caveats.append(Caveat("masked", _MASKED))
            elif token.word in (BREAK, TIME, OPEN, CLOSE):
                self._punctuate(token.word)
            elif self._starts_a_command(token):
                continue
            elif found := self._values(token):
                self._place(found, token)
            else:
                self._pass_over(token)
        intent = self._roles.intent()
        caveats = dict.fromkeys([*self._caveats, *self._roles.caveats])
        return replace(intent, unused=tuple(self._unused), caveats=tuple(caveats))

    @property
    def _excluding(self) -> bool:
        return self._roles.in_an_exclusion(self._gap)

    def _punctuate(self, mark: str) -> None:
        gap = self._gap
        if (
            mark == TIME
            and self._excluding
            and not gap.unknown
            and (gap.excludes or gap.ends_in("and", "or"))
        ):
            raise UserError("usage", _NO_GAPS)
        if mark == OPEN:
            self._aside = self._excluding
            gap.words += [OPEN] * self._aside
        elif mark == CLOSE and self._aside:
            self._aside = False
        elif mark == TIME and self._excluding and not gap.excludes:
            self._label, gap.interrupted = None, True
        else:
            self._roles.close(gap)
            if gap.excludes and gap.unknown:
                advice = "Name a host, user, address or process, or put the text in quotes."
                self._caveats.append(Caveat("unused", f"I could not exclude `{gap.unknown[-1]}`. {advice}"))
            self._label, self._gap = None, Gap()

    def _starts_a_command(self, token: Token) -> bool:
        """`net user /add` is read as `net` with "user" and "/add"."""
        ahead = [each.word for each in self._tokens[: -_BEFORE_A_SWITCH - 2 : -1]]
        length = next((at + 1 for at, word in enumerate(ahead) if _SWITCH.fullmatch(word)), 0)
        is_prose = any(not word.isalpha() or self._vocabulary.is_filler(word) for word in ahead[: length - 1])
        is_program = self._vocabulary.is_program(token.word) or re.fullmatch(r"[\w.-]+\.exe", token.word)
        if not length or is_prose or not is_program or EXCEPT in ahead[:length]:
            return False
        arguments = [self._tokens.pop().text for _ in range(length)]
        while _SWITCH.fullmatch(self._tokens[-1].word):
            arguments.append(self._tokens.pop().text)
        if self._excluding:
            self._place([Value(Sort.TEXT, " ".join(arguments))], token)
            return True
        self._place([Value(Sort.PROCESS, token.text)], token)
        for at, argument in enumerate(arguments):
            self._gap.words.append("and" if at else "with")
            self._place([Value(Sort.TEXT, argument)], Token(argument))
        return True

    def _values(self, token: Token) -> list[Value]:
        text, label = token.text, self._label.sort if self._label else None
        if self._label and (token.quoted or self._label.insistent) and token.word not in JOINING:
            return by_label(self._label.sort, text)
        if token.quoted:
            return by_shape(text) or [Value(Sort.TEXT, text)]
        if (labelled := label_in(text)) and labelled[0].insistent and not labelled[1].startswith("//"):
            return []
        shaped = by_shape(text)
        sort = shaped[0].sort if shaped else None
        if label is Sort.USER and sort in (Sort.EMAIL, Sort.DOMAIN):
            return by_label(label, text)
        if sort is Sort.EMAIL and self._names_an_account():
            return by_label(Sort.USER, text)
        if label in (Sort.HOST, Sort.FILE) and sort in (Sort.DOMAIN, Sort.PROCESS):
            return by_label(label, text)
        guess = Guess(self._vocabulary, text, self._label, self._gap, self._excluding)
        if shaped and not (sort is Sort.DOMAIN and guess.is_machine()):
            return shaped
        return self._named(token) or self._guessed(guess)

    def _named(self, token: Token) -> list[Value]:
        ahead = [token, *self._tokens[:-LONGEST_PHRASE:-1]]
        plain = [bool(re.fullmatch(r"[^\W_][\w'/.-]*", each.word)) for each in ahead]
        found = self._vocabulary.phrase([each.word for each in ahead[: [*plain, False].index(False)]])
        if not found or self._only_describes(self._tokens[-found[1] : -found[1] - 2 : -1]):
            return []
        topic, length = found
        del self._tokens[len(self._tokens) - length + 1 :]
        if length == 1 and self._vocabulary.program(token.word):
            self._roles.programs[topic] = Value(Sort.PROCESS, token.word)
        return [topic]

    def _only_describes(self, ahead: list[Token]) -> bool:
        """In "except our scanner 10.0.0.5" it is the address that is excluded, and not scanning."""
        following = next(token.text for token in [*ahead, Token(BREAK)] if token.word != OPEN)
        names_it = bool(by_shape(following) or label_in(following)) or (
            following.isupper() and not is_plain(following)
        )
        return self._excluding and (self._aside or self._gap.has(DETERMINERS) or names_it)

    def _guessed(self, guess: Guess) -> list[Value]:
        found = guess.values()
        spelt_out = self._label and self._label.sort is Sort.USER and self._gap.ends_in("by")
        if found and found[0].sort in SCOPES and is_plain(guess.text) and not spelt_out:
            sort, text = found[0].sort, guess.text
            said = (
                f"I took `{text}` for a {sort}'s name. Leave it out if it is not, or write `{sort}:{text}`."
            )
            self._caveats.append(Caveat("guessed", said))
        return found

    def _names_an_account(self) -> bool:
        """An e-mail address does in "inbox rules for kim@example.com", and does not by itself."""
        after_a_topic = any(value.sort in TOPICS for value in self._roles.sought)
        introduced = self._gap.ends_in("for", "against", "on", "of", EXCEPT)
        return self._gap.ends_in("by") or (after_a_topic and introduced) or self._gap.continues(Sort.USER)

    def _pass_over(self, token: Token) -> None:
        insisted = bool(self._label and self._label.insistent)
        if not (insisted or token.quoted) and (labelled := label_in(token.text)):
            self._label, rest = labelled
            self._gap.of_files |= self._label.sort is Sort.FILE
            self._tokens += [Token(rest)] * bool(rest)
            return
        self._gap.words.append(token.word)
        if token.word in KIN:
            self._unused.append(token.text)  # until a process follows
        elif insisted or not (token.word in _GRAMMAR or self._is_filler(token.text)):
            self._unused.append(token.text)
            self._gap.unknown.append(token.word)
        if insisted or token.word not in JOINING | {"named", "called"}:
            self._label = None

    def _is_filler(self, text: str) -> bool:
        """In "outside the US" and "except IT", a short word is what is excluded."""
        return self._vocabulary.is_filler(text) and not (self._gap.excludes and text in ("US", "IT"))

    def _place(self, found: list[Value], token: Token) -> None:
        first, gap = found[0], self._gap
        if first.sort is not Sort.PORT and found[-1].sort is Sort.PORT:
            said = f"`{first.text}` is matched on any port, not only {found.pop().text}."
            self._caveats.append(Caveat("unused", said))
        if first.sort is Sort.TEXT and has_wildcard(first.text):
            self._caveats.append(Caveat("guessed", "A `*` in the text is taken to stand for any characters."))
        if first.sort is Sort.USER and "\\" in token.text and self._excluding:
            found = [Value(Sort.USER, token.text.lower())]
            self._caveats.append(Caveat("guessed", _ANY_DOMAIN))
        for value in found:
            self._gap = Gap(self._roles.place(value, self._gap))
        if gap.has(KIN) and any(
            each.sort is Sort.PARENT for each in (*self._roles.required, *self._roles.excluded)
        ):
            self._unused = [word for word in self._unused if word.lower() not in KIN]
        if self._roles.writers:
            self._unused = [word for word in self._unused if word.lower() not in WRITING]
        goes_on = self._label and self._list_goes_on(token)
        self._label = replace(self._label, insistent=False) if self._label and goes_on else None

    def _list_goes_on(self, token: Token) -> bool:
        """A quotation after `user kim,` is text to find, but after `user "Kim Lee",` it is another user."""
        ahead = self._tokens[:-3:-1]
        return len(ahead) == 2 and ahead[0].word in JOINING and (token.quoted or not ahead[1].quoted)
