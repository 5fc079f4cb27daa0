"""Running heavy work in a child process, so that it neither holds the GIL nor leaves its memory behind."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from typing import Any, TypeVarTuple

from dejahunt.knowledge.errors import UserError

Arguments = TypeVarTuple("Arguments")


def run_in_child(work: Callable[[*Arguments], None], *arguments: *Arguments) -> None:
    """Call a module-level function that leaves its result in a file, and raise what it raises."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    # A daemon, so that stopping the bot never waits for it.
    child = context.Process(target=_report, args=(sender, work, arguments), daemon=True)
    with _interrupts_held():
        child.start()
    sender.close()
    try:
        error = receiver.recv()
    except EOFError:
        error = UserError(
            "killed", "a helper process was killed. Check that the machine has memory to spare."
        )
    finally:
        receiver.close()
    child.join()
    if error:
        raise error


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """The child inherits this. Ctrl-C would otherwise make it print a traceback while it starts."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # starting it would let the signal through again
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _report(sender: Connection, work: Callable[..., None], arguments: tuple[Any, ...]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    try:
        work(*arguments)
    except Exception as error:  # noqa: BLE001 - raised again in the parent
        sender.send(error)
    else:
        sender.send(None)
