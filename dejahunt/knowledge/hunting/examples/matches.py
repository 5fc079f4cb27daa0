"""One of an example's comparisons with one value, as the plan's Match."""

import re

from dejahunt.knowledge.hunting.emitters.schema import Column, Holds, Source
from dejahunt.knowledge.hunting.parsing.operators import Test
from dejahunt.knowledge.hunting.parsing.tree import Literal
from dejahunt.knowledge.hunting.plan import HASH_OF_LENGTH, Field, Match, Op
from dejahunt.knowledge.hunting.platforms import Platform

_OPS = {
    Test.EQUALS: Op.EQUALS,
    Test.IN: Op.EQUALS,
    Test.CONTAINS: Op.CONTAINS,
    Test.WORD: Op.WORD,
    Test.ALL_WORDS: Op.WORD,
    Test.STARTS_WITH: Op.STARTS_WITH,
    Test.ENDS_WITH: Op.ENDS_WITH,
    Test.REGEX: Op.REGEX,
    Test.GREATER: Op.GREATER,
    Test.LESS: Op.LESS,
    Test.IN_NETWORK: Op.IN_NETWORK,
}
_NAMES = (Field.PROCESS_NAME, Field.PARENT_NAME, Field.FILE_NAME)
_ADDRESSES = (Holds.ADDRESS, Holds.IPV4, Holds.IPV6)


def meanings(source: Source, name: str) -> list[tuple[Field, Column]]:
    """The plan's fields that the platform keeps in this column."""
    columns = ((field, column) for field, listed in source.fields.items() for column in listed)
    return [(field, column) for field, column in columns if column.name in (name, f"tostring({name})")]


def to_match(
    options: list[tuple[Field, Column]], test: Test, literal: Literal, platform: Platform
) -> Match | None:
    value, op = literal.value, _OPS.get(test)
    fitting = [option for option in options if _fits(option[0], value)]
    field, column = (fitting or options)[0]
    if op is None or literal.type in ("regex", "range", "unread", "null") or not value.strip("*"):
        return None
    if column.values:
        words = (word for word, own in column.values.items() if value.lower() in map(str.lower, own))
        word = next(words, None) if op in (Op.EQUALS, Op.WORD, Op.CONTAINS) else None
        return Match(field, Op.EQUALS, (word,)) if word else None
    if column.kind is Holds.NUMBER and not (value.isascii() and value.isdigit()):
        return None
    if column.kind in _ADDRESSES and "/" in value:
        return Match(field, Op.IN_NETWORK, (value,))
    if op is Op.REGEX:
        return Match(field, op, (value if platform.speaks_kql else f"(?i){value.removeprefix('(?i)')}",))
    if op is Op.EQUALS and (literal.type == "glob" or (platform is Platform.XQL and "*" in value)):
        op, value = _simplest(value)
    elif op is Op.EQUALS and platform is Platform.CBC:
        op = _as_carbon_black_searches(field, column, value)
    return Match(field, op, (value,))


def _fits(field: Field, value: str) -> bool:
    if field in HASH_OF_LENGTH.values():
        return HASH_OF_LENGTH.get(len(value)) is field
    return field not in _NAMES or not re.search(r"[\\/]", value)


def _simplest(glob: str) -> tuple[Op, str]:
    core = glob.strip("*")
    if re.search(r"[*?]", core):
        return Op.GLOB, glob
    if glob.startswith("*"):
        return Op.CONTAINS if glob.endswith("*") else Op.ENDS_WITH, core
    return Op.STARTS_WITH, core


def _as_carbon_black_searches(field: Field, column: Column, value: str) -> Op:
    """It cuts paths and command lines into words, so a term need not be the whole of one."""
    if column.kind is Holds.WORDS or field.endswith(("_path", "_key")):
        return Op.CONTAINS
    return Op.ENDS_WITH if field in _NAMES and value.startswith(".") else Op.EQUALS
