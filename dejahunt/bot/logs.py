"""The log, which holds nobody's words and no secrets.

Our own messages are written to be safe. An exception's message or a library's may quote anything that it was
given, so those are left out, and the place that they came from is given instead.
"""

import json
import logging
import sys
import threading
import traceback
from collections.abc import Iterator
from datetime import UTC, datetime
from types import TracebackType
from typing import Any

log = logging.getLogger(__name__)

OURS = "dejahunt"
# Attributes that say what went wrong in fixed words: of OSError, sqlite3, psycopg and HTTP clients.
_CODES = ("errno", "sqlite_errorname", "sqlstate", "status_code")


def start_logging(level: int, *, as_json: bool | None = False) -> None:
    """To standard error. With `as_json` None, as JSON unless that is a terminal."""
    handler = logging.StreamHandler()
    in_json = not sys.stderr.isatty() if as_json is None else as_json
    handler.setFormatter(JsonLines() if in_json else TextLines())
    log_to(handler, level)


def log_to(handler: logging.Handler, level: int) -> None:
    logging.basicConfig(level=max(level, logging.WARNING), handlers=[handler], force=True)
    logging.getLogger(OURS).setLevel(level)
    # Python would print each of these in full, past the formatter.
    logging.raiseExceptions = False
    logging.captureWarnings(True)
    sys.excepthook = _uncaught
    threading.excepthook = lambda it: _uncaught(it.exc_type, it.exc_value, None)
    sys.unraisablehook = lambda it: _uncaught(it.exc_type, it.exc_value, None)


def _uncaught(kind: type[BaseException], error: BaseException | None, _: TracebackType | None) -> None:
    if kind is not SystemExit:
        log.error("An unexpected error, which is worth reporting", exc_info=error)


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(entry_of(record), default=str)


class TextLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = entry_of(record)
        head = "{} {:<7} {}: {}".format(*map(entry.pop, ("time", "level", "logger", "message")))
        trace = entry.pop("traceback", None)
        line = " ".join([head, *(f"{name}={value}" for name, value in entry.items())])
        return f"{line}\n{trace}" if trace else line


def is_ours(record: logging.LogRecord) -> bool:
    return record.name.partition(".")[0] == OURS


def entry_of(record: logging.LogRecord) -> dict[str, Any]:
    """A call adds fields with `extra={"fields": {...}}`."""
    entry: dict[str, Any] = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
    }
    if is_ours(record):
        entry |= {"message": record.getMessage(), **getattr(record, "fields", {})}
    else:
        entry |= {"message": "A library's message, withheld", "source": f"{record.pathname}:{record.lineno}"}
    # A library often reports an exception in words alone, while it is handling it.
    error = record.exc_info[1] if record.exc_info else sys.exception() if "source" in entry else None
    if error:
        entry |= {"error": _kind(error), "traceback": _traceback(error)}
    return entry


def _traceback(error: BaseException) -> str:
    return "\n".join(
        f"Traceback (most recent call last):\n{''.join(traceback.format_tb(link.__traceback__))}{_kind(link)}"
        for link in reversed(list(_chain(error)))
    )


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _kind(error: BaseException) -> str:
    codes = [f"{name} {code}" for name in _CODES if (code := getattr(error, name, None))]
    return type(error).__name__ + (f" ({', '.join(codes)})" if codes else "")
