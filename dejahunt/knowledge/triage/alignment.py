"""Pairs each value of an alert with the one that stands in its place in a past alert, in any layout."""

from collections import Counter, deque
from collections.abc import Callable, Hashable
from functools import partial
from itertools import groupby

from dejahunt.knowledge.triage.forms import ValueKind
from dejahunt.knowledge.triage.values import AlertValue, AlertValues
from dejahunt.knowledge.triage.variation import CONSTANT_SHARE, MIN_CLOSURES


class AlertAlignment:
    """A one-to-one pairing of an alert's values with a closure's, the surest pairs first.

    A value whose slot both sides have is paired only within that slot, so a parent and its child cannot swap.
    """

    def __init__(self, alert: AlertValues, closure: AlertValues, support: Counter[str], total: int) -> None:
        """`support` counts how many of the rule's `total` harmless closures have each form."""
        self.counterparts: dict[AlertValue, AlertValue] = {}
        self._left_over = list(closure.values)
        self._connecting_words: set[AlertValue] = set()
        self._alert = alert
        self._closure = closure
        self._support = support
        self._total = total
        self._shared_slots = alert.slots & closure.slots

        self._pair_by(partial(self._form_at, -1))
        self._drop_notes()
        for depth in (2, 1, 0):
            self._pair_by(partial(self._form_at, depth))
        self._pair_by(partial(self._kind_beside, -1))
        self._pair_by(partial(self._kind_beside, 1))
        self._pair_by(self._is_a_name)
        self._pair_by(lambda value: value.kind)
        # What remains is unlike the alert's, and is paired to say what has replaced what.
        self._pair_by(partial(self._neighbour, -1), replacing=True)
        self._pair_by(lambda value: value.kind, replacing=True)
        self._pair_by(lambda value: not value.passage.is_about_the_alert, replacing=True)
        self._unpair_reordered()

    @property
    def lacking(self) -> list[AlertValue]:
        """The closure's values for which the alert has nothing."""
        left_over = [past for past in self._left_over if past not in self._connecting_words]
        return [past for past in left_over if not past.passage.is_about_the_alert]

    def _place(self, value: AlertValue) -> str:
        return value.slot if value.slot in self._shared_slots else ""

    def _pair_by(self, key: Callable[[AlertValue], Hashable], *, replacing: bool = False) -> None:
        """Pair the remaining values that have the same place and key, in order. A false key pairs nothing."""
        waiting: dict[Hashable, deque[AlertValue]] = {}
        for past in self._left_over:
            if (found := key(past)) and (not replacing or self._is_replaceable(past)):
                waiting.setdefault((self._place(past), found), deque()).append(past)
        if not waiting:
            return
        for value in self._alert.values:
            if value in self.counterparts:
                continue
            candidates = waiting.get((self._place(value), key(value)))
            if candidates and (replacing or self._may_pair(value, candidates[0])):
                self.counterparts[value] = candidates.popleft()
        taken = set(self.counterparts.values())
        self._left_over = [past for past in self._left_over if past not in taken]

    def _may_pair(self, value: AlertValue, past: AlertValue) -> bool:
        """An ID or a product's name must not take the place of something that happened."""
        is_frame = value.passage.is_about_the_alert or past.passage.is_about_the_alert
        return not is_frame or bool(self._place(value)) or value.chain[0] == past.chain[0]

    def _is_replaceable(self, past: AlertValue) -> bool:
        if self._place(past):
            return True
        is_incidental = past.passage.is_about_the_alert or past in self._connecting_words
        return not is_incidental and self._support[past.exact] >= MIN_CLOSURES

    def _drop_notes(self) -> None:
        """Of a sentence that is not the alert's, only values count. An analyst's note explains nothing."""
        taken = set(self.counterparts.values())
        notes: set[AlertValue] = set()
        for _, group in groupby(self._closure.values, lambda past: past.passage):
            values = list(group)
            words = {past for past in values if past.is_prose}
            if not words or 2 * len(words & taken) >= len(words):
                continue
            self._connecting_words |= words
            if taken.isdisjoint(set(values) - words):
                notes.update(past for past in values if past.kind is ValueKind.WORD)
        self._left_over = [past for past in self._left_over if past not in notes]

    def _unpair_reordered(self) -> None:
        """Fields may come in any order, but within a field `copy A B` is not `copy B A`."""
        for passage, field in groupby(self._alert.values, lambda value: value.passage):
            if not passage.label:
                continue
            reached = 0
            for value in field:
                past = self.counterparts.get(value)
                if past is None or (passage.is_sentence and past.passage.is_sentence):
                    continue
                if past.start < reached:
                    del self.counterparts[value]
                reached = max(reached, past.start)

    def _form_at(self, depth: int, value: AlertValue) -> str:
        """Nothing for a number that has no label and is not a usual one, since those agree by chance."""
        is_loose_number = value.kind is ValueKind.NUMBER and not self._place(value)
        if is_loose_number and self._support[value.exact] < CONSTANT_SHARE * self._total / 2:
            return ""
        return value.chain[depth] if depth < len(value.chain) else ""

    def _neighbour(self, offset: int, value: AlertValue) -> str:
        return self._alert.beside(value, offset) or self._closure.beside(value, offset)

    def _kind_beside(self, offset: int, value: AlertValue) -> Hashable:
        neighbour = self._neighbour(offset, value)
        return (value.kind, neighbour) if neighbour else None

    def _is_a_name(self, value: AlertValue) -> bool:
        """A closure with no labels shows a user's name only as a word that the others lack."""
        is_rare_word = value.kind is ValueKind.WORD and 0 < self._support[value.exact] < MIN_CLOSURES
        return value.is_identity or is_rare_word
