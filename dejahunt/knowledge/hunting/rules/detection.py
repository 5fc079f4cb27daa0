"""A rule's detection, parsed by pySigma, as a plan. Nothing is left out: it converts whole or not at all."""

import re
from typing import Any

from sigma import conditions, types
from sigma.exceptions import SigmaError
from sigma.rule import SigmaDetections

from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.hunting.plan import Branch, Condition, Field, Match, Op, Plan, all_of, any_of, negate
from dejahunt.knowledge.hunting.rules.logsources import LogSource
from dejahunt.knowledge.hunting.rules.model import NoPlanError
from dejahunt.knowledge.hunting.rules.sysmon import hash_match, respelt
from dejahunt.knowledge.limits.markup import too_deep
from dejahunt.knowledge.text import clip

MAX_MODIFIERS = 8
_CASE_NOTE = "The rule compares some text by case; the query does not."
_ANY = types.SpecialChars.WILDCARD_MULTI
_BY_OPEN_ENDS = {
    (False, False): Op.EQUALS,
    (False, True): Op.STARTS_WITH,
    (True, False): Op.ENDS_WITH,
    (True, True): Op.CONTAINS,
}
# Each as an operator, and what to add to the number.
_COMPARISONS = {"GT": (Op.GREATER, 0), "GTE": (Op.GREATER, -1), "LT": (Op.LESS, 0), "LTE": (Op.LESS, 1)}


def plan_of(title: str, detection: Any, source: LogSource) -> Plan:
    converter = _Converter(source)
    _refuse_multiplying(detection)
    try:
        trees = [each.parsed for each in SigmaDetections.from_dict(detection).parsed_condition]
        condition = any_of(*map(converter.condition, trees))
    except SigmaError as error:
        raise UserError("bad_rule", f"its detection is not valid Sigma: {clip(str(error), 200)}") from error
    except RecursionError as error:
        raise too_deep() from error
    except (TypeError, AttributeError, ValueError, IndexError) as error:
        # pySigma takes the shape of a detection on trust.
        raise UserError(
            "bad_rule", "its detection is not laid out as Sigma's are. Check its indentation."
        ) from error
    notes = tuple(dict.fromkeys(filter(None, converter.notes)))
    return Plan(title, (Branch(source.event, condition),), notes=notes)


def _refuse_multiplying(detection: object) -> None:
    """Each encoding makes a value longer, or makes several of it, so a chain of them grows without end."""
    waiting, met = [detection], set()
    while waiting:
        part = waiting.pop()
        if isinstance(part, dict | list) and id(part) not in met:  # YAML's aliases can make a loop
            met.add(id(part))
            waiting += part.values() if isinstance(part, dict) else part
            for key in part if isinstance(part, dict) else ():
                modifiers = str(key).split("|")[1:]
                if len(modifiers) > MAX_MODIFIERS or modifiers.count("windash") > 1:
                    limit = f"over {MAX_MODIFIERS} modifiers, or `windash` twice"
                    raise UserError("bad_rule", f"`{clip(str(key), 60)}` has {limit}. Remove some.")


class _Converter:
    def __init__(self, source: LogSource) -> None:
        self._fields = source.fields
        self.notes = [source.note]

    def condition(self, node: object) -> Condition:
        match node:
            case conditions.ConditionAND() if node.args:
                return all_of(*map(self.condition, node.args))
            case conditions.ConditionOR() if node.args:
                return any_of(*map(self.condition, node.args))
            case conditions.ConditionNOT():
                return negate(self.condition(node.args[0]))
            case conditions.ConditionFieldEqualsValueExpression():
                return self._comparison(node.field, node.value)
            case conditions.ConditionValueExpression():
                raise NoPlanError("searches whole events for keywords")
        raise UserError("bad_rule", "its condition names no selection that exists. Check the names.")

    def _comparison(self, name: str, value: types.SigmaType) -> Condition:
        if isinstance(value, types.SigmaExpansion):
            return any_of(*(self._comparison(name, each) for each in value.values))
        if name.lower() == "hashes" and Field.MD5 in self._fields.values():
            return hash_match(*self._operation(value))
        if (field := self._fields.get(name.lower())) is None:
            raise NoPlanError(f"uses the field {clip(name, 60)}, which dejahunt cannot translate")
        if isinstance(value, types.SigmaNull | types.SigmaExists):
            present = Match(field, Op.PRESENT)
            return present if isinstance(value, types.SigmaExists) and value.exists else negate(present)
        return respelt(field, *self._operation(value), self.notes)

    def _operation(self, value: types.SigmaType) -> tuple[Op, str]:
        match value:
            case types.SigmaString():
                if isinstance(value, types.SigmaCasedString):
                    self.notes.append(_CASE_NOTE)
                return _text(value)
            case types.SigmaRegularExpression():
                flags = "".join(sorted(value.sigma_to_re_flag[flag] for flag in value.flags))
                return Op.REGEX, (f"(?{flags})" if flags else "") + _as_written(value.regexp)
            case types.SigmaCIDRExpression():
                return Op.IN_NETWORK, value.cidr
            case types.SigmaCompareExpression() if (
                type(value.number) is types.SigmaNumber and value.op.name in _COMPARISONS
            ):
                op, offset = _COMPARISONS[value.op.name]
                return op, str(value.number.number + offset)
            case types.SigmaBool():
                return Op.EQUALS, str(value.boolean).lower()
            case types.SigmaNumber() if type(value) is types.SigmaNumber:
                return Op.EQUALS, str(value.number)
            case types.SigmaFieldReference():
                raise NoPlanError("compares one field with another")
        raise NoPlanError("uses a modifier that dejahunt cannot translate")


def _text(value: types.SigmaString) -> tuple[Op, str]:
    if value.contains_placeholder():
        raise NoPlanError("has a placeholder to fill in")
    pieces = list(value.s)
    ends = (pieces[:1] == [_ANY], pieces[-1:] == [_ANY])
    inner = pieces[ends[0] : len(pieces) - ends[1]]
    if all(isinstance(piece, str) for piece in inner):
        return _BY_OPEN_ENDS[ends], "".join(map(str, inner))
    return Op.GLOB, "".join(
        re.sub(r"[*?\[]", r"[\g<0>]", p) if isinstance(p, str) else _wildcard(p) for p in pieces
    )


def _as_written(regex: types.SigmaString) -> str:
    if regex.contains_placeholder():
        raise NoPlanError("has a placeholder to fill in")
    return "".join(piece if isinstance(piece, str) else _wildcard(piece) for piece in regex.s)


def _wildcard(piece: object) -> str:
    return "*" if piece is _ANY else "?"
