"""Measuring XML, HTML and JSON before they are parsed, which can take a hundred times their size."""

from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.files import too_large

MAX_ELEMENTS = 500_000
MAX_JSON_VALUES = 5_000_000
MAX_DEPTH = 100


def too_deep() -> UserError:
    return UserError("too_deep", "it is nested too deeply. Close its brackets and tags, or simplify it.")


def refuse_many_elements(markup: bytes, most: int = MAX_ELEMENTS) -> None:
    if markup.count(b"<") - markup.count(b"</") > most:
        raise too_large(f"has over {most:,} XML or HTML elements")


def json_values(content: bytes) -> int:
    """At most. Punctuation inside a string counts too."""
    return sum(map(content.count, (b",", b"[", b"{")))
