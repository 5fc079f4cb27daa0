"""A reply on the terminal."""

from itertools import chain, count
from pathlib import Path
from tempfile import mkdtemp

from rich.console import Console
from rich.table import Table
from rich.text import Text

from dejahunt.bot.text import Row, rows_of
from dejahunt.handlers.messages import File, Reply
from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.indicators.defang import printable

MAX_WIDTH = 110
_STYLES = {"title": "bold cyan", "heading": "bold", "aside": "dim", "warning": "yellow", "error": "red"}
_STYLES |= {"banner": "bold magenta"}


def print_reply(reply: Reply, *, stderr: bool = False) -> None:
    """Files are written to disk, and buttons are shown as the commands that they send."""
    rows = rows_of(reply) + [Row(_save(file)) for file in reply.files]
    if reply.buttons:
        offers = "  ".join(f"[{button.label}: {button.text}]" for button in reply.buttons)
        rows += [Row(""), Row(printable(offers), "aside")]
    console = Console(stderr=stderr, highlight=False)
    for row in rows:
        if console.is_terminal and row.text and row.role != "code":
            console.print(_wrapped(row), width=MAX_WIDTH)
        else:
            console.out(str(row))


def _save(file: File) -> str:
    wanted = Path(mkdtemp(prefix="dejahunt-") if file.incidental else ".", file.name).absolute()
    paths = chain([wanted], (wanted.with_stem(f"{wanted.stem}-{number}") for number in count(2)))
    path = next(path for path in paths if not path.exists())
    try:
        path.write_text(file.content, "utf-8", errors="replace", newline="")
    except OSError as error:
        fix = "Run this in a folder that you can write to."
        raise UserError("unwritable", f"{path} cannot be written ({error.strerror}). {fix}") from error
    return f"Wrote {path}"


def _wrapped(row: Row) -> Table:
    text = Text.assemble((row.text, _STYLES.get(row.role, "")), (f"  {row.aside}".rstrip(), "dim"))
    grid = Table.grid()
    grid.add_column(no_wrap=True, width=len(row.margin) or None)
    grid.add_column(overflow="fold")
    grid.add_row(Text(row.margin), text)
    return grid
