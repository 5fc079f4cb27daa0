"""The words between two values, which say how the second relates to the first."""

from dataclasses import dataclass, field

from dejahunt.knowledge.hunting.intent.model import Sort, Value
from dejahunt.knowledge.hunting.intent.tokens import EXCEPT, OPEN
from dejahunt.knowledge.hunting.intent.vocabulary import words

JOINING = frozenset({",", "and", "or", "nor", "&", OPEN})
NARROWING = words("from to with containing contains over via on towards against")
KIN = words("parent parents child children")
DETERMINERS = words("a an the our my their its")
SPAWNING = words("spawn spawns spawned spawning launch launches launched launching")
_RUNNING = words("run runs ran running start starts started starting execute executes executed executing")
_PASSIVE = words("by from under")
_WRITES = words("write writes wrote writing drops dropping saves saving creates creating")
_WRITTEN = words("written dropped saved")
_MADE = words("created modified changed")  # said of processes and accounts too
WRITING = _WRITES | _WRITTEN | _MADE


@dataclass
class Gap:
    last: Value | None = None  # the value before it
    words: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)  # those that the reader could not use
    interrupted: bool = False  # by a time
    of_files: bool = False  # it speaks of "files", and names none

    def has(self, some: frozenset[str] | set[str]) -> bool:
        return not some.isdisjoint(self.words)

    def ends_in(self, *some: str) -> bool:
        return bool(self.words) and self.words[-1] in some

    def after(self, *sorts: Sort) -> bool:
        return bool(self.last and self.last.sort in sorts)

    def continues(self, *sorts: Sort) -> bool:
        """Whether it is the comma in a list of these."""
        return self.after(*sorts) and set(self.words) <= JOINING

    @property
    def excludes(self) -> bool:
        return EXCEPT in self.words

    @property
    def names_a_parent(self) -> bool:
        """As in "spawned by", "with parent" and "child of"."""
        if self.has({"parent", "parents"}):
            return not self.ends_in("of")
        return (self.has(SPAWNING) and self.has(_PASSIVE)) or (self.has(KIN) and self.ends_in("of"))

    @property
    def may_name_a_parent(self) -> bool:
        """Words such as "run by" do only between two programs."""
        return self.ends_in(*_PASSIVE) and not self.unknown and not self.has({","})

    @property
    def is_written(self) -> bool:
        """As in "dropped by" and "files created in", but not "dropped and executed by"."""
        if self.has(SPAWNING | _RUNNING):
            return False
        return self.has(_WRITTEN) or (self.has(_MADE) and (self.of_files or self.after(Sort.FILE)))

    @property
    def writes(self) -> bool:
        """As in "writing to", where "or writing to" would start something else."""
        return self.has(_WRITES) and not self.has(JOINING)

    @property
    def asks_for_children(self) -> bool:
        """As in "spawning anything", where "spawned yesterday" would be about the program itself."""
        return self.has({"spawn", "spawning", "child", "children"}) and not self.has(
            _PASSIVE | {"of", EXCEPT}
        )

    @property
    def names_a_child(self) -> bool:
        """As in "spawning", "runs" and "with child"."""
        said = [word for word in self.words if word not in DETERMINERS]
        runs = not _RUNNING.isdisjoint(said[-1:]) and not self.has(JOINING) and not self.unknown
        return not self.names_a_parent and (runs or self.has(SPAWNING | {"child", "children"}))
