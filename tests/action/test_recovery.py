"""A missing or unreadable model is replaced, never fatal."""

import io
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest

from triagemap import Model
from triagemap.history.files import write_history
from triagemap_bot.config import Config
from triagemap_bot.models.recovery import load_or_recover


@pytest.fixture
def recover(fake_github, made_up):
    fake_github.load(made_up(12))

    def run(token="any-token"):
        warnings = []
        with fake_github.client(token) as client:
            model = load_or_recover(client, "example/project", Path("model"), Config(), warnings.append)
        return len(model), " ".join(warnings)

    return run


@pytest.fixture
def copy(cli, made_up):
    """A zipped model of 7 issues, which tells it from one trained on the repository's 12."""
    write_history(made_up(7), "history.jsonl")
    cli("train", "history.jsonl", "--model", "copy")
    return Path(shutil.make_archive("copy", "zip", "copy")).read_bytes()


def test_a_sound_model_costs_no_request(recover, copy, fake_github):
    shutil.copytree("copy", "model")
    assert recover() == (7, "")
    assert fake_github.requests == []


@pytest.mark.parametrize("manifest", ["{", '{"format": 999}'])
def test_a_damaged_model_or_one_of_another_release_is_rebuilt(recover, copy, manifest):
    shutil.copytree("copy", "model")
    next(Path("model").glob("generations/*/model.json")).write_text(manifest)
    size, warnings = recover()
    assert size == len(Model.load("model")) == 12
    assert "trained on the 12 newest issues" in warnings


@pytest.mark.slow
def test_a_stopgap_model_costs_at_most_twenty_points(recover, fake_github):
    for number in range(600):
        fake_github.repository.open_issue(f"Report {number}")
    size, _ = recover()
    assert 400 <= size < 612
    assert fake_github.points <= 20


def test_the_artifact_copy_is_tried_first(recover, copy, fake_github):
    fake_github.repository.add_artifact("triagemap-model", copy)
    size, warnings = recover()
    assert (size, fake_github.points) == (7, 0)
    assert "artifact copy" in warnings


def test_only_the_default_branchs_own_copy_is_trusted(recover, copy, fake_github):
    for origin in ({"from_fork": True}, {"branch": "feature"}, {"expired": True}):
        fake_github.repository.add_artifact("triagemap-model", copy, **origin)
    assert recover()[0] == 12


def test_a_token_that_may_not_list_artifacts_trains_instead(recover, copy, fake_github):
    fake_github.repository.private = True
    fake_github.repository.add_artifact("triagemap-model", copy)
    assert recover(fake_github.add_token("narrow", permissions={"issues": "write"}))[0] == 12


def test_a_broken_copy_falls_back_to_training(recover, fake_github):
    fake_github.repository.add_artifact("triagemap-model", b"not a zip")
    size, warnings = recover()
    assert size == 12
    assert "cannot be used" in warnings


def test_a_copy_writes_only_the_models_own_files(recover, copy, fake_github, tmp_path):
    archive = io.BytesIO(copy)
    with ZipFile(archive, "a") as zipped:
        for name in ("../outside", "generations/../../outside", "github/issues.sqlite"):
            zipped.writestr(name, "x")
    fake_github.repository.add_artifact("triagemap-model", archive.getvalue())
    assert recover()[0] == 7
    assert not (tmp_path / "outside").exists()
    assert sorted(path.name for path in Path("model").iterdir()) == ["current", "generations"]
