"""YAML as plain values that can be traced to their lines."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from dejahunt.knowledge.scenarios.draft import Level, Location, Problem, UnreadableError

# With aliases expanded.
MAX_VALUES = 20_000
MAX_CHARACTERS = 2_000_000
MAX_DEPTH = 40
_TOO_DEEP = "it is nested too deeply. Check its brackets."


class Tree:
    def __init__(self, text: str) -> None:
        self._root = _compose(text)
        self.problems: list[Problem] = []
        _refuse_endless(self._root)
        self.values: dict[str, Any] = self._plain(self._root, 0)

    def line(self, location: Location, value: str = "") -> int:
        node: yaml.Node = self._root
        line = node.start_mark.line
        for step in location:
            if isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
                item: yaml.Node = node.value[step]
                node, line = item, item.start_mark.line
            elif isinstance(node, yaml.MappingNode):
                # A step that is not there may be the index of one item that was written with no list.
                pair = next((pair for pair in node.value if pair[0].value == step), None)
                node, line = (pair[1], pair[0].start_mark.line) if pair else (node, line)
        scalars = (found for found in _walk(node) if isinstance(found, yaml.ScalarNode)) if value else ()
        return 1 + next((found.start_mark.line for found in scalars if found.value.strip() == value), line)

    def _plain(self, node: yaml.Node, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise UnreadableError(node.start_mark.line + 1, _TOO_DEEP)
        if isinstance(node, yaml.ScalarNode):
            return node.value
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, depth + 1) for item in node.value]
        fields = {}
        for key, value in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value not in fields:
                fields[key.value] = self._plain(value, depth + 1)
            else:  # YAML itself would drop the earlier one in silence
                message = "a key must be a word, given once. Remove this one."
                self.problems.append(Problem(key.start_mark.line + 1, Level.ERROR, "bad_key", message))
        return fields


class _Loader(yaml.BaseLoader):
    """Gives up early on a file with too many values, which would take long to read to its end."""

    _values = 0

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        self._values += 1
        if self._values > 2 * MAX_VALUES + 1:  # keys and the root count here too
            raise UnreadableError(1, f"it has over {MAX_VALUES:,} values. Split it into smaller files.")
        return super().compose_node(parent, index)


def _compose(text: str) -> yaml.MappingNode:
    # Text copied from a chat or a wiki comes with no-break spaces, and sometimes with its code fence.
    text = re.sub(r"(?m)^```\w* *$", "", text.replace("\xa0", " "))
    try:
        # Every scalar stays text, so that `id: 010` and `title: No` are what they look like.
        root = yaml.compose(text, Loader=_Loader)
    except RecursionError as error:
        raise UnreadableError(1, _TOO_DEEP) from error
    except (yaml.YAMLError, OverflowError, ValueError) as error:
        mark, reason = getattr(error, "problem_mark", None), getattr(error, "problem", "unreadable text")
        fix = "Indent with spaces, and put single quotes around text that holds a colon or a backslash."
        raise UnreadableError(
            mark.line + 1 if mark else 1, f"this is not valid YAML: {reason}. {fix}"
        ) from error
    if not isinstance(root, yaml.MappingNode):
        raise UnreadableError(1, "a scenario is a mapping with `id`, `title` and `stages`.")
    return root


def _walk(root: yaml.Node) -> Iterator[yaml.Node]:
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, yaml.SequenceNode):
            waiting += reversed(node.value)
        elif isinstance(node, yaml.MappingNode):
            waiting += (value for _, value in reversed(node.value))


def _refuse_endless(root: yaml.Node) -> None:
    values = characters = 0
    for node in _walk(root):
        if isinstance(node, yaml.ScalarNode):
            characters += len(node.value)
        else:
            values += len(node.value)
        if values > MAX_VALUES or characters > MAX_CHARACTERS:
            limit = f"{MAX_VALUES:,} values or {MAX_CHARACTERS:,} characters"
            raise UnreadableError(1, f"it expands to more than {limit}. Use fewer YAML aliases.")
