"""The step of a hunt that consults playbooks. A hunt goes on without it, so it never blocks or fails one."""

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass

from dejahunt.knowledge.documents.library import Shelf
from dejahunt.knowledge.documents.model import Passage
from dejahunt.knowledge.errors import Caveat
from dejahunt.knowledge.hunting.examples.model import Clue, Context, Example
from dejahunt.knowledge.hunting.examples.passages import read_passages

__all__ = ["Clue", "Context", "ContextReader", "Example", "Statistics"]

CACHE_SECONDS = 300
CACHE_ENTRIES = 100
TIME_LIMIT_SECONDS = 5.0
FAILURES_BEFORE_PAUSE = 3
PAUSE_SECONDS = 60
READS_PER_REPORT = 100

Search = Callable[[], Iterable[Passage]]
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Statistics:
    hits: int
    misses: int
    failures: int
    entries: int
    paused: bool


class ContextReader:
    def __init__(
        self, clock: Callable[[], float] = time.monotonic, time_limit: float = TIME_LIMIT_SECONDS
    ) -> None:
        self._clock, self._time_limit = clock, time_limit
        self._lock = threading.Lock()
        self._cache: OrderedDict[tuple[Shelf, Hashable], tuple[float, Context]] = OrderedDict()
        self._hits = self._misses = self._failures = self._failures_in_a_row = 0
        self._paused_until = float("-inf")

    def read(self, shelf: Shelf, question: Hashable, search: Search) -> Context:
        """`search` gives the shelf's passages about the question, best first, in another thread.

        The shelf is part of the cache's key. Each audience has its own, and an import makes a new one.
        """
        # Only the log gets these: in a reply they would tell one audience what another has been doing.
        so_far = self.statistics()
        if (reads := so_far.hits + so_far.misses) and not reads % READS_PER_REPORT:
            log.info("The cache of playbook examples: %s", so_far)
        key = (shelf, question)
        with self._lock:
            self._expire()
            if key in self._cache:
                self._hits += 1
                self._cache.move_to_end(key)
                return self._cache[key][1]
            self._misses += 1
            if self._clock() < self._paused_until:
                return _without_playbooks("Reading the playbooks keeps failing and is paused for a minute")
        try:
            context = _in_background(search).result(self._time_limit)
        except TimeoutError:
            return self._failed("Reading the playbooks took too long")
        except Exception:
            log.exception("Reading query examples from playbooks failed")
            return self._failed("Reading the playbooks failed")
        with self._lock:
            self._failures_in_a_row = 0
            self._cache[key] = (self._clock() + CACHE_SECONDS, context)
            if len(self._cache) > CACHE_ENTRIES:
                self._cache.popitem(last=False)
        return context

    def statistics(self) -> Statistics:
        with self._lock:
            self._expire()
            paused = self._clock() < self._paused_until
            return Statistics(self._hits, self._misses, self._failures, len(self._cache), paused)

    def _expire(self) -> None:
        now = self._clock()
        for key in [key for key, (expiry, _) in self._cache.items() if expiry <= now]:
            del self._cache[key]

    def _failed(self, reason: str) -> Context:
        with self._lock:
            self._failures += 1
            self._failures_in_a_row += 1
            if self._failures_in_a_row >= FAILURES_BEFORE_PAUSE:
                self._paused_until = self._clock() + PAUSE_SECONDS
        return _without_playbooks(reason)


def _in_background(search: Search) -> Future[Context]:
    """A daemon thread, unlike an executor's, does not hold up the exit when the search is stuck."""
    future: Future[Context] = Future()

    def work() -> None:
        try:
            future.set_result(read_passages(search()))
        except Exception as error:  # noqa: BLE001 - raised again by `result`
            future.set_exception(error)

    threading.Thread(target=work, name="playbook-examples", daemon=True).start()
    return future


def _without_playbooks(reason: str) -> Context:
    return Context(caveats=(Caveat("degraded", f"{reason}, so their examples are not in this hunt."),))
