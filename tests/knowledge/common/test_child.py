import gc
import os
import resource
import signal
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from dejahunt.knowledge.common import UserError, child, no_progress, run_in_child, with_resource_limits
from dejahunt.knowledge.hunting.rules import import_sigma
from dejahunt.knowledge.playbooks import import_playbooks
from dejahunt.knowledge.scenarios import read_draft
from tests.knowledge.hunting.rules.sigma_samples import rule


@pytest.fixture
def impatient(monkeypatch):
    """The kernel counts whole seconds, so this leaves a parser one second at most."""
    monkeypatch.setattr(child, "MAX_CPU_SECONDS", 0)


# As source, because the child cannot import a test module.
CARRY_ON_REGARDLESS = """
import contextlib, re
while True:
    with contextlib.suppress(Exception):
        re.fullmatch("(a+)+b", "a" * 100)
"""


def running(source):
    return partial(exec, source, {})


def in_another_thread(*arguments):
    with ThreadPoolExecutor() as pool:
        return pool.submit(with_resource_limits, *arguments).result()


def test_a_slow_pattern_is_stopped_even_in_a_parser_that_catches_everything(impatient, tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_CPU)
    with pytest.raises(UserError, match=r"takes over 0 seconds\. Split it"):
        with_resource_limits(tmp_path, running(CARRY_ON_REGARDLESS))
    assert resource.getrlimit(resource.RLIMIT_CPU) == limits


def test_another_thread_gets_its_result(tmp_path):
    assert in_another_thread(tmp_path, partial(str, "read")) == "read"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (CARRY_ON_REGARDLESS, "takes over 0 seconds"),
        ("bytearray(2 << 30)", "takes too much memory"),
        ("def again(): again()\nagain()", "nested too deeply"),
        ("import signal; signal.raise_signal(signal.SIGKILL)", "takes more memory than there is"),
    ],
    ids=["time", "memory", "stack", "killed"],
)
def test_the_limits_hold_off_the_main_thread_and_the_next_file_is_read(monkeypatch, tmp_path, source, cause):
    with monkeypatch.context() as patch:
        if source == CARRY_ON_REGARDLESS:
            patch.setattr(child, "MAX_CPU_SECONDS", 0)
        with pytest.raises(UserError, match=cause):
            in_another_thread(tmp_path, running(source))
    assert in_another_thread(tmp_path, partial(str, "read")) == "read"


def test_threads_that_read_at_once_each_get_their_own_result(tmp_path):
    with ThreadPoolExecutor(2) as pool:
        results = pool.map(partial(with_resource_limits, tmp_path), [partial(int, n) for n in range(50)])
    assert list(results) == list(range(50))


def test_one_child_reads_file_after_file_even_if_some_are_refused(tmp_path):
    process_id = with_resource_limits(tmp_path, os.getpid)
    (file := tmp_path / "a.json").write_text("\n{")
    with pytest.raises(UserError, match="not valid JSON") as refusal:
        read_draft(file, None, None)
    assert refusal.value.problem.line == 2
    assert with_resource_limits(tmp_path, os.getpid) == process_id != os.getpid()


def test_heavy_work_runs_without_garbage_collection():
    assert run_in_child(gc.isenabled) is False
    assert gc.isenabled()


def test_heavy_work_that_is_killed_is_reported():
    with pytest.raises(UserError, match="a helper process was killed"):
        run_in_child(signal.raise_signal, signal.SIGKILL)


def test_a_playbook_that_takes_too_much_memory_is_refused_and_the_rest_go_in(database, monkeypatch, tmp_path):
    monkeypatch.setattr(child, "MAX_MEMORY_MB", 200)
    monkeypatch.setattr(child, "BASE_CPU_SECONDS", 120)  # or a slow machine would reach this limit first
    (folder := tmp_path / "playbooks").mkdir()
    # Each short row is filled out to the width of the head.
    (folder / "a.md").write_text(("|a" * 250 + "|\n" + "|-" * 250 + "|\n" + "|a\n" * 250 + "\n") * 5)
    (folder / "b.md").write_text("# B\n\n1. Isolate the host.")
    report = import_playbooks(database, folder, no_progress)
    assert report.added == ["b.md"]
    assert "takes too much memory" in report.refused["a.md"]


def test_a_scenario_of_slow_patterns_is_stopped(impatient, tmp_path):
    quiz = "".join(f"  - {{question: q, pattern: '(?:{number}[a-z]){{9000}}'}}\n" for number in range(2000))
    (file := tmp_path / "a.yml").write_text(f"id: a\nstages:\n- id: b\n  quiz:\n{quiz}")
    with pytest.raises(UserError, match="reading it takes over"):
        read_draft(file, None, None)


def test_a_rule_that_repeats_its_selection_endlessly_is_stopped(database, request, tmp_path):
    (file := tmp_path / "a.yml").write_text(rule())
    assert import_sigma(database, file, no_progress).added  # loads pySigma, which must not be cut short
    request.getfixturevalue("impatient")
    file.write_text(rule(f"s: {{Image: {list(range(3000))}}}\ncondition: {' or '.join('s' * 300)}"))
    assert "reading it takes over" in import_sigma(database, file, no_progress).refused["a.yml"]
