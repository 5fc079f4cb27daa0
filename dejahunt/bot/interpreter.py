"""Tuning of the process: thread switching, memory and priority. None of it changes an answer."""

import atexit
import ctypes
import gc
import os
import platform
import sys

SWITCH_INTERVAL_SECONDS = 0.0005
GC_THRESHOLD = 20_000
BACKGROUND_NICENESS = 10
MALLOC_ARENAS = 2
_M_ARENA_MAX = -8  # from glibc's malloc.h


def shorten_switch_interval() -> None:
    """With the default of 5 ms, acknowledgements and the embedding model wait too long for the GIL."""
    sys.setswitchinterval(SWITCH_INTERVAL_SECONDS)


def collect_garbage_rarely() -> None:
    """And never at exit. Collections otherwise take a quarter of a short command's time."""
    gc.set_threshold(GC_THRESHOLD)
    atexit.register(gc.freeze)


def limit_malloc_arenas() -> None:
    """glibc otherwise gives each thread an arena, and what one thread has freed is of no use to the next."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, MALLOC_ARENAS)


def yield_to_other_processes() -> None:
    """Lower this process's CPU priority for good, so that a bot on the same machine comes first."""
    if hasattr(os, "nice"):  # Windows has none
        os.nice(BACKGROUND_NICENESS)


def freeze_heap() -> None:
    """Hide all that is loaded from the collector. Each full collection would walk it, and stall requests."""
    gc.freeze()


def unfreeze_heap() -> None:
    gc.unfreeze()


def refreeze_heap() -> None:
    """Free the frozen objects that have become garbage, such as a catalogue that a download replaced."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()
