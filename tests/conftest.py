"""Fixtures that tests in any folder can use."""

import pytest


@pytest.fixture
def fake_github(monkeypatch):
    """A running fake GitHub with an empty `example/project`. The GITHUB_* variables point at it."""
    from tests.fake_github import FakeGitHub

    with FakeGitHub() as fake:
        for name, value in fake.environment().items():
            monkeypatch.setenv(name, value)
        yield fake
    assert fake.violations == []
