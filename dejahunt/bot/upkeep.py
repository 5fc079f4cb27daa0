"""The bot's background work, which never holds up its start: downloads, Sentinel, learning and indexing."""

import gc
import logging
import threading
import time
from collections.abc import Callable

from dejahunt.bot.sync import NOTHING_NEW, sources, sync, sync_sentinel
from dejahunt.knowledge.assistant.exchanges import Exchanges
from dejahunt.knowledge.base import IMPORTING, KnowledgeBase
from dejahunt.knowledge.errors import UserError

log = logging.getLogger(__name__)

INDEX_SECONDS = 2
SYNC_SECONDS = 3600
TIDY_DELAY_SECONDS = 300
WARM_UP_SECONDS = 10
PROGRESS_SECONDS = 5


class Upkeep:
    def __init__(self, knowledge: KnowledgeBase, *, offline: bool) -> None:
        self._knowledge = knowledge
        self._offline = offline
        self._stopped = threading.Event()
        self._warm = threading.Event()
        self._started_at = self._reported_at = time.monotonic()

    def start(self) -> None:
        chores = {self._index: INDEX_SECONDS, self._sync: SYNC_SECONDS, self._tidy: SYNC_SECONDS}
        if minutes := self._sentinel_minutes():
            chores[self._sync_sentinel] = 60 * minutes
        for chore, seconds in chores.items():
            threading.Thread(target=self._repeat, args=(chore, seconds), daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        gc.unfreeze()

    def wait_until_warm(self) -> None:
        """Just after a start, a good answer in a few seconds beats a degraded one at once."""
        self._warm.wait(self._started_at + WARM_UP_SECONDS - time.monotonic())

    def _repeat(self, chore: Callable[[], None], seconds: float) -> None:
        while not self._stopped.is_set():
            try:
                chore()
            except Exception:
                log.exception("Background work failed, and will be tried again")
            self._stopped.wait(seconds)

    def _index(self) -> None:
        starting = not self._warm.is_set()
        if starting:
            self._knowledge.load(self._report)
            self._warm.set()
        self._knowledge.prepare(self._report)
        if starting:
            log.info("Search is ready: %s", self._knowledge.search.describe())
        self._knowledge.hunting.rules.prepare()
        if starting and not self._stopped.is_set():
            gc.freeze()  # each full collection would walk all that has been loaded, and stall every request

    def _sync(self) -> None:
        for name, source in sources(self._knowledge).items():
            result = sync(source, self._report, offline=self._offline)
            log.log(logging.INFO if result.ok else logging.WARNING, "%s: %s", name, result.message)

    def _tidy(self) -> None:
        Exchanges(self._knowledge.database).expire()
        # Not at once, which would slow a start. An import stores its vectors before their records.
        if self._stopped.wait(TIDY_DELAY_SECONDS):
            return
        if not self._knowledge.database.is_held(IMPORTING):
            self._knowledge.memory.meaning.prune()
        gc.unfreeze()  # a download may have replaced some of what was frozen
        gc.collect()
        gc.freeze()

    def _sentinel_minutes(self) -> int:
        sentinel = self._knowledge.sentinel
        try:
            return sentinel.config().minutes if sentinel.wants_sync else 0
        except UserError as error:
            log.warning("%s", error)
            return 0

    def _sync_sentinel(self) -> None:
        result = sync_sentinel(self._knowledge, self._report, self._stopped)
        if result.message != NOTHING_NEW and not self._stopped.is_set():
            log.log(logging.INFO if result.ok else logging.WARNING, "sentinel: %s", result.message)

    def _report(self, activity: str, done: int, total: int) -> None:
        if time.monotonic() - self._reported_at > PROGRESS_SECONDS:
            self._reported_at = time.monotonic()
            log.info("%s: %s", activity, f"{done:,} of {total:,}" if total else f"{done:,}")
