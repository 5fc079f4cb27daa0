"""Reading concepts from YAML."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, StringConstraints, TypeAdapter, ValidationError
from pydantic import Field as Limits

from dejahunt.knowledge.errors import UserError, did_you_mean
from dejahunt.knowledge.hunting.concepts.model import Clue, Concept
from dejahunt.knowledge.hunting.plan import Branch, Condition, Event, Field, Match, Op, all_of, negate
from dejahunt.knowledge.text import clip

Named = TypeVar("Named", bound=StrEnum)


class _Written(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: str
    techniques: list[Annotated[str, StringConstraints(pattern=r"^T\d{4}(\.\d{3})?$")]] = []
    words: list[str] = Limits(min_length=1)
    advice: str = ""
    indicators: dict[str, dict[str, Any]] = Limits(min_length=1)


def read_concepts(text: str, *, built_in: bool) -> list[Concept]:
    try:
        # Every scalar stays text, so that `no` and `0x17` are what they look like.
        loaded = yaml.load(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        written = TypeAdapter(dict[str, _Written]).validate_python(loaded)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise _refusal(f"line {mark.line + 1 if mark else 1} is not valid YAML.") from error
    except ValidationError as error:
        problem = error.errors()[0]
        raise _refusal(f"{' › '.join(map(str, problem['loc'])) or 'the file'}: {problem['msg']}.") from error
    return [
        Concept(
            name, each.title, (*each.techniques,), (*each.words,), (*_clues(each),), each.advice, built_in
        )
        for name, each in written.items()
    ]


def _clues(concept: _Written) -> Iterator[Clue]:
    for name, written in concept.indicators.items():
        conditions = dict(written)
        try:
            event = _member(Event, conditions.pop("event", Event.PROCESS))
            unless = [negate(_condition(conditions.pop("unless")))] if "unless" in conditions else []
            yield Clue(name, (Branch(event, all_of(_condition(conditions), *unless)),))
        except UserError as error:
            raise _refusal(f"{concept.title} › {name}: {error}") from error


def _condition(written: object) -> Condition:
    if not isinstance(written, dict) or not written:
        raise _refusal("give at least one field and its values.")
    return all_of(*(match for key, values in written.items() for match in _matches(key, values)))


def _matches(key: str, written: object) -> Iterator[Match]:
    field, _, op = key.removesuffix("|all").partition("|")
    for group in written if key.endswith("|all") and isinstance(written, list) and written else [written]:
        values: list[Any] = group if isinstance(group, list) else [group]
        if not values or not all(value and isinstance(value, str) for value in values):
            raise _refusal(f"`{key}` takes a value, or a list of them.")
        yield Match(_member(Field, field), _member(Op, op or Op.EQUALS), tuple(values))


def _member(kind: type[Named], name: object) -> Named:
    try:
        return kind(str(name))
    except ValueError as error:
        advice = did_you_mean(str(name), kind) or f" Use one of {', '.join(kind)}."
        raise _refusal(f"there is no {kind.__name__.lower()} `{clip(str(name), 60)}`.{advice}") from error


def _refusal(reason: str) -> UserError:
    return UserError("bad_concept", reason)
