"""Real exports, compared with what a plain parse of the raw file says."""

import csv
import json
from datetime import UTC, datetime
from pathlib import Path
from xml.etree import ElementTree

import pytest

from triagemap.errors import HistoryError
from triagemap_training.sources import read_sources

EXPORTS = Path(__file__).parents[3] / "shared" / "exports"
pytestmark = pytest.mark.skipif(not EXPORTS.is_dir(), reason="needs ../shared/exports")


def imported(*names):
    return {issue.key: issue for issue in read_sources([EXPORTS / name for name in names]).issues}


def files(name):
    return sorted((EXPORTS / name).glob("*")) or [EXPORTS / name]


def components(issue):
    return [label.removeprefix("component:") for label in issue.labels if label.startswith("component:")]


@pytest.mark.parametrize(
    ("name", "count"), [("jira-json-server", 28), ("jira-json-cloud", 29), ("jira-issue-array.json", 30)]
)
def test_jira_json(name, count):
    raw = [json.loads(path.read_bytes()) for path in files(name)]
    raw = raw[0] if isinstance(raw[0], list) else raw
    issues = imported(name)
    assert len(issues) == len(raw) == count
    for record in raw:
        issue, fields = issues[record["key"]], record["fields"]
        assert (issue.title, issue.body) == (fields["summary"].strip(), (fields["description"] or "").strip())
        assert issue.created_at == datetime.fromisoformat(fields["created"])
        assert issue.closed_at == (fields["resolutiondate"] and datetime.fromisoformat(fields["resolutiondate"]))
        assert issue.assignees == ((fields["assignee"]["name"],) if fields["assignee"] else ())
        assert components(issue) == [component["name"].strip() for component in fields["components"]]
        assert len(issue.events) == len(fields.get("comment", {}).get("comments", ()))
        assert issue.url == f"{record['self'].split('/rest/')[0]}/browse/{issue.key}"


def test_jira_xml():
    raw, issues = ElementTree.parse(EXPORTS / "jira-rss.xml").findall("channel/item"), imported("jira-rss.xml")
    assert len(issues) == len(raw) == 30
    for item in raw:
        issue = issues[item.findtext("key")]
        assert issue.title == item.findtext("summary").strip()
        assert issue.created_at == datetime.strptime(item.findtext("created"), "%a, %d %b %Y %H:%M:%S %z")
        assert (issue.state == "open") == (item.findtext("resolution") == "Unresolved")
        assert set(issue.assignees) == {item.find("assignee").get("username")} - {"-1"}
        assert components(issue) == [component.text for component in item.findall("component")]
        assert len(issue.events) == len(item.findall("comments/comment"))
    body = issues["SOLR-8940"].body
    assert "List<NamedList<Object>> documents" in body and "<span" not in body


@pytest.mark.parametrize(("name", "count"), [("bugzilla-xml", 30), ("bugzilla-multi-bug.xml", 5)])
def test_bugzilla_xml(name, count):
    raw, issues = [bug for path in files(name) for bug in ElementTree.parse(path).findall("bug")], imported(name)
    assert len(issues) == len(raw) == count
    for bug in raw:
        issue = issues[bug.findtext("bug_id")]
        assert issue.title == bug.findtext("short_desc").strip()
        assert issue.body == bug.findtext("long_desc/thetext", "").strip()
        assert issue.created_at == datetime.strptime(bug.findtext("creation_ts"), "%Y-%m-%d %H:%M:%S %z")
        assert (issue.resolution or "") == bug.findtext("resolution").lower().strip("-")
        assert (issue.assignees, components(issue)) == ((bug.findtext("assigned_to"),), [bug.findtext("component")])


def test_bugzilla_json_joins_its_history():
    issues = imported("bugzilla-rest-history.json", "bugzilla-rest-bugs.json")
    raw = json.loads((EXPORTS / "bugzilla-rest-bugs.json").read_bytes())["bugs"]
    assert {key: issue.title for key, issue in issues.items()} == {str(b["id"]): b["summary"].strip() for b in raw}
    assert sum(not issue.assignees for issue in issues.values()) == 19  # Assigned to two teams' inboxes.
    assert issues["43033"].closed_at == datetime(2003, 9, 19, 7, 48, 6, tzinfo=UTC)
    events = issues["39479"].events
    assert [(e.previous, e.value) for e in events if e.field] == [("normal", "critical"), ("P3", "P2")]


@pytest.mark.parametrize(
    ("name", "key", "spelling", "count"),
    [
        ("jira-cloud-all-fields.csv", "Issue key", "%d/%b/%y %I:%M %p", 3),
        ("jira-server-2014.csv", "Key", "%d/%b/%y %H:%M", 30),
        ("jira-server-some-columns.csv", "Issue id", "%d/%b/%y %H:%M", 30),
        ("bugzilla-gitbugs.csv", "Issue id", "%Y-%m-%d %H:%M:%S+00:00", 30),
    ],
)
def test_csv(name, key, spelling, count):
    with (EXPORTS / name).open(encoding="utf-8-sig") as file:
        raw = list(csv.DictReader(file))
    issues = imported(name)
    assert len(issues) == len(raw) == count
    for row in raw:
        issue = issues[row[key].strip()]
        assert (issue.title, issue.body) == (row["Summary"].strip(), row.get("Description", "").strip())
        assert issue.created_at == datetime.strptime(row["Created"], spelling).replace(tzinfo=UTC)
        assert bool(issue.closed_at) == bool(row["Resolution"] and row.get("Resolved"))
        assert set(issue.assignees) == {row.get("Assignee", "")} - {"", "Unassigned"}


def test_github():
    issue = imported("github-rest-issue.json")["25018"]
    assert (issue.source, issue.reporter, issue.assignees) == ("rust-lang/rust", "aturon", ("nikomatsakis",))
    assert (issue.labels, issue.resolution) == (("A-type-system", "A-trait-system", "P-high"), "completed")


@pytest.mark.parametrize(
    ("name", "cure"), [("bugzilla-buglist.csv", r"Opened \(opendate\)"), ("bugzilla-rest-history.json", "/rest/bug")]
)
def test_incomplete_exports_name_the_cure(name, cure):
    with pytest.raises(HistoryError, match=cure):
        imported(name)
