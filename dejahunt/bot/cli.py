"""The `dejahunt` command."""

import atexit
import gc
import os
import sys
from typing import NoReturn

INTERRUPTED = 130
OWNER_ONLY = 0o077
SWITCH_SECONDS = 0.0005  # with the usual 5 ms, acknowledgements and the model wait too long for the GIL


def main() -> int:
    os.umask(OWNER_ONLY)  # the one way to reach the files of Chroma, SQLite and child processes too
    sys.setswitchinterval(SWITCH_SECONDS)
    _set_up_streams()
    try:
        return _run()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # as under `| head`; Python would complain again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


def _run() -> int:
    """The imports are here so that Ctrl-C is caught during them too."""
    from dejahunt.bot.terminal.arguments import parse_arguments
    from dejahunt.bot.terminal.failures import start_terminal_log

    start_terminal_log()
    try:
        arguments = parse_arguments(sys.argv[1:])
        if arguments.command != "serve":
            _collect_less_garbage()
        from dejahunt.bot.terminal.commands import execute  # after parsing, so that `--help` is instant

        status = execute(arguments)
    finally:
        sys.stdout.flush()  # now, while a closed pipe can still be caught
    if arguments.command == "serve":
        _leave_at_once(status)
    return status


def _collect_less_garbage() -> None:
    """Looking for it among the imports, and again at the exit, is a quarter of a short command's time."""
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)


def _leave_at_once(status: int) -> NoReturn:
    """Python's own exit aborts the process if it meets a background thread that is inside the model."""
    import logging
    import multiprocessing

    for child in multiprocessing.active_children():
        child.terminate()
    sys.stdout.flush()
    logging.shutdown()
    os._exit(status)


def _set_up_streams() -> None:
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # it was closed, as a service manager may leave it
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), "r+"))
        if reconfigure := getattr(getattr(sys, name), "reconfigure", None):
            reconfigure(errors="replace")
