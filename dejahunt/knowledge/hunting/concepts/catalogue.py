"""The concepts in use: the built-in ones, and any in the team's own folder."""

import threading
from dataclasses import dataclass
from pathlib import Path

from dejahunt.knowledge.attack.catalog import Catalog
from dejahunt.knowledge.attack.ids import parent_of
from dejahunt.knowledge.attack.source import AttackSource
from dejahunt.knowledge.errors import Caveat, UserError
from dejahunt.knowledge.files import CONTENT, find_files, signature
from dejahunt.knowledge.hunting.concepts.model import Concept
from dejahunt.knowledge.hunting.concepts.reader import read_concepts
from dejahunt.knowledge.hunting.intent.vocabulary import Vocabulary
from dejahunt.knowledge.lazy import cached_property
from dejahunt.knowledge.limits.yaml_files import read_yaml_text
from dejahunt.knowledge.visibility import Reach, Viewer


@dataclass(frozen=True)
class Catalogue:
    concepts: dict[str, Concept]
    attack: Catalog
    caveats: tuple[Caveat, ...] = ()

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.concepts.values(), self.attack)

    def techniques_of(self, concept: Concept) -> list[str]:
        return self.attack.current_ids(concept.techniques)

    def for_technique(self, technique: str) -> list[Concept]:
        """Those that name it, else its sub-techniques' or its parent's. A sibling's hunts something else."""
        tagged = [(concept, self.techniques_of(concept)) for concept in self.concepts.values()]
        exact = [concept for concept, ids in tagged if technique in ids]
        below = [concept for concept, ids in tagged if technique in map(parent_of, ids)]
        return exact or below or [concept for concept, ids in tagged if parent_of(technique) in ids]


class Concepts:
    """Safe to share between threads. The team's files are read again whenever they change."""

    def __init__(self, folder: Path, attack: AttackSource) -> None:
        self._folder = folder
        self._attack = attack
        self._lock = threading.Lock()
        self._kept: dict[bool, tuple[object, Catalogue]] = {}

    def catalogue(self, viewer: Viewer) -> Catalogue:
        attack = self._attack.catalog()
        with_team = viewer.may_see(Reach.TEAM) and self._folder.is_dir()
        files = find_files(self._folder, (".yml", ".yaml")) if with_team else []
        state = attack.fingerprint, [(file, signature(file)) for file in files]
        with self._lock:
            if with_team not in self._kept or self._kept[with_team][0] != state:
                self._kept[with_team] = state, _read(attack, files)
            return self._kept[with_team][1]


def _read(attack: Catalog, team_files: list[Path]) -> Catalogue:
    concepts, caveats = [], []
    for file in sorted((CONTENT / "hunting").glob("concepts*.yml")):
        concepts += read_concepts(file.read_text("utf-8"), built_in=True)
    for file in team_files:
        try:
            concepts += read_concepts(read_yaml_text(file), built_in=False)
        except UserError as error:
            caveats.append(Caveat("degraded", f"The concepts in `{file.name}` are not in use: {error}"))
    return Catalogue({concept.id: concept for concept in concepts}, attack, tuple(caveats))
