import shutil
from contextlib import ExitStack, closing

import numpy as np
import pytest
from chromadb import Collection

from dejahunt.knowledge.common import no_progress
from dejahunt.knowledge.search.arrays import l2_normalize
from dejahunt.knowledge.search.index.base import VectorSet
from dejahunt.knowledge.search.index.folder import ChromaFolderIndex
from tests.knowledge.search.samples import BADGE, activities, first, found, in_another_process, said

MATRIX = l2_normalize(np.random.default_rng(0).normal(size=(100, 16)).astype(np.float32))


def rows(start, stop):
    return VectorSet("model", [f"key-{number}" for number in range(start, stop)], MATRIX[start:stop])


def written(index, some):
    """Sync, and return how many rows had to be written."""
    counts = [0]
    index.sync("things", some, lambda activity, done, total: counts.append(done))
    return counts[-1]


def assert_exact(index, some):
    for vector in MATRIX[::7]:
        assert list(index.nearest("things", some, vector, 5)[0]) == list(
            np.argsort(-some.matrix @ vector)[:5]
        )


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "chroma"


@pytest.fixture
def open_index(folder):
    with ExitStack() as stack:
        yield lambda: stack.enter_context(closing(ChromaFolderIndex(folder, enabled=True)))


def test_only_changes_are_written_even_after_a_restart(open_index):
    index = open_index()
    assert (written(index, rows(0, 80)), written(index, rows(10, 90))) == (80, 10)
    index.close()
    index = open_index()
    some = rows(10, 90)
    assert written(index, some) == 0
    assert_exact(index, some)
    assert (index.is_open, index.breaker.message) == (True, None)


@pytest.mark.parametrize("now", [(0, 100), (30, 60), (0, 0)])
def test_rows_that_changed_since_the_last_sync_are_still_ranked_exactly(open_index, now):
    index = open_index()
    written(index, rows(0, 50))
    assert_exact(index, rows(*now))
    written(index, some := rows(*now))
    assert_exact(index, some)
    assert index.breaker.message is None


def overwrite_files(folder):
    for file in filter(lambda path: path.is_file(), folder.rglob("*")):
        file.write_bytes(b"\xff" * file.stat().st_size)


def put_a_file_there(folder):
    shutil.rmtree(folder)
    folder.touch()


@pytest.mark.parametrize("damage", [shutil.rmtree, overwrite_files, put_a_file_there])
def test_a_damaged_index_is_built_again(open_index, folder, damage):
    index = open_index()
    written(index, rows(0, 50))
    index.close()
    damage(folder)
    index = open_index()
    some = rows(0, 50)
    assert written(index, some) == 50
    assert_exact(index, some)
    assert index.breaker.message is None


def test_an_index_that_breaks_in_use_is_bypassed_and_then_built_again(open_index, folder, no_back_off):
    index = open_index()
    written(index, rows(0, 50))
    overwrite_files(folder)
    written(index, some := rows(0, 60))
    assert "without the index" in index.breaker.message
    assert_exact(index, some)
    assert written(index, some) == 60
    assert index.breaker.message is None


def test_a_query_that_fails_in_chroma_is_answered_and_reported(start, monkeypatch, no_back_off):
    installation = start(hold_index=True).prepare()
    expected = found(installation, "ransom note")
    with monkeypatch.context() as patch:
        patch.setattr(Collection, "query", lambda *arguments, **options: 1 / 0)
        assert found(installation, "ransom note") == expected
    assert "without the index" in said(installation)
    assert activities(installation) == ["Indexing playbooks"]
    assert (found(installation, "ransom note"), said(installation)) == (expected, "")


def test_a_small_collection_is_scanned_without_asking_chroma(open_index, monkeypatch):
    index = open_index()
    written(index, some := rows(0, 50))
    monkeypatch.setattr("dejahunt.knowledge.search.index.folder.MIN_VECTORS", 51)
    monkeypatch.setattr(Collection, "query", lambda *arguments, **options: 1 / 0)
    assert_exact(index, some)
    assert index.breaker.message is None


def test_closing_stops_a_sync_from_opening_the_index_again(open_index):
    closed = open_index()
    closed.close()
    closed.sync("things", rows(0, 5), no_progress)
    assert written(open_index(), rows(0, 5)) == 5


def test_a_second_process_scans_exactly_and_its_import_is_noticed(start, home, tmp_path):
    installation = start(hold_index=True).prepare()
    (tmp_path / "badge.md").write_text(BADGE)
    code = """
one = Installation(home)
one.import_playbooks(home.parent / "badge.md")
matches = one.prepare().search.find_playbooks("my entry card has gone missing", one.shelf)
print([(match.passage.id, match.weak) for match in matches])
print(one.search.caveats())
print(one.search.describe())
"""
    matches, caveats, description = in_another_process(home, code).splitlines()
    assert (caveats, "scanned exactly" in description) == ("()", True)
    assert activities(installation) == ["Indexing playbooks"]
    assert "indexed in Chroma" in installation.search.describe()
    assert str(found(installation, "my entry card has gone missing")) == matches


def test_after_an_unclean_stop_the_index_is_built_again_without_embedding(start, home):
    code = "print(Installation(home).prepare().search.describe(), flush=True); os._exit(0)"
    assert "indexed in Chroma" in in_another_process(home, code)
    installation = start(hold_index=True)
    assert activities(installation) == ["Indexing playbooks"]
    assert (first(installation, "ransom note"), said(installation)) == ("ransomware.md", "")
