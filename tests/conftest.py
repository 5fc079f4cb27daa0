import gc
import os
import shutil
import socket
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cache
from itertools import count
from pathlib import Path

import pytest
from filelock import FileLock

from dejahunt.bot.settings import read_settings
from dejahunt.bot.wiring import open_knowledge
from dejahunt.knowledge.common import no_progress
from dejahunt.knowledge.search import LocalModel
from dejahunt.knowledge.search.embedding import service
from dejahunt.knowledge.store import Database
from tests import servers
from tests.team import Team, local_settings


def pytest_addoption(parser):
    parser.addoption("--servers", action="store_true", help="keep the data in PostgreSQL and a Chroma server")


def pytest_collection_modifyitems(config, items):
    """With `--servers`: the tests that need one, and the storage and end-to-end tests again."""
    if config.getoption("servers"):
        items[:] = [
            item
            for item in items
            if {"postgres_url", "chroma_url"} & set(item.fixturenames)
            or (
                item.nodeid.startswith(servers.RUN_AGAIN) and {"location", "storage"} & set(item.fixturenames)
            )
        ]


def pytest_configure():
    gc.set_threshold(20_000)  # the usual 700 has a long run walk its large heap again and again


def pytest_sessionfinish():
    gc.freeze()  # or pytest's last collections would walk it too, for seconds


@pytest.fixture(scope="session", autouse=True)
def model_loaded_once():
    """The default model keeps no state, and loading it would be half of a short test."""
    load = service._create_embedder
    default = cache(lambda: load(LocalModel(), no_progress))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            service,
            "_create_embedder",
            lambda model, progress: default() if model == LocalModel() else load(model, progress),
        )
        yield


@pytest.fixture(scope="session", autouse=True)
def chroma_at_any_size():
    """The tests' collections are so small that they would be scanned, and Chroma never asked."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("dejahunt.knowledge.search.index.folder.MIN_VECTORS", 0)
        yield


@pytest.fixture(scope="session")
def reference_data():
    """Public data that belongs to others, and so is not in the repository."""
    folder = Path(os.environ.get("DEJAHUNT_REFERENCE_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("needs the reference data: set DEJAHUNT_REFERENCE_DATA to its folder")
    return folder


@pytest.fixture(scope="session")
def full_bundle(reference_data):
    return reference_data / "attack" / "enterprise-attack-18.1.json.gz"


@pytest.fixture
def postgres_url():
    """An empty database."""
    with servers.new_database() as url:
        yield url


@pytest.fixture
def chroma_url():
    servers.wipe(url := servers.server("DEJAHUNT_TEST_CHROMA"))
    return url


@pytest.fixture
def location(request, tmp_path):
    return (
        request.getfixturevalue("postgres_url")
        if request.config.getoption("servers")
        else tmp_path / "dejahunt.db"
    )


@pytest.fixture
def database(location):
    opened = Database(location)
    yield opened
    opened.close()


@pytest.fixture(scope="session")
def storage(pytestconfig, learnt_home):
    """A context manager for the settings that give a copy of `learnt_home` a store of its own."""
    if not pytestconfig.getoption("servers"):
        yield lambda: nullcontext({})
        return

    @contextmanager
    def on_servers():
        with servers.new_database(f"TEMPLATE {servers.name_of(learnt)}") as url:
            yield {"DATABASE_URL": url, "CHROMA_URL": servers.server("DEJAHUNT_TEST_CHROMA")}

    with servers.new_database() as learnt:
        servers.copy_vectors(learnt_home, learnt)
        yield on_servers


@pytest.fixture
def closed_port():
    """A loopback port that refuses connections, and that nothing else can take meanwhile."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


@pytest.fixture(scope="session")
def learnt_home(tmp_path_factory):
    """A data folder in which the built-in content has been learnt, for tests to copy."""
    own = tmp_path_factory.getbasetemp()
    run = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own  # workers share it
    home, done = run / "learnt" / "home", run / "learnt.done"
    with FileLock(run / "learnt.lock"):
        if not done.exists():
            with open_knowledge(read_settings(local_settings(home))) as knowledge:
                knowledge.prepare(no_progress)
                assert not knowledge.search.caveats()
            done.touch()
    return home


@pytest.fixture
def home(learnt_home, tmp_path):
    return shutil.copytree(learnt_home, tmp_path / "home")


@pytest.fixture
def install(learnt_home, storage, tmp_path):
    """Makes a team with a data folder of its own, and these settings."""
    numbers = count()
    with ExitStack() as stack:

        def make(**more):
            folder = tmp_path / f"team-{next(numbers)}"
            more = stack.enter_context(storage()) | more
            settings = read_settings(local_settings(shutil.copytree(learnt_home, folder / "home"), **more))
            return Team(stack.enter_context(open_knowledge(settings)), settings, folder)

        yield make


@pytest.fixture(scope="session")
def common_knowledge(learnt_home, storage, tmp_path_factory):
    home = shutil.copytree(learnt_home, tmp_path_factory.mktemp("common") / "home")
    with storage() as store:
        settings = read_settings(local_settings(home, **store))
        with open_knowledge(settings, hold_index=True) as knowledge:
            yield knowledge, settings


@pytest.fixture
def team(common_knowledge, tmp_path):
    """A channel of its own in an installation that tests share, which is far quicker than `install`."""
    return Team(*common_knowledge, tmp_path, channel=tmp_path.name)
