"""The entry point of the `dejahunt` command: sets up the process, runs one command, and exits."""

import os
import sys
from typing import NoReturn

from dejahunt.bot.interpreter import (
    collect_garbage_rarely,
    limit_malloc_arenas,
    shorten_switch_interval,
    yield_to_other_processes,
)

EXIT_INTERRUPTED = 130
OWNER_ONLY_UMASK = 0o077


def main() -> int:
    os.umask(OWNER_ONLY_UMASK)  # the only way to protect the files of Chroma, SQLite and child processes too
    shorten_switch_interval()
    collect_garbage_rarely()
    limit_malloc_arenas()
    _set_up_streams()
    try:
        return _run()
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except BrokenPipeError:  # as under `| head`; Python would complain again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


def _run() -> int:
    # Imported here so that Ctrl-C is caught during the imports too.
    from dejahunt.bot.cli.arguments import parse_arguments
    from dejahunt.bot.cli.error_log import configure_terminal_logging

    configure_terminal_logging()
    try:
        arguments = parse_arguments(sys.argv[1:])
        if arguments.command == "import":
            yield_to_other_processes()
        from dejahunt.bot.cli.commands import execute  # after parsing, so that `--help` is instant

        status = execute(arguments)
    finally:
        sys.stdout.flush()  # while a closed pipe can still be caught
    if arguments.command == "serve":
        _exit_immediately(status)
    return status


def _exit_immediately(status: int) -> NoReturn:
    """A normal exit aborts the process if a background thread is still inside the embedding model."""
    import logging
    import multiprocessing

    for child in multiprocessing.active_children():
        child.terminate()
    sys.stdout.flush()
    logging.shutdown()
    os._exit(status)


def _set_up_streams() -> None:
    for name in ("stdin", "stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # a service manager may leave it closed
            stream = os.fdopen(os.open(os.devnull, os.O_RDWR), "r+")
            setattr(sys, name, stream)
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
