"""Whether each value is sought, required, a scope or excluded."""

import re
from dataclasses import replace

from dejahunt.knowledge.errors import Caveat
from dejahunt.knowledge.hunting.intent import exclusions
from dejahunt.knowledge.hunting.intent.gap import JOINING, NARROWING, SPAWNING, Gap
from dejahunt.knowledge.hunting.intent.model import PLACES, SCOPES, TOPICS, Intent, Sort, Value, family
from dejahunt.knowledge.hunting.intent.vocabulary import Vocabulary

_ADDRESSES = (Sort.ADDRESS, Sort.NETWORK)
_OF_A_PROCESS = (Sort.TEXT, Sort.PARENT, Sort.FOLDER)
_FOLDER = re.compile(r".*[\\/][^\\/.]*")
_WITHIN = {"in", "from", "under", "inside", "within"}
_HOLDING = {"with", "containing", "contains"}


class Roles:
    def __init__(self, vocabulary: Vocabulary, *, reads_writers: bool = True) -> None:
        self._reads_writers = reads_writers
        self._vocabulary = vocabulary
        self.sought: list[Value] = []
        self.required: list[Value] = []
        self.scope: list[Value] = []
        self.excluded: list[Value] = []
        self.caveats: list[Caveat] = []
        self.programs: dict[Value, Value] = {}  # a concept, and the program that its word also names
        self._role: list[Value] | None = None  # of the last value
        self._sources: list[Value] = []  # the addresses after "from"
        self._destinations: list[Value] = []
        self._conjunctions: set[str] = set()  # between required texts
        self.writers: list[Value] = []  # the programs that must have written the files
        self._is_written = False  # the last value is a file that something wrote

    @property
    def has_stray_writer(self) -> bool:
        """Whether a program is taken to have written something that is no file."""
        not_files = (value for value in self.sought if value.sort is not Sort.FILE)
        of_a_process = any(value.sort in _OF_A_PROCESS for value in self.required)
        return bool(self.writers) and (of_a_process or any(value not in self.writers for value in not_files))

    def in_an_exclusion(self, gap: Gap) -> bool:
        return gap.excludes or (gap.last is not None and self._role is self.excluded)

    def place(self, value: Value, gap: Gap) -> Value:
        """The value, as the sort that its place in the sentence makes it."""
        if self._reads_writers and self._names_a_writer(value, gap):
            return self._place_writer(self._as_program(value), gap)
        if self._reads_writers and value.sort is Sort.FILE and gap.writes and not self.in_an_exclusion(gap):
            self.writers += self._require_last_programs(gap, Sort.PROCESS)
        self._is_written = value.sort is Sort.FILE and gap.is_written
        value = self._related(value, gap)
        self._role = self._role_of(value, gap)
        self._role.append(value)
        if self._role is self.required and value.sort in _OF_A_PROCESS:
            self.sought[:] = map(self._as_program, self.sought)
        if self._role is self.required and value.sort is Sort.TEXT and gap.after(Sort.TEXT):
            self._conjunctions.update(gap.words)
        if self._role is not self.excluded and value.sort in PLACES:
            self._note_direction(value, gap)
        return value

    def close(self, gap: Gap) -> None:
        if gap.asks_for_children:
            self._require_last_programs(gap, Sort.PARENT)

    def intent(self) -> Intent:
        self._give_direction()
        self._join_texts()
        if self.writers and not self.sought:
            name = self.writers[0].text
            self._warn(f"This finds `{name}` running. For its files, add a folder or a name, as in `*.dll`.")
        if self.required and not self.sought:
            first = self.required[0].sort
            self.sought = [value for value in self.required if value.sort is first]
            self.required = [value for value in self.required if value.sort is not first]
        if len(set(self.sought)) > 1 and any(v.sort in _OF_A_PROCESS for v in self.required):
            self._warn(
                f"`{self.required[0].text}` narrows all that is sought. Hunt apart what it should not."
            )
        roles = (self.sought, self.required, self.scope, self.excluded)
        sought, required, scope, excluded = (tuple(dict.fromkeys(role)) for role in roles)
        return Intent(sought, required, scope, excluded)

    def _names_a_writer(self, value: Value, gap: Gap) -> bool:
        if self._as_program(value).sort is not Sort.PROCESS or self.in_an_exclusion(gap):
            return False
        is_listed = gap.last in self.writers and gap.continues(Sort.PROCESS)
        return is_listed or (gap.ends_in("by") and (gap.is_written or self._is_written))

    def _place_writer(self, program: Value, gap: Gap) -> Value:
        if (
            gap.after(Sort.PROCESS)
            and self._role is self.sought
            and not gap.has(JOINING)
            and not gap.of_files
        ):
            self.sought[:] = map(_as_file, self.sought)  # "evil.exe dropped by winword.exe"
        self._role = self.required
        self.required.append(program)
        self.writers.append(program)
        return program

    def _related(self, value: Value, gap: Gap) -> Value:
        """A program may be a parent or a child, and a path may be where a program runs from."""
        program = self._as_program(value)
        after_a_program = bool(gap.last and self._as_program(gap.last).sort is Sort.PROCESS)
        if gap.names_a_child and (
            program.sort is Sort.PROCESS or (gap.has(SPAWNING) and value.sort in TOPICS)
        ):
            self._require_last_programs(gap, Sort.PARENT)
            return program if self._has_parent() else value
        self.close(gap)
        listed = gap.continues(Sort.PARENT) and bool(gap.words)
        is_parent = gap.names_a_parent or listed or (after_a_program and gap.may_name_a_parent)
        if program.sort is Sort.PROCESS and is_parent:
            self.sought[:] = map(self._as_program, self.sought)
            return Value(Sort.PARENT, program.text)
        return Value(Sort.FOLDER, value.text) if self._is_where_it_runs(value, gap) else value

    def _is_where_it_runs(self, value: Value, gap: Gap) -> bool:
        if value.sort is not Sort.FILE or not _FOLDER.fullmatch(value.text):
            return False
        within = gap.has(_WITHIN) and not gap.unknown and not gap.has({"write", "writes", "writing"})
        where = within or self.in_an_exclusion(gap) or gap.continues(Sort.FOLDER)
        return where and {self._as_program(each).sort for each in self.sought} == {Sort.PROCESS}

    def _require_last_programs(self, gap: Gap, sort: Sort) -> list[Value]:
        """They turn out to be the subject of a verb, and what follows it is what is sought."""
        programs: list[Value] = []
        if gap.last is not None and self._role is self.sought:
            while self.sought and (program := self._as_program(self.sought[-1])).sort is Sort.PROCESS:
                programs.insert(0, Value(sort, program.text))
                self.sought.pop()
        self.required[:0] = programs
        return programs

    def _has_parent(self) -> bool:
        return any(value.sort is Sort.PARENT for value in self.required)

    def _as_program(self, value: Value) -> Value:
        return self.programs.get(value, value)

    def _role_of(self, value: Value, gap: Gap) -> list[Value]:
        if exclusions.opens_with(value, gap):
            return self.excluded
        if self.in_an_exclusion(gap):
            if exclusions.goes_on_to(value, gap):
                return self.excluded
            self._warn(f"`{value.text}` is not excluded. If it should be, put `except` before it.")
        if value.sort in SCOPES:
            return self.scope
        if value.sort in (Sort.PARENT, Sort.FOLDER):
            return self.required
        alike = gap.last is not None and family(gap.last) == family(value) and not gap.unknown
        if alike and (gap.has(JOINING) or not gap.words) and self._role is self.required:
            return self.required
        return self.required if self._narrows(value, gap) else self.sought

    def _narrows(self, value: Value, gap: Gap) -> bool:
        """As in "RDP from 10.0.0.5", "10.0.0.5 port 443" and 'cmd.exe with "whoami"'."""
        if gap.has(JOINING) or not self.sought:
            return False
        sorts = {each.sort for each in self.sought}
        if value.sort is Sort.TEXT:
            held = gap.has(_HOLDING) and sorts <= {*TOPICS, Sort.PROCESS}
            return held or (gap.after(Sort.PROCESS, Sort.PARENT) and not gap.unknown)
        if value.sort is Sort.FILE:
            return sorts == {Sort.FILE} and gap.has(_WITHIN) and bool(_FOLDER.fullmatch(value.text))
        if value.sort is Sort.PORT:
            return sorts <= {*PLACES, Sort.PROCESS}
        narrows = value.sort in PLACES and sorts <= {*TOPICS, Sort.PROCESS, Sort.PORT} and gap.has(NARROWING)
        return narrows and not self._is_evidence_alone(value, gap)

    def _is_evidence_alone(self, place: Value, gap: Gap) -> bool:
        """Any connection to where a host beacons matters, whether or not it looks like a beacon."""
        is_far_end = not (gap.has({"from", "on"}) and place.sort in _ADDRESSES)
        if alone := is_far_end and any(map(self._vocabulary.reaches_out, self.sought)):
            self._warn(f"Every connection to `{place.text}` is sought, and so is that behaviour to anywhere.")
        return alone

    def _note_direction(self, place: Value, gap: Gap) -> None:
        for word, ends in (("from", self._sources), ("to", self._destinations)):
            if gap.ends_in(word) or (gap.last in ends and gap.continues(*PLACES)):
                ends.append(place)

    def _give_direction(self) -> None:
        """One address may be at either end, which finds more. "From A to B" needs both."""
        sources, destinations = self._sources, self._destinations
        if not (sources and destinations) or any(each.sort not in _ADDRESSES for each in sources):
            return
        for role in (self.sought, self.required):
            role[:] = [value for value in role if value not in (*sources, *destinations)]
        self.required += [Value(Sort.SOURCE, each.text) for each in sources]
        by_address = all(each.sort in _ADDRESSES for each in destinations)
        self.required += [
            replace(each, sort=Sort.DESTINATION) if by_address else each for each in destinations
        ]

    def _join_texts(self) -> None:
        if {"and", "or"} <= self._conjunctions:
            self._warn("The texts are joined by both `and` and `or`, so any one of them is enough.")
        elif self._conjunctions & {"and", "&"}:
            self.required = [replace(value, together=value.sort is Sort.TEXT) for value in self.required]

    def _warn(self, message: str) -> None:
        self.caveats.append(Caveat("guessed", message))


def _as_file(value: Value) -> Value:
    return replace(value, sort=Sort.FILE) if value.sort is Sort.PROCESS else value
