"""action.yml itself, in the workflows that `init` writes, under act."""

import json
from zipfile import ZipFile

import pytest

from tests.action.act import Act, ending_yesterday

pytestmark = pytest.mark.slow
HOSTILE = '$(touch pwned) `touch pwned` "; touch pwned; " ::error::pwned ##[error]pwned'


def test_the_life_of_an_installation(program, fake_github, made_up, tmp_path):
    """One story, since each part needs the caches that the part before it left."""
    for name in ("act", "node", "zstd"):
        program(name)
    fake_github.load(ending_yesterday(made_up()))
    repository = fake_github.repository
    repository.files[".github/triagemap.yml"] = "owners:\n  needs-design: example-dev-2"
    act = Act(tmp_path, fake_github, model_copy=True, map_page="artifact")

    def passes(run):
        assert run.passed, run.log
        assert "Traceback" not in run.log, run.log
        return run

    def opened(title, body=""):
        issue = repository.open_issue(title, body)
        return issue, passes(act.run("issues", fake_github.webhook("opened", issue)))

    # Training by dispatch saves four caches, a copy of the model and the map.
    run = passes(act.train(rebuild="true"))
    assert [path.name.split("-")[1] for path in act.caches()] == ["history", "model", "tools", "training"]
    assert "triagemap training" in run.summary
    assert "map/index.html" in ZipFile(act.store / "triagemap-map.zip").namelist()
    assert fake_github.writes == []

    # An opened issue is answered from two of them, and its text stays text.
    before = len(fake_github.requests)
    issue, run = opened("PDF export cuts off wide tables", f"The last columns are missing.\n\n{HOSTILE}")
    assert len(issue.comments) == 1, run.log
    assert "area/export" in issue.labels
    assert len(fake_github.requests) - before <= 8
    assert "area/export" in run.outputs["labels"]
    assert "example-dev-4" in run.outputs["assignees"]
    assert json.loads(run.outputs["similar"])
    assert json.loads(run.outputs["area"])
    assert "Restore the training libraries" not in run.log
    assert "No usable model" not in run.log
    _, run = opened(f"Printing leaves out images {HOSTILE}")
    assert not [record for record in run.records if record.get("command") == "error"]
    assert not list(tmp_path.rglob("pwned"))

    # A label assigns its owner.
    issue.label("needs-design")
    passes(act.run("issues", fake_github.webhook("labeled", issue, label="needs-design")))
    assert (issue.assignees, len(issue.comments)) == (["example-dev-2"], 1)

    # The scheduled run answers what was missed.
    missed = repository.open_issue("Background sync hangs at 99% behind a proxy")
    fake_github.sleep(3600)
    run = passes(act.train("schedule"))
    assert len(missed.comments) == 1, run.log
    assert "Is it working" in run.summary

    # Every cache is evicted. It installs and trains on the spot.
    libraries = {path: path.read_bytes() for path in act.caches("tools")}
    for path in act.caches():
        path.unlink()
    issue, run = opened("Password reset never sends the confirmation email")
    assert len(issue.comments) == 1, run.log
    assert "newest issues" in run.log

    # With an artifact copy it uses that.
    for path, content in libraries.items():
        path.write_bytes(content)
    repository.add_artifact("triagemap-model", (act.store / "triagemap-model.zip").read_bytes())
    issue, run = opened("Quick find returns no results for quoted phrases")
    assert len(issue.comments) == 1, run.log
    assert "artifact copy answered" in run.log

    # Trouble that a reporter cannot fix only warns them, and fails the training run.
    repository.files[".github/triagemap.yml"] = "coment: false"
    issue, run = opened("Undo drops the last typed character")
    assert "unknown key" in run.log
    assert issue.comments == []
    run = act.train()
    assert not run.passed
    assert "unknown key" in run.log
