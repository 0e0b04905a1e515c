"""The fake behaves as GitHub's specs and known quirks say."""

import subprocess
import sys
from base64 import b64decode
from pathlib import Path

import pytest
import requests
from graphql import is_introspection_type, parse

from tests.fake_github import graph, specs
from triagemap_bot.github import errors

needs_specs = pytest.mark.skipif(not specs.PRESENT, reason="needs ../shared")


@pytest.fixture
def call(fake_github):
    client = fake_github.client("a.b.c")

    def send(verb, path, body=None):
        return client.rest(verb, path if path[0] == "/" else f"/repos/example/project/{path}", body, permission="any")

    return send


@needs_specs
def test_every_field_has_its_real_type():
    for name, ours in graph.schema().type_map.items():
        for field, definition in ({} if is_introspection_type(ours) else getattr(ours, "fields", {})).items():
            assert str(definition.type) == str(specs.real_schema().type_map[name].fields[field].type), (name, field)


@needs_specs
def test_the_spec_checks_can_fail():
    assert specs.query_problems("{ viewer { shoeSize } }")
    assert specs.rest_problems("POST", "/repos/{owner}/{repo}/issues/{issue_number}/comments", {"text": 1}, 201, None)
    assert specs.rest_problems("GET", "/repos/{owner}/{repo}", None, 200, {"id": 1})


def test_points_follow_the_documented_formula():
    inner = " ".join(f"{name}(first: 20) {{ nodes {{ id }} }}" for name in "abcd")
    assert graph.price(parse(f"{{ issues(first: 100) {{ nodes {{ {inner} }} }} }}"), {}) == (4, 8100)
    with pytest.raises(Exception, match="1-100"):
        graph.price(parse("{ issues(first: 500) { nodes { id } } }"), {})


def test_writes_have_githubs_quirks(fake_github, call):
    repository = fake_github.repository
    issue = repository.open_issue("Crash")
    repository.archive_label("old")
    with pytest.raises(errors.RejectedError):
        call("POST", "issues/1/labels", {"labels": ["old"]})
    call("POST", "issues/1/labels", ["brand/new"])
    assert call("GET", "labels/BRAND%2Fnew").body["color"] == "ededed"
    call("POST", "issues/1/assignees", {"assignees": ["stranger", "maintainer"]})
    assert issue.assignees == ["maintainer"]
    path = f"issues/comments/{call('POST', 'issues/1/comments', {'body': 'a'}).body['id']}"
    call("POST", f"{path}/reactions", {"content": "+1"})
    assert call("PATCH", path, {"body": "b"}).body["reactions"]["+1"] == 1
    call("DELETE", path)
    assert call("GET", "issues/1/comments").body == []
    fake_github.limits.writes_per_hour = 2
    with pytest.raises(errors.RateLimitError):
        call("POST", "issues/1/comments", {"body": "c"})


def test_roles_files_artifacts_and_installations(fake_github, call):
    repository = fake_github.repository
    repository.roles["tia"] = "triage"
    role = call("GET", "collaborators/tia/permission").body
    assert (role["permission"], role["role_name"]) == ("read", "triage")
    repository.files[".github/CODEOWNERS"] = "* @tia"
    assert b64decode(call("GET", "contents/.github/CODEOWNERS").body["content"]) == b"* @tia"
    repository.add_artifact("model", b"zip")
    [artifact] = call("GET", "actions/artifacts?name=model").body["artifacts"]
    assert requests.get(call("GET", f"actions/artifacts/{artifact['id']}/zip").headers["location"]).content == b"zip"
    installation = fake_github.install(repository)
    assert [each["id"] for each in call("GET", "/app/installations").body] == [installation]
    assert call("GET", "/app").body["slug"] == "triagemap"
    token = call("POST", f"/app/installations/{installation}/access_tokens").body["token"]
    assert fake_github.client(token).rest("GET", "/installation/repositories", permission="").body["total_count"] == 1


def test_people_can_be_checked_in_one_query(fake_github):
    fake_github.busy.add("tia")
    fake_github.teams["example/core"] = ["tia"]
    fake_github.repository.files["a"] = "text"
    fake_github.repository.open_issue("Crash", labels=["bug"], assignees=["tia"])
    query = """{ user(login: "tia") { status { indicatesLimitedAvailability } }
      organization(login: "example") { team(slug: "core") { members(first: 9) { nodes { login } } } }
      repository(owner: "example", name: "project") { label(name: "BUG") { name }
        object(expression: "HEAD:a") { ... on Blob { text } }
        issues(filterBy: {assignee: "tia", states: [OPEN]}) { totalCount } } }"""
    assert [problem.kind for problem in fake_github.client().graphql(query, {}).errors] == ["FORBIDDEN"]
    assert fake_github.client("user:ann").graphql(query, {}).data == {
        "user": {"status": {"indicatesLimitedAvailability": True}},
        "organization": {"team": {"members": {"nodes": [{"login": "tia"}]}}},
        "repository": {"label": {"name": "bug"}, "object": {"text": "text"}, "issues": {"totalCount": 1}},
    }


@needs_specs
def test_webhook_payloads_match_the_specs(fake_github):
    installation = fake_github.install(fake_github.repository)
    issue = fake_github.repository.open_issue("Crash", labels=["bug"])
    payloads = [("issues", fake_github.webhook(action, issue)) for action in ("opened", "edited", "deleted")]
    payloads.append(("issues", fake_github.webhook("labeled", issue, label="bug")))
    payloads.append(("issue_comment", fake_github.webhook("created", issue, comment=issue.comment("/triage"))))
    payloads.append(("installation", fake_github.installation_webhook("created", installation)))
    payloads.append(("installation_repositories", fake_github.installation_webhook("added", installation)))
    issue.close()
    payloads.append(("issues", fake_github.webhook("closed", issue)))
    assert [problem for event, payload in payloads for problem in specs.webhook_problems(event, payload)] == []


def test_it_runs_on_its_own(tmp_path):
    (tmp_path / "history.jsonl").write_text('{"key": "A-9", "title": "Old", "created_at": "2020-01-01T00:00:00Z"}')
    command = [sys.executable, "-m", "tests.fake_github", tmp_path / "history.jsonl", "--no-validation"]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[1].removeprefix("GITHUB_API_URL=")
            headers = {"Authorization": "token user:ann"}
            requests.post(f"{url}/repos/example/project/issues", json={"title": "New"}, headers=headers)
            event = requests.get(f"{url}/_fake/webhook/example/project/2/opened").json()
        finally:
            server.terminate()
    assert (event["issue"]["title"], event["sender"]["login"]) == ("New", "ann")
