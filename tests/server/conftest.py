"""One server for the quick tests, and a real PostgreSQL for the slow ones."""

import os

import pytest

from tests.fake_github import FakeGitHub
from tests.server.harness import Server, app_variables, example_history, postgres, postgres_programs


@pytest.fixture(scope="package")
def app_server(tmp_path_factory):
    """An App that is installed on `example/project`, and has trained it."""
    with FakeGitHub(example_history()) as fake:
        fake.limits.switch_off()
        with Server(fake, tmp_path_factory.mktemp("server"), **app_variables(), TRIAGEMAP_ATTEMPTS="2") as server:
            server.install(fake.repository)
            server.settle()
            yield server
    assert fake.violations == []


@pytest.fixture
def github(fake_github):
    fake_github.limits.switch_off()
    fake_github.load(example_history()[-100:])
    return fake_github


@pytest.fixture
def database_url():
    if postgres_programs() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed")
    with postgres() as url:
        yield url
