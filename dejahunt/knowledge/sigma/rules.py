"""Reading what Sigma rules say, and about which techniques, from a zip or a folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from dejahunt.knowledge.attack.ids import technique_ids
from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.sigma.files import rule_files, short_name
from dejahunt.knowledge.text import clip, squeeze

MAX_VALUES = 200  # some rules list thousands of hashes
_YAML_FIX = "Use plain spaces, quote text that holds a colon, and remove any code fence."
_WITHDRAWN = ("deprecated", "unsupported")


@dataclass(frozen=True)
class Rule:
    title: str
    description: str
    techniques: tuple[str, ...]  # as tagged, so possibly from another release of ATT&CK
    values: tuple[str, ...]  # what it looks for: file names, arguments, event IDs


@dataclass(frozen=True)
class RuleSet:
    rules: tuple[Rule, ...] = ()
    skipped: tuple[str, ...] = ()  # each file that could not be read, with the reason


def read_rules(path: Path) -> RuleSet:
    """One bad file does not spoil the rest."""
    rules: list[Rule] = []
    skipped = []
    for file, read in rule_files(path):
        try:
            # Every value stays text, so that `0x1010` and `no` are not turned into something else.
            documents = load_documents(read(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
            rules += map(_rule, filter(is_rule, documents))
        except UserError as error:
            skipped.append(f"{short_name(file, path)}: {error}")
    if not rules:
        raise UserError("bad_rules", " ".join(["it holds no Sigma rules.", *skipped[:1]]))
    return RuleSet(tuple(rules), tuple(skipped))


def load_documents(text: str, loader: Any) -> list[Any]:
    try:
        return list(yaml.load_all(text, Loader=loader))
    except (LookupError, AttributeError) as error:  # as `!!bool maybe` raises
        raise UserError("bad_yaml", "a value does not fit its `!!` tag. Remove the tag.") from error
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        if mark := getattr(error, "problem_mark", None):
            raise UserError("bad_yaml", f"it is not YAML at line {mark.line + 1}. {_YAML_FIX}") from error
        raise UserError("bad_yaml", f"it is not YAML ({clip(str(error), 80)}).") from error


def is_rule(document: Any) -> bool:
    """Rule repositories also hold pipelines, filters and settings."""
    if not isinstance(document, dict) or document.get("status") in _WITHDRAWN:
        return False
    return "title" in document and ("detection" in document or "correlation" in document)


def _rule(document: dict[str, Any]) -> Rule:
    detection = document.get("detection")
    selections = detection.items() if isinstance(detection, dict) else ()
    # Filters describe what is harmless.
    sought = [
        value for name, value in selections if not name.startswith(("condition", "filter", "timeframe"))
    ]
    return Rule(
        title=squeeze(" ".join(_strings(document["title"]))),
        description=squeeze(" ".join(_strings(document.get("description")))),
        techniques=tuple(technique_ids(" ".join(_strings(document.get("tags"))))),
        values=tuple(dict.fromkeys(_strings(sought))),
    )


def _strings(value: Any) -> list[str]:
    """The first strings, at any depth."""
    found: list[str] = []
    pending = [value]
    for _ in range(MAX_VALUES):
        match pending.pop() if pending else None:
            case None:
                break
            case str(text):
                found.append(text)
            case dict(mapping):
                pending += reversed(mapping.values())
            case items:
                pending += reversed(items)
    return found
