"""Fixtures for the tests of the Action and of a model's life."""

import os
import shutil
import sys
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import pytest

from triagemap.history.files import read_history
from triagemap_bot.cli.main import main

HISTORY = Path(__file__).parents[2] / "examples" / "history.jsonl"


@pytest.fixture(autouse=True)
def outside_actions(monkeypatch, tmp_path):
    for name in ("GITHUB_ACTIONS", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "user-cache")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def actions(monkeypatch, tmp_path):
    """The runner's variables and files."""
    files = SimpleNamespace(summary=tmp_path / "summary.md", output=tmp_path / "output.txt")
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(files.summary))
    monkeypatch.setenv("GITHUB_OUTPUT", str(files.output))
    return files


@pytest.fixture
def cli(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["triagemap", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code, out=out, err=err)

    return run


@pytest.fixture
def made_up():
    return lambda count=None: list(islice(read_history(HISTORY), count))


@pytest.fixture
def program():
    """Finds a program, or skips the test. In CI a missing one is a failure."""

    def find(name):
        path = shutil.which(name, path=os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]))
        if path is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
        return path

    return find
