"""Stopping a parser that a file sends astray. No limit on size covers every slow path of every library."""

import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.limits.markup import too_deep

Result = TypeVar("Result")

SECONDS = 15.0  # of CPU, so that a busy machine refuses nothing more
SECONDS_PER_MB = 60
MOST_SECONDS = 180
MAX_OBJECTS = 12_000_000  # about a gigabyte. Unlike bytes in use, every platform can count them.
CHECK_SECONDS = 0.25
_FIX = "Split it into smaller files, or simplify its markup."


class _Spent(BaseException):
    """Not an Exception, which parsers catch in order to carry on."""


def within_effort(file: Path, read: Callable[[], Result]) -> Result:
    """What `read` returns, unless it takes too much time, memory or stack for a file of this size."""
    try:
        return _watched(read, _allowance(file))
    except _Spent as spent:
        error = UserError("too_large", f"reading it takes {spent}. {_FIX}")
    except MemoryError:
        error = UserError("too_large", f"reading it takes more memory than there is. {_FIX}")
    except RecursionError:
        error = too_deep()
    raise error  # out here, it keeps nothing of what was parsed alive


def _watched(read: Callable[[], Result], seconds: float) -> Result:
    # Only a signal interrupts a regular expression, and only in the main thread. Imports run there.
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        return read()
    deadline, most_objects = time.thread_time() + seconds, sys.getallocatedblocks() + MAX_OBJECTS

    def check(*_: object) -> None:
        if time.thread_time() > deadline:
            raise _Spent(f"over {seconds:.0f} seconds")
        if sys.getallocatedblocks() > most_objects:
            raise _Spent("too much memory")

    earlier = signal.signal(signal.SIGVTALRM, check)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, CHECK_SECONDS, CHECK_SECONDS)
        return read()
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)


def _allowance(file: Path) -> float:
    if file.suffix.lower() == ".docx":  # packed so tightly that its size tells nothing
        return MOST_SECONDS
    with suppress(OSError):
        return min(SECONDS + SECONDS_PER_MB * file.stat().st_size / (1 << 20), MOST_SECONDS)
    return SECONDS
