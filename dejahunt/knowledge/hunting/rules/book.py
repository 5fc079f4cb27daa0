"""Every Sigma rule that a viewer may hunt with, found by technique, ID or title."""

import threading
import time
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import PurePath

from sqlalchemy import select

from dejahunt.knowledge.attack.source import AttackSource
from dejahunt.knowledge.hunting.narrowing import Narrowing
from dejahunt.knowledge.hunting.platforms import Platform
from dejahunt.knowledge.hunting.queries import checked_query
from dejahunt.knowledge.hunting.rules.cache import converted
from dejahunt.knowledge.hunting.rules.index import RuleIndex
from dejahunt.knowledge.hunting.rules.model import SIGMAHQ, HuntRule
from dejahunt.knowledge.sigma.source import SigmaSource
from dejahunt.knowledge.store.database import Database
from dejahunt.knowledge.store.tables import sigma_files
from dejahunt.knowledge.text import digest
from dejahunt.knowledge.visibility import TEAM, Reach, Viewer

MANY_RULES = 300
LOOK_SECONDS = 60


class RuleBook:
    def __init__(
        self, database: Database, sigma: SigmaSource, attack: AttackSource, platform: Platform | None = None
    ) -> None:
        self._platform = platform  # the one to prepare for
        self._prepared: RuleIndex | None = None
        self._database = database
        self._sigma = sigma
        self._attack = attack
        self._lock = threading.Lock()
        self._state: tuple[str, int, str] | None = None
        self._next_look = 0.0
        self._indexes: dict[Reach, RuleIndex] = {}

    def for_techniques(self, ids: Iterable[str], viewer: Viewer, *, family: bool = True) -> list[HuntRule]:
        """Best first. `family` adds the rules of parent, child and sibling techniques, after the rest."""
        asked = list(ids)
        return self._index(viewer).for_techniques(asked, family) if asked else []

    def find(self, reference: str, viewer: Viewer) -> HuntRule | None:
        """By ID, title or file name."""
        return self._index(viewer).find(reference)

    def all(self, viewer: Viewer) -> list[HuntRule]:
        return self._index(viewer).rules

    def prepare(self) -> None:
        """Convert new rules now, and check their KQL filters, so that the first hunt does not wait."""
        index = self._index(TEAM)
        if self._platform and self._platform.speaks_kql and index is not self._prepared:
            for plan in filter(None, (rule.plan for rule in index.rules)):
                checked_query(
                    replace(plan, branches=Narrowing().applied(plan.branches)), self._platform, strict=True
                )
        self._prepared = index

    def _index(self, viewer: Viewer) -> RuleIndex:
        catalog = self._attack.catalog()
        state = (self._fingerprint(), self._database.revision(sigma_files.name), catalog.fingerprint)
        with self._lock:
            if state != self._state:
                configured = self._configured(state[0])
                self._indexes = {
                    Reach.EVERYONE: RuleIndex([], configured if self._is_public() else [], catalog),
                    Reach.TEAM: RuleIndex(self._imported(), configured, catalog),
                }
                self._state = state
            return self._indexes[Reach.TEAM if viewer.may_see(Reach.TEAM) else Reach.EVERYONE]

    def _fingerprint(self) -> str:
        """Looking over a large folder takes longer than a hunt, so it is not done for every one."""
        if self._state and time.monotonic() < self._next_look:
            return self._state[0]
        if self._sigma.is_folder and self._indexes and len(self._indexes[Reach.TEAM].rules) > MANY_RULES:
            self._next_look = time.monotonic() + LOOK_SECONDS
        return self._sigma.fingerprint()

    def _is_public(self) -> bool:
        """A mirror, zip or folder may have private rules mixed in."""
        return self._sigma.download is not None and self._sigma.download.url.startswith(SIGMAHQ)

    def _configured(self, fingerprint: str) -> list[HuntRule]:
        if not fingerprint:
            return []
        return converted(self._sigma.files(), self._sigma.folder, "configured", fingerprint)

    def _imported(self) -> list[HuntRule]:
        with self._database.read() as connection:
            rows = connection.execute(select(sigma_files).order_by(sigma_files.c.path)).all()
        files = ((PurePath(path), partial(str, text)) for path, text in rows)
        return converted(
            files, self._sigma.folder, "imported", digest(*(part for row in rows for part in row))
        )
