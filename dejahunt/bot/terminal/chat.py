"""`chat`: a prompt."""

import importlib
import sys
from contextlib import suppress

from dejahunt.bot.terminal.conversation import Terminal
from dejahunt.bot.terminal.lines import next_line
from dejahunt.bot.terminal.screen import print_reply
from dejahunt.handlers.messages import Reply
from dejahunt.knowledge.errors import UserError

_FAREWELLS = ("exit", "quit")


def chat(terminal: Terminal) -> None:
    attended = sys.stdin.isatty()
    if attended:
        with suppress(ImportError):
            importlib.import_module("readline")  # gives `input` its editing and history
        print("Ask a question, or type `help` or `quit`. To press [Label: command], type its command.")
    while True:
        try:
            line = (_typed() if attended else next_line(sys.stdin)).strip()
            if line.lower() in _FAREWELLS:
                return
            if not line:
                continue
            print_reply(terminal.ask(terminal.request(line)))
        except EOFError:
            return
        except UserError as error:  # too long a line, or a file that cannot be written
            print_reply(Reply.failure(error.code, error.message))
        print(flush=True)


def _typed() -> str:
    try:
        return input("dejahunt> ")
    except KeyboardInterrupt:  # as in a shell, it abandons the line
        print()
        return ""
