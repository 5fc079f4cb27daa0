import re
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from dejahunt.knowledge.documents.importer import import_playbooks
from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.hunting.rules.importer import import_sigma
from dejahunt.knowledge.limits import effort
from dejahunt.knowledge.limits.effort import within_effort
from dejahunt.knowledge.progress import unreported
from dejahunt.knowledge.scenarios.formats import read_draft
from tests.knowledge.hunting.rules.sigma_samples import rule


@pytest.fixture
def impatient(monkeypatch):
    for name, value in {"MOST_SECONDS": 0, "CHECK_SECONDS": 0.01}.items():
        monkeypatch.setattr(effort, name, value)


def carry_on_regardless():
    while True:
        with suppress(Exception):
            re.fullmatch("(a+)+b", "a" * 100)


def test_a_slow_pattern_is_stopped_even_in_a_parser_that_catches_everything(impatient, tmp_path):
    handler = signal.getsignal(signal.SIGVTALRM)
    with pytest.raises(UserError, match=r"takes over 0 seconds\. Split it"):
        within_effort(tmp_path, carry_on_regardless)
    assert (signal.getsignal(signal.SIGVTALRM), signal.getitimer(signal.ITIMER_VIRTUAL)) == (handler, (0, 0))


def test_another_thread_reads_unwatched(tmp_path):
    with ThreadPoolExecutor() as pool:
        assert pool.submit(within_effort, tmp_path, lambda: "read").result() == "read"


def test_a_playbook_that_takes_too_much_memory_is_refused_and_the_rest_go_in(database, monkeypatch, tmp_path):
    monkeypatch.setattr(effort, "MAX_OBJECTS", 100_000)
    monkeypatch.setattr(effort, "CHECK_SECONDS", 0.01)
    (folder := tmp_path / "playbooks").mkdir()
    # Each short row is filled out to the width of the head.
    (folder / "a.md").write_text(("|a" * 250 + "|\n" + "|-" * 250 + "|\n" + "|a\n" * 250 + "\n") * 5)
    (folder / "b.md").write_text("# B\n\n1. Isolate the host.")
    report = import_playbooks(database, folder, unreported)
    assert report.added == ["b.md"]
    assert "takes too much memory" in report.refused["a.md"]


def test_a_scenario_of_slow_patterns_is_stopped(impatient, tmp_path):
    quiz = "".join(f"  - {{question: q, pattern: '(?:{number}[a-z]){{9000}}'}}\n" for number in range(500))
    (file := tmp_path / "a.yml").write_text(f"id: a\nstages:\n- id: b\n  quiz:\n{quiz}")
    with pytest.raises(UserError, match="reading it takes over"):
        read_draft(file, None, None)


def test_a_rule_that_repeats_its_selection_endlessly_is_stopped(database, request, tmp_path):
    (file := tmp_path / "a.yml").write_text(rule())
    assert import_sigma(database, file, unreported).added  # loads pySigma, which must not be cut short
    request.getfixturevalue("impatient")
    file.write_text(rule(f"s: {{Image: {list(range(300))}}}\ncondition: {' or '.join('s' * 300)}"))
    assert "reading it takes over" in import_sigma(database, file, unreported).refused["a.yml"]
