"""Reading a scenario from a file in any supported format."""

import json
import re
import unicodedata
from pathlib import Path

from dejahunt.knowledge.attack.catalog import Catalog
from dejahunt.knowledge.documents.library import Shelf
from dejahunt.knowledge.files import read_text
from dejahunt.knowledge.limits.effort import within_effort
from dejahunt.knowledge.scenarios.draft import Draft, UnreadableError
from dejahunt.knowledge.scenarios.flows.reader import read_flow
from dejahunt.knowledge.scenarios.hackerbot.reader import read_hackerbot
from dejahunt.knowledge.scenarios.reader import read_yaml
from dejahunt.knowledge.text import digest

ENDINGS = (".yml", ".yaml", ".xml", ".json", ".afb")
TEMPLATE = ".erb"
MAX_CHARACTERS = 1_000_000
MAX_FLOW_CHARACTERS = 10_000_000  # most of an .afb is its drawing


def read_draft(file: Path, catalog: Catalog, shelf: Shelf | None) -> Draft:
    return within_effort(file, lambda: _read(file, catalog, shelf))


def _read(file: Path, catalog: Catalog, shelf: Shelf | None) -> Draft:
    ending = file.suffix.lower()
    if ending == TEMPLATE:
        raise UnreadableError(1, "it is a Ruby template. Give me the XML that SecGen generates from it.")
    text = read_text(file)
    opening = "" if ending in (".yml", ".yaml") else text.lstrip()[:1]
    is_xml = opening == "<" or (ending == ".xml" and opening != "{")
    is_json = not is_xml and (opening == "{" or ending in (".json", ".afb"))
    _limit(text, MAX_FLOW_CHARACTERS if is_json else MAX_CHARACTERS)
    if is_xml:
        return read_hackerbot(text, id_from_name(file), shelf)
    return _read_json(text, file, catalog) if is_json else read_yaml(text)


def id_from_name(file: Path) -> str:
    """The name less its ending, with a dash for whatever an ID cannot hold."""
    name = unicodedata.normalize("NFC", Path(file.name.removesuffix(".example")).stem)
    fitted = re.sub(r"-*(?:[^\w.-]-*)+", "-", name)[:80].strip(".-")
    return fitted or f"scenario-{digest(name)[:6]}"


def _limit(text: str, characters: int) -> None:
    if len(text) > characters:
        raise UnreadableError(1, f"it has over {characters:,} characters. Split it into smaller files.")


def _read_json(text: str, file: Path, catalog: Catalog) -> Draft:
    try:
        document = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        line, reason = getattr(error, "lineno", 1), getattr(error, "msg", "it is too deep or too long")
        raise UnreadableError(line, f"this is not valid JSON: {reason}. Save or export it again.") from error
    if isinstance(document, dict) and "stages" in document:
        _limit(text, MAX_CHARACTERS)
        return read_yaml(text.replace("\t", " "))
    return read_flow(document, text, id_from_name(file), catalog)
