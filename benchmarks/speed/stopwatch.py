"""Profiles: the time spent in chosen functions, with none of a tracing profiler's drag on the rest."""

import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pkgutil import resolve_name
from unittest.mock import patch


@contextmanager
def timing(steps: Mapping[str, tuple[str, ...]]) -> Iterator[dict[str, list[float]]]:
    """For each step, the milliseconds of every call to any of its functions."""
    taken: dict[str, list[float]] = {step: [] for step in steps}
    with ExitStack() as stack:
        for step, functions in steps.items():
            for name in functions:
                stack.enter_context(patch(name, _timed(resolve_name(name), taken[step])))
        yield taken


def _timed(function, taken):
    def call(*arguments, **options):
        began = time.perf_counter()
        try:
            return function(*arguments, **options)
        finally:
            taken.append(1000 * (time.perf_counter() - began))

    return call
