"""`triagemap init`, the files that it writes, and the Action's own."""

import json
import re
import subprocess
import tomllib
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from examples.make_workflows import PLACEHOLDER
from tests.action.act import ACTION, ROOT
from triagemap_bot.action import installation
from triagemap_bot.config import Config, parse_config, read_config

TRIAGE, TRAIN, CONFIG = (
    Path(".github", name) for name in ("workflows/triagemap.yml", "workflows/triagemap-train.yml", "triagemap.yml")
)


def test_it_writes_two_workflows_and_a_config_of_defaults(cli):
    assert cli("init", "--action", ACTION).status == 0
    triage, train = (yaml.safe_load(path.read_text()) for path in (TRIAGE, TRAIN))
    assert triage["permissions"] == train["permissions"] == {}
    job = triage["jobs"]["triage"]
    assert job["steps"] == [{"uses": ACTION}]
    assert job["permissions"] == {"issues": "write", "contents": "read", "pull-requests": "read"}
    assert "issue.number" in job["concurrency"]["group"]
    assert read_config(CONFIG) == Config()


def test_a_config_that_ends_in_yaml_gets_no_rival(cli):
    CONFIG.parent.mkdir()
    CONFIG.with_suffix(".yaml").write_text("shadow: true")
    assert cli("init", "--action", ACTION).status == 0 and not CONFIG.exists()


def test_every_line_of_the_config_can_be_switched_on():
    text = re.sub(r"(?m)^# (?=[a-z_]+: )", "", installation.commented_config(ACTION, shadow=True))
    assert yaml.safe_load(text).keys() == Config.model_fields.keys()
    assert parse_config(text).shadow
    assert (ROOT / installation.SCHEMA_PATH).is_file()


def test_it_replaces_no_ones_edits_unasked(cli):
    cli("init", "--action", ACTION)
    assert cli("init", "--action", ACTION).status == 0
    TRAIN.write_text("edited")
    CONFIG.write_text("comment: false")
    TRIAGE.unlink()
    refused = cli("init", "--action", ACTION)
    assert (refused.status, TRAIN.read_text(), TRIAGE.exists()) == (2, "edited", False)
    assert "shadow: true" in cli("init", "--action", ACTION, "--force", "--shadow").err
    assert cli("init", "--action", ACTION, "--force").status == 0
    assert ACTION in TRAIN.read_text()
    assert CONFIG.read_text() == "comment: false"


def test_it_writes_at_the_top_of_the_checkout(cli, tmp_path, monkeypatch):
    for name in (".git", "src"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir("src")
    cli("init", "--action", ACTION)
    assert (tmp_path / TRIAGE).is_file()


@pytest.mark.parametrize("action", ["example/triagemap@v1", "example/triagemap", f"{ACTION}\n  run: x", ""])
def test_an_unpinned_action_is_refused(cli, action):
    assert "OWNER/REPO@SHA" in cli("init", "--action", action).err
    assert not Path(".github").exists()


@pytest.mark.parametrize(
    ("url", "found"),
    [
        ("https://github.com/example/triagemap", True),
        ("https://github.com/example/triagemap.git", True),
        ("ssh://git@github.com/example/triagemap.git", True),
        ("file:///home/example/triagemap", False),
        ("https://github.com.example/example/triagemap", False),
    ],
)
def test_the_action_defaults_to_where_it_was_installed_from(cli, monkeypatch, url, found):
    origin = json.dumps({"url": url, "vcs_info": {"vcs": "git", "commit_id": "a" * 40}})
    monkeypatch.setattr(installation, "distribution", lambda name: SimpleNamespace(read_text=lambda file: origin))
    result = cli("init")
    assert ACTION in TRIAGE.read_text() if found else "--action OWNER/REPO@SHA" in result.err


def test_the_example_workflows_are_what_init_writes():
    examples = {path.name: path.read_text() for path in (ROOT / "examples/workflows").iterdir()}
    assert examples == installation.workflows(PLACEHOLDER), "Run `make examples`."


def test_no_expression_is_pasted_into_a_script():
    steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    scripts = [step["run"] for step in steps if "run" in step]
    assert scripts
    assert all("${{" not in script and '"$PYTHON" -I ' in script for script in scripts)


def test_the_actions_pins_meet_the_projects_requirements():
    text = "".join(
        (ROOT / "requirements" / name).read_text() for name in ("answering.txt", "training.txt", "image.txt")
    )
    pins = re.findall(r"(?m)^([\w.-]+)==(\S+)", text)
    assert "://" not in text
    for wanted in map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]):
        versions = [version for name, version in pins if name == canonicalize_name(wanted.name)]
        assert versions, f"{wanted} is not pinned. Run `make requirements`."
        assert all(version in wanted.specifier for version in versions), "Run `make requirements`."


@pytest.mark.slow
def test_actionlint_and_zizmor_pass(program, tmp_path):
    files = [*(ROOT / ".github/workflows").iterdir()]
    for model_copy, map_page in product((False, True), (None, "artifact", "pages")):
        folder = tmp_path / f"{model_copy}-{map_page}" / ".github/workflows"
        folder.mkdir(parents=True)
        for name, text in installation.workflows(ACTION, model_copy=model_copy, map_page=map_page).items():
            files.append(folder / name)
            files[-1].write_text(text)
    subprocess.run([program("zizmor"), "--offline", "--persona=auditor", ROOT / "action.yml", *files], check=True)
    subprocess.run([program("actionlint"), *files], check=True)


@pytest.mark.slow
def test_actionlint_passes_on_the_actions_steps_and_its_use(program, tmp_path):
    """actionlint reads only workflows. So it gets the Action's steps as one, and the Action as a local one."""
    (tmp_path / ".git").mkdir()
    (tmp_path / "action.yml").write_text((ROOT / "action.yml").read_text())
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    outputs = {name: output["value"] for name, output in action["outputs"].items()}
    job = {"runs-on": "ubuntu-latest", "outputs": outputs, "steps": action["runs"]["steps"]}
    texts = installation.workflows("./", model_copy=True, map_page="pages")
    texts["steps.yml"] = yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}})
    TRIAGE.parent.mkdir(parents=True)
    for name, text in texts.items():
        TRIAGE.with_name(name).write_text(text)
    subprocess.run([program("actionlint")], check=True)
