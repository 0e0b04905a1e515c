"""`triagemap run` and `triagemap sweep`, with a real model and the real encoder."""

import csv
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.triage.scripted import said
from triagemap.errors import TriagemapError
from triagemap.history.files import read_history
from triagemap.suggestion import Forecast
from triagemap_bot.cli.main import triagemap
from triagemap_bot.config import CONFIG_PATH
from triagemap_bot.triage.sweep import Row
from triagemap_bot.triage.sweep_report import as_sections
from triagemap_training.fitting.train import train

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"
REPORT = ("Batch export cuts off wide tables", "Since the update, PDF export cuts off wide tables on A4 paper.")


class Workflow:
    def __init__(self, fake, model, monkeypatch, folder):
        self.fake, self.model, self.monkeypatch = fake, model, monkeypatch
        self.event, self.output, self.summary = (folder / name for name in ("event.json", "output", "summary"))
        for name, path in (("EVENT_PATH", self.event), ("OUTPUT", self.output), ("STEP_SUMMARY", self.summary)):
            monkeypatch.setenv(f"GITHUB_{name}", str(path))
        monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
        monkeypatch.chdir(folder)

    def call(self, *arguments):
        result = CliRunner().invoke(triagemap, [*arguments, "--model", str(self.model)], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result

    def run(self, issue=None, *options):
        self.monkeypatch.setenv("GITHUB_EVENT_NAME", "issues" if issue else "schedule")
        self.event.write_text(json.dumps(self.fake.webhook("opened", issue) if issue else {}))
        self.output.write_text("")
        return self.call("run", *options)

    def sweep(self, *options):
        return self.call("sweep", "example/project", *options)

    @property
    def outputs(self):
        lines = [line.partition("=") for line in self.output.read_text().splitlines()]
        assert [name for name, _, _ in lines] == ["assignees", "labels", "similar", "area"]
        return {name: json.loads(value) for name, _, value in lines}


def load_until_now(fake, history):
    """Sets the fake's clock to the end of the history, while its people are still active."""
    fake.load(history)
    fake.sleep(max((issue.updated_at or issue.created_at).timestamp() for issue in history) + 60 - fake.time())


@pytest.fixture
def empty_workflow(fake_github, monkeypatch, tmp_path):
    monkeypatch.setattr(
        "triagemap_bot.github.client.GitHubClient.from_environment",
        lambda: fake_github.client(fake_github.token),
    )
    fake_github.token = "any-token"
    return Workflow(fake_github, tmp_path / "model", monkeypatch, tmp_path)


@pytest.fixture
def workflow(empty_workflow, example_model):
    empty_workflow.model = example_model
    load_until_now(empty_workflow.fake, list(read_history(ROOT / "examples" / "history.jsonl")))
    return empty_workflow


def test_a_new_issue_gets_one_comment_and_its_labels_and_later_runs_change_nothing(workflow):
    fake = workflow.fake
    issue = fake.repository.open_issue(*REPORT)
    workflow.run(issue)
    assert sorted(issue.labels) == sorted(workflow.outputs["labels"]) == ["area/export", "type/bug"]
    assert "`example-dev-4`" in said(issue) and "wide tables" in said(issue)
    assert workflow.outputs["assignees"][0] == "example-dev-4" and workflow.outputs["similar"]
    assert len(fake.requests) == 6
    assert "| Person | Likely |" in workflow.summary.read_text()

    fake.sleep(3600)
    later = fake.repository.open_issue(*REPORT, by="another")
    workflow.run(later)
    assert f"[#{issue.number}]" in said(later)
    keys = [match["key"] for match in workflow.outputs["similar"]]
    assert len(set(keys)) == len(keys)
    writes = len(fake.writes)
    workflow.run(issue)
    assert len(fake.writes) == writes


def test_an_issue_that_the_report_links_is_not_offered(workflow):
    repository = workflow.fake.repository
    first = repository.open_issue(*REPORT)
    linking = repository.open_issue(REPORT[0], f"{REPORT[1]} See #{first.number}.", by="another")
    workflow.run(linking)
    assert f"[#{first.number}]" not in said(linking)
    assert str(first.number) not in [match["key"] for match in workflow.outputs["similar"]]
    (row,) = json.loads(workflow.sweep("--format", "json", "--limit", "1").stdout)["issues"]
    assert first.number not in row["possibly_same_as"]


def test_nothing_known_only_from_a_tracker_that_is_not_public_is_shown(empty_workflow):
    workflow, repository = empty_workflow, empty_workflow.fake.repository
    history = list(read_history(ROOT / "examples" / "history.jsonl"))[-120:]
    trained = [issue.replace(source=None) for issue in history]
    for issue in history[-40:]:
        fields = {"labels": ("hush/label",), "fixers": ("hush-dev",), "assignees": (), "events": ()}
        trained.append(issue.replace(source="jira", key=f"HUSH-{issue.key}", title=REPORT[0], body=REPORT[1], **fields))
    train(trained, workflow.model)
    load_until_now(workflow.fake, history)
    repository.roles["hush-dev"] = "write"
    issue = repository.open_issue(*REPORT)

    def shown():
        return workflow.run(issue, "--dry-run").output + workflow.summary.read_text() + workflow.output.read_text()

    assert not re.search("(?i:hush)|Area:", text := shown()) and "example-dev" in text and "area/export" in text
    repository.files[CONFIG_PATH] = "public_sources: jira"
    text = shown()
    assert all(word in text for word in ("HUSH-", "hush-dev", "hush/label", "Area:"))


def test_a_sweeps_table_shows_only_forecasts_that_are_news():
    def row(number, outcome):
        return Row(number, "A", None, [], [], None, [], None, {"reassigned": Forecast(outcome, 0.9)}, applied=False)

    assert as_sections([row(1, "no"), row(2, "yes")])[0].rows == [["2", "A", "reassigned yes (90%)"]]


def test_a_dry_run_and_shadow_mode_show_the_plan_and_write_nothing(workflow):
    issue = workflow.fake.repository.open_issue(*REPORT)
    assert "would label" in workflow.run(issue, "--dry-run").stdout
    workflow.fake.repository.files[CONFIG_PATH] = "shadow: true"
    workflow.run(issue)
    assert "Shadow mode" in workflow.summary.read_text() and workflow.fake.writes == []


def test_the_config_comes_from_the_option_the_repository_or_outside_a_workflow_the_folder(workflow, monkeypatch):
    def plans_labels(*options):
        return "would label" in workflow.run(issue, "--dry-run", *options).stdout

    issue = workflow.fake.repository.open_issue(*REPORT)
    Path(".github").mkdir()
    Path(CONFIG_PATH).write_text("labels: false")
    assert not plans_labels()
    workflow.fake.repository.files[CONFIG_PATH] = "labels: true"
    assert plans_labels() and not plans_labels("--config", CONFIG_PATH)
    workflow.fake.repository.files.clear()
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    assert plans_labels()


def test_trouble_is_a_warning_on_an_issue_and_an_error_on_a_schedule(workflow):
    workflow.fake.repository.files[CONFIG_PATH] = "shadwo: true"
    assert "Did you mean `shadow`?" in workflow.run(workflow.fake.repository.open_issue(*REPORT)).stderr
    assert workflow.outputs["labels"] == [] and workflow.fake.writes == []
    with pytest.raises(TriagemapError, match="shadwo"):
        workflow.run()


def test_a_scheduled_run_answers_what_came_after_the_first_training(empty_workflow):
    workflow, fake = empty_workflow, empty_workflow.fake
    before = [fake.repository.open_issue(*REPORT, by=name) for name in ("ann", "bob")]
    fake.sleep(60)
    workflow.call("train", "example/project")
    fake.sleep(60)
    missed = fake.repository.open_issue(*REPORT)
    workflow.call("train", "example/project")
    assert "1 missed issue " in workflow.run().stdout
    assert "[#1]" in said(missed) and not any(issue.comments for issue in before)


def test_an_event_that_needs_no_answer_imports_no_numeric_library(empty_workflow, monkeypatch):
    fake = empty_workflow.fake
    monkeypatch.setenv("GITHUB_EVENT_NAME", "issues")
    empty_workflow.event.write_text(json.dumps(fake.webhook("pinned", fake.repository.open_issue("A"))))
    command = [sys.executable, "-X", "importtime", "-m", "triagemap_bot", "run"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert not re.search(r"\| +(numpy|github)$", result.stderr, re.MULTILINE) and fake.requests == []
    issue = fake.repository.open_issue("B")
    issue.close()
    empty_workflow.event.write_text(json.dumps(fake.webhook("edited", issue)))
    result = subprocess.run([*command, "--model", "model"], capture_output=True, text=True, check=True)
    assert "closed" in result.stdout and " numpy" not in result.stderr and len(fake.requests) == 1


def test_a_sweep_proposes_and_only_labels_when_applied(workflow):
    fake = workflow.fake
    first, second = (fake.repository.open_issue(f"=1+1 ##[x] {REPORT[0]}", REPORT[1], by=by) for by in ("a", "b"))
    result = workflow.sweep("--format", "json", "--limit", "2").stdout
    report = json.loads(result)
    assert [row["title"] for row in report["issues"]] == [second.title, first.title] and "##[" not in result
    assert any({first.number, second.number} <= set(group) for group in report["duplicate_groups"])
    row = next(csv.DictReader(io.StringIO(workflow.sweep("--format", "csv", "--limit", "2").stdout)))
    assert row["title"].startswith("'=1+1") and "area/export" in row["labels"] and "example-dev-4" in row["people"]
    assert "area/export" in workflow.sweep().stdout and fake.writes == []
    for _ in range(2):
        workflow.sweep("--apply", "--limit", "2")
        assert [request.path.rpartition("/")[2] for request in fake.writes] == ["labels", "labels"]
    fake.token = "user:maintainer"
    with pytest.raises(TriagemapError, match="--as-myself"):
        workflow.sweep("--apply")


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs the shared data")
def test_awkward_issues(workflow):
    fake, issues, printed = workflow.fake, {}, ""
    fake.limits.switch_off()
    fake.repository.gone[9000] = None
    for record in read_history(SHARED / "github" / "awkward-issues.jsonl"):
        issue = issues[record.key] = fake.repository.open_issue(record.title, record.body, by=record.reporter)
        printed += workflow.run(issue).output
        assert workflow.outputs
    for original in list(issues.values())[:11]:
        copy = fake.repository.open_issue(original.title, original.body, by="another")
        printed += workflow.run(copy, "--dry-run").output
        assert workflow.outputs and f"[#{original.number}]" in printed
    printed += "".join(workflow.sweep("--format", form, "--limit", "40").output for form in ("table", "csv", "json"))
    assert not re.search(r"(?m)^\s*::|##\[|\x1b|ETIMEDOUT", printed)
    assert not any(issues[key].comments or issues[key].labels for key in ("9014", "9015", "9019"))
    assert "[#9012]" in said(issues["9013"]) and "[#9022]" in said(issues["9023"])
    assert not any("[#9023]" in comment.body for comment in issues["9022"].comments)


@pytest.mark.slow
@pytest.mark.skipif(not SHARED.is_dir(), reason="needs the shared data")
def test_bitcoin_from_sync_to_label(empty_workflow):
    workflow, fake = empty_workflow, empty_workflow.fake
    history = sorted(read_history(SHARED / "corpora" / "bitcoin.jsonl.gz"), key=lambda issue: issue.filing_order)
    load_until_now(fake, history[-1500:])
    workflow.call("train", "example/project")
    issue = fake.repository.open_issue(
        "wallet: migratewallet fails for a legacy wallet with watch-only addresses",
        "Running migratewallet on my legacy wallet fails with an error, and the descriptor wallet is not created.",
    )
    for _ in range(2):
        workflow.run(issue)
    assert "migrat" in said(issue).lower() and "Wallet" in issue.labels
