"""Fixtures that give tests a real PostgreSQL and keep them away from the user's own."""

import os
import shutil
from functools import partial
from pathlib import Path

import pytest

from pgveil.hiding.planner.targets import ChanceRandomness
from support import postgres
from support.jobs import Job


@pytest.fixture(scope="session", autouse=True)
def _isolated_session(tmp_path_factory):
    """Fixtures wider than one test are set up before `pgveil_home`, and need the same care."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name == "DATABASE_URL" or (name.startswith("PG") and "PGVEIL_TEST" not in name):
                patch.delenv(name)
        patch.setenv("PGVEIL_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(autouse=True)
def pgveil_home(tmp_path_factory, monkeypatch):
    """An empty PGVEIL_HOME for each test."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("PGVEIL_HOME", str(home))
    yield home
    shutil.rmtree(home, ignore_errors=True)


@pytest.fixture(scope="session")
def server_url(tmp_path_factory):
    """A superuser's URL on the server that tests share."""
    folder = tmp_path_factory.mktemp("pg")
    with postgres.shared_server(folder) as url:
        yield url
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def new_database(server_url):
    """`with new_database() as database:` for tests and fixtures that need their own."""
    return partial(postgres.fresh_database, server_url)


@pytest.fixture
def database(new_database):
    """An empty database, owned by an ordinary role."""
    with new_database() as database:
        yield database


@pytest.fixture
def private_server():
    """A server to `crash()` and `start()`; `postgres.fresh_database(server.url)` works on it."""
    with postgres.private_server() as server:
        yield server


@pytest.fixture
def job(tmp_path, database):
    """The paper's example, not yet run."""
    return Job(tmp_path, database)


@pytest.fixture
def fixed_seed(monkeypatch):
    """Every job draws the same random numbers."""
    drawn = ChanceRandomness.of
    monkeypatch.setattr(ChanceRandomness, "of", lambda names, seed: drawn(names, b"seed"))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Only the unit tests make the quick loop, and not those that search much generated data."""
    for item in items:
        folders = item.path.relative_to(Path(__file__).parent).parts
        if folders[0] != "unit" or folders[1] in ("auditing", "test_duplicate_transactions.py"):
            item.add_marker(pytest.mark.slow)
