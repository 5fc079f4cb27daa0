"""What a person at a terminal is told of a fault: one line, which names the file that has the detail."""

import logging
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from dejahunt.bot.logs import TextLines, entry_of, is_ours, log_to

FILE = "errors.log"
MAX_BYTES = 1_000_000  # after which the file starts again


def start_terminal_log(home: Path | None = None) -> None:
    # A person reads warnings in the reply, and needs no second copy from the log.
    log_to(_OneLine(home), logging.ERROR if sys.stderr.isatty() else logging.WARNING)
    logging.getLogger("dejahunt.bot.settings").setLevel(logging.WARNING)  # these are in no reply


class _OneLine(logging.Handler):
    def __init__(self, home: Path | None) -> None:
        super().__init__()
        self._home = home

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno < logging.ERROR and not is_ours(record):
            return  # its words are withheld, so the line would tell nobody anything
        with suppress(OSError, ValueError):  # standard error may be closed
            print(f"dejahunt: {self._line(record)}", file=sys.stderr, flush=True)

    def _line(self, record: logging.LogRecord) -> str:
        entry = entry_of(record)
        said = entry["message"] if is_ours(record) else "A library reported an error"
        if is_ours(record) and "error" not in entry:
            return str(said)
        kind = f" ({entry['error']})" if "error" in entry else ""
        path = self._keep(f"{TextLines().format(record)}\n")
        where = f"The detail is in {path}" if path else "No folder would take the detail."
        return f"{said.rstrip('.')}{kind}. {where}"

    def _keep(self, detail: str) -> Path | None:
        """In the data folder, or else among the temporary files."""
        if self._home:
            path = self._home / FILE
            with suppress(OSError):
                is_full = path.exists() and path.stat().st_size > MAX_BYTES
                with path.open("w" if is_full else "a", encoding="utf-8") as file:
                    file.write(detail)
                return path
        with suppress(OSError):
            with NamedTemporaryFile(prefix="dejahunt-", suffix=f"-{FILE}", delete=False) as spare:
                spare.write(detail.encode(errors="replace"))
            return Path(spare.name)
        return None
