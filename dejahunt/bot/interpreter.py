"""Tuning of the process: thread switching, garbage collection and priority. It affects only speed."""

import atexit
import gc
import os
import sys

SWITCH_INTERVAL_SECONDS = 0.0005
GC_THRESHOLD = 20_000
BACKGROUND_NICENESS = 10


def shorten_switch_interval() -> None:
    """With the default of 5 ms, acknowledgements and the embedding model wait too long for the GIL."""
    sys.setswitchinterval(SWITCH_INTERVAL_SECONDS)


def collect_garbage_rarely() -> None:
    """And never at exit. Collections otherwise take a quarter of a short command's time."""
    gc.set_threshold(GC_THRESHOLD)
    atexit.register(gc.freeze)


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
