"""Reading a STIX 2.0 or 2.1 bundle into a Catalog."""

import gzip
import html
import json
import re
import zlib
from collections import defaultdict
from pathlib import Path
from typing import Any

from dejahunt.knowledge.attack.catalog import Analytic, Catalog, Mitigation, Tactic, Technique
from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.limits.markup import MAX_JSON_VALUES, json_values
from dejahunt.knowledge.text import digest

Stix = dict[str, Any]

MAX_MB = 250  # unpacked
_CITATION = re.compile(r" ?\(Citation:(?:[^()]|\([^()]*\))*(?:\)|$)")
_LINK = re.compile(r"\[([^\[\]]*)\]\((?:[^()]|\([^()]*\))*\)")


def read_bundle(path: Path) -> Catalog:
    damage = (
        OSError,
        EOFError,
        zlib.error,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RecursionError,
    )
    try:
        return build_catalog(json.loads(_content(path))["objects"], abridged=False)
    except damage as error:
        raise UserError("bad_bundle", f"it is not a whole STIX bundle ({type(error).__name__}).") from error


def _content(path: Path) -> bytes:
    with path.open("rb") as file:
        unpacked = gzip.GzipFile(fileobj=file) if file.peek().startswith(b"\x1f\x8b") else file
        content = unpacked.read((MAX_MB << 20) + 1)
    if len(content) > MAX_MB << 20 or json_values(content) > MAX_JSON_VALUES:
        limit = f"{MAX_MB} MB or {MAX_JSON_VALUES:,} values"
        raise UserError("bad_bundle", f"it holds over {limit}, which is far more than ATT&CK does.")
    return content


def build_catalog(objects: list[Stix], *, abridged: bool) -> Catalog:
    bundle = _Bundle(objects)
    patterns = [pattern for pattern in bundle.of_type("attack-pattern") if _external_id(pattern)]
    techniques = {technique.id: technique for technique in sorted(map(bundle.technique, patterns), key=_id)}
    tactics = bundle.tactics()
    if not tactics or not any(technique.tactics for technique in techniques.values()):
        raise UserError("bad_bundle", "it holds no Enterprise ATT&CK tactics and techniques.")
    mitigations = [_mitigation(item, item) for item in bundle.of_type("course-of-action") if _is_live(item)]
    revoked_by = {
        _external_id(old): _external_id(new)
        for new in patterns
        for _, old in bundle.pointing_at(new, "revoked-by")
        if old.get("revoked")
    }
    return Catalog(
        version=next((item.get("x_mitre_version") for item in bundle.of_type("x-mitre-collection")), None),
        abridged=abridged,
        fingerprint=digest(repr(techniques), repr(revoked_by)),
        tactics=tactics,
        techniques=techniques,
        mitigations={mitigation.id: mitigation for mitigation in mitigations},
        revoked_by=revoked_by,
    )


class _Bundle:
    def __init__(self, objects: list[Stix]) -> None:
        self._by_id = {item["id"]: item for item in objects}
        self._incoming = defaultdict(list)
        for link in filter(_is_live, self.of_type("relationship")):
            if source := self._by_id.get(link["source_ref"]):
                self._incoming[link["target_ref"], link["relationship_type"]].append((link, source))

    def of_type(self, kind: str) -> list[Stix]:
        return [item for item in self._by_id.values() if item["type"] == kind]

    def pointing_at(self, target: Stix, relationship: str) -> list[tuple[Stix, Stix]]:
        """Each relationship of that kind, with the object that it comes from."""
        return self._incoming.get((target["id"], relationship), [])

    def tactics(self) -> tuple[Tactic, ...]:
        in_matrix = [ref for matrix in self.of_type("x-mitre-matrix") for ref in matrix["tactic_refs"]]
        refs = dict.fromkeys(in_matrix + [item["id"] for item in self.of_type("x-mitre-tactic")])
        return tuple(
            Tactic(_external_id(item), item["name"], item["x_mitre_shortname"], _description(item))
            for ref in refs
            if (item := self._by_id.get(ref)) and _is_live(item)
        )

    def technique(self, pattern: Stix) -> Technique:
        analytics = [
            _analytic(item)
            for _, strategy in self.pointing_at(pattern, "detects")
            for ref in strategy.get("x_mitre_analytic_refs", ())
            if (item := self._by_id.get(ref)) and _is_live(item)
        ]
        mitigations = [
            _mitigation(item, link) for link, item in self.pointing_at(pattern, "mitigates") if _is_live(item)
        ]
        phases = pattern.get("kill_chain_phases", ())
        examples = {_description(link) for link, _ in self.pointing_at(pattern, "uses")}
        return Technique(
            id=_external_id(pattern),
            name=pattern["name"],
            description=_description(pattern),
            tactics=tuple(
                phase["phase_name"] for phase in phases if phase["kill_chain_name"] == "mitre-attack"
            ),
            platforms=tuple(pattern.get("x_mitre_platforms", ())),
            retired=not _is_live(pattern),
            analytics=tuple(sorted(analytics, key=_id)),
            mitigations=tuple(sorted(mitigations, key=_id)),
            examples=tuple(sorted(filter(None, examples))),
        )


def _analytic(item: Stix) -> Analytic:
    logs = dict.fromkeys(source["name"] for source in item.get("x_mitre_log_source_references", ()))
    return Analytic(
        _external_id(item), tuple(item.get("x_mitre_platforms", ())), _description(item), tuple(logs)
    )


def _mitigation(item: Stix, described_by: Stix) -> Mitigation:
    return Mitigation(_external_id(item), item["name"], _description(described_by) or _description(item))


def _id(item: Technique | Analytic | Mitigation) -> str:
    return item.id


def _external_id(item: Stix) -> str:
    references = item.get("external_references", ())
    return next(
        (ref.get("external_id", "") for ref in references if ref["source_name"] == "mitre-attack"), ""
    )


def _is_live(item: Stix) -> bool:
    return not (item.get("revoked") or item.get("x_mitre_deprecated"))


def _description(item: Stix) -> str:
    """Plain prose, with code between backticks."""
    text = _LINK.sub(r"\1", _CITATION.sub("", item.get("description") or ""))
    return html.unescape(re.sub(r"</?code>", "`", text)).replace("**", "").strip()
