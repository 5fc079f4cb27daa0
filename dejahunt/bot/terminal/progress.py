"""Progress, on standard error."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from dejahunt.knowledge.progress import Progress

LINE_SECONDS = 5


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """A bar for each activity on a terminal. Elsewhere, a line at its start and every few seconds."""
    console = Console(stderr=True, highlight=False)
    columns = (bars.TextColumn("{task.description}"), bars.BarColumn(), bars.MofNCompleteColumn())
    display = bars.Progress(*columns, console=console, transient=True, redirect_stdout=False)
    tasks: dict[str, bars.TaskID] = {}
    written: dict[str, float] = {}

    def draw(activity: str, done: int, total: int) -> None:
        display.start()
        if activity not in tasks:
            tasks[activity] = display.add_task(activity, total=total or None)
        display.update(tasks[activity], completed=done, total=total or None)

    def write(activity: str, done: int, total: int) -> None:
        if done == total > 0:
            return
        if activity not in written:
            written[activity] = time.monotonic()
            console.out(f"{activity}…")
        elif time.monotonic() - written[activity] > LINE_SECONDS:
            written[activity] = time.monotonic()
            console.out(f"{activity}: {done:,}" + f" of {total:,}" * (total > 0))

    try:
        yield draw if console.is_terminal else write
    finally:
        if tasks:
            display.stop()
