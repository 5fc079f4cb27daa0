"""Reading a scenario from YAML, with every error's line and fix."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from dejahunt.knowledge.errors import did_you_mean
from dejahunt.knowledge.scenarios.draft import Draft, Level, Location, Problem
from dejahunt.knowledge.scenarios.model import Advance, Evidence, Pins, Question, Scenario, Stage
from dejahunt.knowledge.scenarios.tree import Tree
from dejahunt.knowledge.text import clip, slug

MAX_ERRORS = 500
STAND_IN = "unnamed."  # with a number, for an ID that is in error
_UNDER: dict[str, type[BaseModel]] = {
    "stages": Stage,
    "context": Pins,
    "quiz": Question,
    "evidence": Evidence,
}
_QUOTE_IT = "If it is text with a colon in it, put single quotes around it."


def read_yaml(text: str) -> Draft:
    tree = Tree(text)
    errors: list[ErrorDetails] = []
    try:
        scenario = Scenario.model_validate(tree.values)
    except ValidationError as error:
        # A misspelt key comes first, being the cause of the missing one.
        errors = sorted(_causes(error), key=lambda found: found["type"] != "extra_forbidden")[:MAX_ERRORS]
        scenario = _salvage(tree.values)
    problems = [
        Problem(tree.line(error["loc"]), Level.ERROR, _code(error), _explain(error)) for error in errors
    ]
    return Draft(scenario, text, tree.line, [*tree.problems, *problems, *_taken_ids(scenario, tree)])


def _causes(error: ValidationError) -> list[ErrorDetails]:
    """A list whose every item is in error also counts as too short."""
    return [found for found in error.errors() if found["type"] != "too_short" or not found["input"]]


def _taken_ids(scenario: Scenario, tree: Tree) -> Iterator[Problem]:
    taken = {"next", "back"}
    for index, stage in enumerate(scenario.stages):
        if slug(stage.id) in taken:
            message = f"the ID `{stage.id}` is taken. Choose another."
            yield Problem(tree.line(("stages", index, "id")), Level.ERROR, "duplicate_id", message)
        taken.add(slug(stage.id))


def _salvage(fields: dict[str, Any]) -> Scenario:
    """What is left without the parts in error. Every stage keeps its place, if only as a stand-in."""
    while True:
        listed = fields["stages"] if isinstance(fields.get("stages"), list) else []
        fields["stages"] = [stage if isinstance(stage, dict) else {} for stage in listed] or [{}]
        for number, part in enumerate([fields, *fields["stages"]]):
            part.setdefault("id", f"{STAND_IN}{number}")
        try:
            return Scenario.model_validate(fields)
        except ValidationError as error:
            for found in reversed(_causes(error)):
                is_needed = found["type"] == "missing" and found["loc"][-1] != "id"
                _remove(fields, found["loc"][:-1] if is_needed else found["loc"])


def _remove(values: Any, location: Location) -> None:
    """Deletes the deepest value on the way to the location."""
    holder, key = None, None
    with suppress(LookupError):
        for step in location:
            if isinstance(values, dict) and isinstance(step, int):
                continue  # one item, written with no list
            if isinstance(values, str):
                break
            values, holder, key = values[step], values, step
        if holder is not None:
            del holder[key]


def _code(error: ErrorDetails) -> str:
    return {"extra_forbidden": "unknown_key", "missing": "missing_key"}.get(error["type"], "bad_value")


def _explain(error: ErrorDetails) -> str:
    *outer, key = [step for step in error["loc"] if isinstance(step, str)] or ["scenario"]
    match error["type"]:
        case "extra_forbidden":
            return _unknown(key, _UNDER[outer[-1]] if outer else Scenario)
        case "value_error":
            return str(error["ctx"]["error"])
        case "missing":
            return f"`{key}` is missing. Add it."
        case "string_pattern_mismatch":
            return "an `id` is one word of letters, digits, `-`, `_` and `.`."
        case "string_type":
            return f"expected text under `{key}`. {_QUOTE_IT}"
        case "model_type":
            return f"expected keys and values under `{key}`."
        case "tuple_type" | "too_short":
            return f"`{key}` must be a list with at least one item."
        case "enum" if key == "advance":
            return f"`advance` is `{Advance.ANSWER}` or `{Advance.INSTRUCTOR}`."
        case _:
            return f"`{key}`: {error['msg'].replace('Input should', 'it should')}."


def _unknown(key: str, model: type[BaseModel]) -> str:
    if model is Stage and key in Pins.model_fields:
        return f"`{key}` belongs under the stage's `context`. Move it there."
    if model is Stage and key in Question.model_fields:
        return f"`{key}` belongs in a question under the stage's `quiz`. Move it there."
    known = list(model.model_fields)
    advice = did_you_mean(key, known) or f" Known keys: {', '.join(known)}."
    return f"unknown key `{clip(key, 60)}`.{advice}" + f" {_QUOTE_IT}" * (model is Evidence)
