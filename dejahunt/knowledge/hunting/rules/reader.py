"""The text of one Sigma file, as rules to hunt with."""

import re
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

import yaml

from dejahunt.knowledge.attack.ids import technique_ids
from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.hunting.plan import Plan
from dejahunt.knowledge.hunting.rules.logsources import LOG_SOURCES
from dejahunt.knowledge.hunting.rules.model import SIGMAHQ, HuntRule, NoPlanError
from dejahunt.knowledge.sigma.rules import is_rule, load_documents
from dejahunt.knowledge.text import clip

_SIGMAHQ_PATH = re.compile(
    r"(?:^|/)(rules(?:-[a-z-]+)?/(?:application|category|cloud|identity|linux|macos|network|web|windows|20\d\d)/.+)"
)


def read_hunt_rules(path: PurePath, text: str) -> list[HuntRule]:
    """Raises UserError for a file that is not valid. A valid rule that has no plan says why."""
    documents = load_documents(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    if any(isinstance(document, dict) and "action" in document for document in documents):
        raise UserError(
            "bad_rule", "it shares parts between rules with `action`. Write each rule out in full."
        )
    return [_rule(path, document) for document in documents if is_rule(document)]


def _rule(path: PurePath, document: dict[str, Any]) -> HuntRule:
    title, author = _words(document["title"]) or path.stem, _words(document.get("author"))
    source = document.get("logsource")
    source = source if isinstance(source, dict) else {}
    try:
        plan, reason = _plan(title, document, source), None
    except NoPlanError as error:
        plan, reason = None, f"It {error}."
    place = _SIGMAHQ_PATH.search(path.as_posix()) if author and document.get("id") else None
    return HuntRule(
        id=_words(document.get("id")) or path.stem,
        title=title,
        author=author,
        link=f"{SIGMAHQ}sigma/blob/master/{quote(place[1])}" if place else None,
        file=path.name,
        techniques=tuple(technique_ids(_words(document.get("tags"), limit=5000))),
        level=_words(document.get("level")).lower(),
        status=_words(document.get("status")).lower(),
        product=_words(source.get("product")).lower(),
        category=_words(source.get("category")).lower(),
        plan=plan,
        reason=reason,
    )


def _plan(title: str, document: dict[str, Any], source: dict[str, Any]) -> Plan:
    if "correlation" in document:
        raise NoPlanError("counts or correlates the matches of other rules")
    if not source:
        raise UserError("bad_rule", "it has no `logsource`. Add one, such as `category: process_creation`.")
    if (known := LOG_SOURCES.get(_words(source.get("category")).lower())) is None:
        name = _words([source.get(key) for key in ("product", "category", "service")]).replace(",", "")
        raise NoPlanError(f"reads {name or 'other'} logs, for which dejahunt writes no queries")

    from dejahunt.knowledge.hunting.rules.detection import plan_of  # pySigma is slow to import

    return plan_of(title, document["detection"], known)


def _words(value: Any, limit: int = 300) -> str:
    """A scalar or a list of them. Anything deeper is passed over."""
    items = value if isinstance(value, list) else [value]
    return clip(", ".join(str(item) for item in items[:100] if isinstance(item, str | int | float)), limit)
