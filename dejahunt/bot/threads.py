"""Blocking work that may take long."""

import asyncio
import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")

TURN_SECONDS = 0.2  # work that takes longer is probably waiting for a service, and lets the next begin


class Turns:
    """Handlers that run at once finish no sooner, as they share the GIL, but they starve the event loop."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()

    async def run(self, work: Callable[[], T]) -> T:
        async with self._turn:
            outcome = in_own_thread(work)
            await asyncio.wait([outcome], timeout=TURN_SECONDS)
        return await outcome


def in_own_thread(work: Callable[[], T]) -> asyncio.Future[T]:
    """Unlike `asyncio.to_thread`, it neither waits for a free thread nor uses one up, and delays no exit."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:  # noqa: BLE001 - raised again in the task that waits
            outcome.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
    return asyncio.wrap_future(outcome)
