"""`dejahunt serve`, which notes how long each step of storing a request takes."""

import json
import sys
import time
from pathlib import Path
from threading import get_ident

from dejahunt.bot import cli
from dejahunt.bot.inbox import Inbox
from dejahunt.knowledge.store.sqlite import SQLite

FILE = "storing.jsonl"


def main() -> None:
    admit_all, flush, file = Inbox._admit_all, SQLite.flush, Path(FILE).open("w", buffering=1)  # noqa: SIM115

    def timed_flush(backend):
        moments[get_ident()] = time.perf_counter()
        flush(backend)

    def timed_admit_all(inbox, arrivals):
        began = time.perf_counter()
        with inbox._database.write():
            locked = time.perf_counter()
            admit_all(inbox, arrivals)
        committed = moments[get_ident()]
        steps = {
            "write lock": locked - began,
            "SQL": committed - locked,
            "disk": time.perf_counter() - committed,
        }
        print(json.dumps({step: 1000 * seconds for step, seconds in steps.items()}), file=file)

    moments: dict[int, float] = {}
    Inbox._admit_all, SQLite.flush = timed_admit_all, timed_flush
    sys.exit(cli.main())


if __name__ == "__main__":
    main()
