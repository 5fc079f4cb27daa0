"""Reading `.env`."""

import io
import logging
import re
from pathlib import Path

from dotenv.parser import Binding, parse_stream

from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.files import read_text

log = logging.getLogger(__name__)

MAX_MB = 1
_NAME = re.compile(r"[\w.-]+")
_CURLY_QUOTES = re.compile(r"\A[“‘„](.*)[”’“]\Z")


def read_env_file(file: Path) -> dict[str, str]:
    """A line that cannot be read is only a warning, since it may be meant for another program."""
    if not file.is_file():
        if (misnamed := file.with_name(f"{file.name}.txt")).is_file():  # as Notepad saves it
            log.warning("%s is not read. Rename it to %s.", misnamed, file.name)
        return {}
    try:
        text = read_text(file, MAX_MB)
    except UserError as error:
        raise UserError("bad_setting", f"{file}: {error}") from error
    saved = {}
    for binding in parse_stream(io.StringIO(text)):
        if binding.error or (binding.key and not _NAME.fullmatch(binding.key)):
            fix = "Write NAME=value, with nothing before the name, and close any quote."
            log.warning("%s, line %d is ignored. %s", file, _line(binding), fix)
        elif binding.key:
            saved[binding.key] = _CURLY_QUOTES.sub(r"\1", binding.value or "")
    return saved


def _line(binding: Binding) -> int:
    """The parser counts from the blank lines above it."""
    written = binding.original.string
    return binding.original.line + written.removesuffix(written.lstrip()).count("\n")
