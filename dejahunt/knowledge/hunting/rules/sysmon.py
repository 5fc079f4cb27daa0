"""Rules spell some values as Sysmon logs them. This respells them as a plan does."""

import re

from dejahunt.knowledge.hunting.plan import HASH_OF_LENGTH, Field, Match, Op
from dejahunt.knowledge.hunting.rules.logsources import HASHES
from dejahunt.knowledge.hunting.rules.model import NoPlanError

HIVE_NOTE = "Platforms name registry hives differently, so the query looks for the key in every hive."

_WORDS = {
    Field.DIRECTION: {"true": "outbound", "false": "inbound"},
    Field.INTEGRITY: {
        "s-1-16-4096": "low",
        "s-1-16-8192": "medium",
        "s-1-16-12288": "high",
        "s-1-16-16384": "system",
    },
}
_NAMES = {
    Field.PROCESS_PATH: Field.PROCESS_NAME,
    Field.PARENT_PATH: Field.PARENT_NAME,
    Field.FILE_PATH: Field.FILE_NAME,
}
_HIVE = re.compile(r"(?:HK(?:LM|CU|CR|U)|HKEY_[A-Z_]+)(?=\\)", re.IGNORECASE)
_WITHOUT_START = {Op.EQUALS: Op.ENDS_WITH, Op.STARTS_WITH: Op.CONTAINS}


def hash_match(op: Op, value: str) -> Match:
    """Sysmon puts all hashes in one field, as in `MD5=…,SHA256=…`."""
    found = re.fullmatch(r"(?:(\w+)=)?([0-9a-f]+)", value.lower())
    field = found and (HASHES.get(found[1]) if found[1] else HASH_OF_LENGTH.get(len(found[2])))
    if not found or not field or op is Op.REGEX:
        raise NoPlanError("matches Sysmon's list of hashes as text")
    return Match(field, Op.EQUALS if len(found[2]) in HASH_OF_LENGTH else Op.STARTS_WITH, (found[2],))


def respelt(field: Field, op: Op, value: str, notes: list[str]) -> Match:
    if field in _WORDS:
        value = _WORDS[field].get(value.lower(), value.lower())
    elif field in _NAMES and op is Op.ENDS_WITH and re.fullmatch(r"[\\/][^\\/]+", value):
        field, op, value = _NAMES[field], Op.EQUALS, value[1:]
    elif field is Field.LOGON_ID and re.fullmatch(r"0x[0-9a-fA-F]{1,15}", value):
        value = str(int(value, 16))
    elif field is Field.REGISTRY_DATA:
        op, value = _registry_data(op, value)
    elif field is Field.REGISTRY_PATH and op is not Op.REGEX and (hive := _HIVE.match(value)):
        notes.append(HIVE_NOTE)
        op, value = _WITHOUT_START.get(op, op), ("*" if op is Op.GLOB else "") + value[hive.end() :]
    return Match(field, op, (value,))


def _registry_data(op: Op, value: str) -> tuple[Op, str]:
    if number := re.fullmatch(r"(?:DWORD )?\(?0x([0-9a-f]{8})\)?", value, re.IGNORECASE):
        return Op.EQUALS, str(int(number[1], 16))
    if value.lower() == "(empty)":
        return Op.EQUALS, ""
    if re.match(r"[DQ]WORD\b|Binary Data", value, re.IGNORECASE):
        raise NoPlanError("matches Sysmon's own wording of registry data")
    return op, value
