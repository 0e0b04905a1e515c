"""The package as users install it, outside the checkout."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.action.act import ACTION, ROOT


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_copy_answers_an_issue_without_pytorch(program, tmp_path, way):
    source, programs = tmp_path / "source", tmp_path / "venv/bin"
    for name in ("engine", "training", "bot"):
        shutil.copytree(ROOT / name, source / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    if way == "wheel":
        run(program("uv"), "build", "--wheel", "--python", sys.executable, "--out-dir", "dist", source)
        (package,) = tmp_path.glob("dist/*.whl")
    else:
        git = [program("git"), "-C", source, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
        for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
            run(*git, *step)
        package = f"git+{source.as_uri()}"
    run(program("uv"), "venv", "--python", sys.executable, "venv")
    run(program("uv"), "pip", "install", "--python", programs / "python", package)
    shutil.rmtree(source)

    assert not list(tmp_path.glob("venv/lib/*/site-packages/torch*"))
    run(programs / "triagemap", "train", ROOT / "examples/history.jsonl", "--model", "model")
    answer = run(programs / "triagemap", "suggest", "--model", "model", "--title", "Exported PDF is empty", "--json")
    assert "area/export" in [label["name"] for label in json.loads(answer)["labels"] if label["confident"]]
    assert "Wrote" in run(programs / "triagemap", "init", "--action", ACTION)


@pytest.mark.slow
@pytest.mark.parametrize("repository", [[], ["example/project"]])
def test_the_demo_shows_a_comment_and_writes_nothing(fake_github, made_up, tmp_path, repository):
    fake_github.load(made_up())
    shutil.copytree(ROOT / "examples", "examples")
    shown = run(sys.executable, "examples/demo.py", *repository)
    assert "Labels it would add: area/" in shown or ", area/" in shown
    assert "`example-dev-" in shown
    assert fake_github.writes == []
