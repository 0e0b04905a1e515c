"""Fixtures for the triage tests."""

import pytest

from tests.triage.scripted import Bot


@pytest.fixture
def bot(fake_github):
    return Bot(fake_github)
