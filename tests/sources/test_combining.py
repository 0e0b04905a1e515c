import subprocess
import sys

import pytest

from triagemap.errors import HistoryError
from triagemap.history.files import read_history, write_history
from triagemap.history.records import Issue
from triagemap_training.sources import Mapping, combine, load_mapping, read_sources

OLD, REPO = "jira.example.org", "o/r"
MAPPING = Mapping(people={"Ann.Lee": "ann"}, components={"web": "area/web"})


def issue(key, source=None, day=1, **fields):
    return Issue(**{"key": key, "title": f"Title {key}", "source": source, "created_at": at(day)} | fields)


def at(day):
    return f"2024-01-{day:02}T10:00:00Z"


@pytest.mark.parametrize("order", [1, -1])
def test_the_newest_copy_wins_and_keeps_what_only_the_older_has(order):
    copies = [issue("A-1", OLD, body="Steps"), issue("A-1", "jira", updated_at=at(3), labels=["ui"])]
    other, kept = combine([issue("A-2", "jira"), *copies[::order]]).issues[::-1]
    assert (kept.source, kept.body, kept.labels, other.source) == (OLD, "Steps", ("ui",), OLD)


@pytest.mark.parametrize("day", [1, 9])
@pytest.mark.parametrize("source", [None, REPO])
def test_two_issues_under_one_key_are_never_merged(day, source):
    with pytest.raises(HistoryError, match="Two different issues have the key 1"):
        combine([issue("1"), issue("1", source, day, title="Other")], main_source=source)


def test_a_mapping_can_name_the_source():
    named = combine([issue("1", title="Other")], Mapping(source="old")).issues
    assert len(combine([issue("1"), *named]).issues) == 2


@pytest.mark.parametrize(
    ("sources", "main"),
    [([REPO, None, OLD], None), ([REPO, OLD], REPO), ([OLD, "bugs.example.org"], "bugs.example.org")],
)
def test_main_source(sources, main):
    assert combine(issue(str(day), source, day) for day, source in enumerate(sources, 1)).main_source == main


def test_people_are_mapped_or_set_apart_once(tmp_path):
    events = [
        {"at": at(2), "type": "assigned", "actor": "bob", "value": "ann.lee"},
        {"at": at(3), "type": "changed", "field": "component", "previous": "Core", "value": "Web"},
    ]
    old = issue("A-1", OLD, reporter="bob", assignees=["ann.lee"], labels=["component:Web"], events=events)
    first = combine([old, issue("1", REPO, 5, reporter="bob")], MAPPING).issues
    assert [(i.reporter, i.assignees, i.labels) for i in first] == [
        (f"{OLD}:bob", ("ann",), ("area/web",)),
        ("bob", (), ()),
    ]
    assert [(e.type, e.value) for e in first[0].events] == [
        ("assigned", "ann"),
        ("changed", "Web"),
        ("labeled", "area/web"),
    ]
    write_history(first, tmp_path / "h")
    assert read_sources([tmp_path / "h"]).issues == read_sources([tmp_path / "h"], MAPPING).issues == first
    assert read_sources([tmp_path / "h"], Mapping(people={"bob": "rob"})).issues[0].reporter == "rob"


def test_an_old_tracker_alone_keeps_its_names():
    assert combine([issue("A-1", OLD, reporter="bob")]).issues[0].reporter == "bob"


@pytest.mark.parametrize(
    "sign",
    [
        {"title": "Crash on save [APP-1]"},
        {"title": "Crash on save", "created_at": at(1)},
        {"title": "Reworded", "body": "Text\n\n---\nMigrated from [APP-1](https://jira.example.org/browse/APP-1)"},
    ],
)
def test_a_migrated_issue_counts_once_and_links_follow_it(sign):
    url = "https://github.com/o/r/issues/7"
    original = issue("APP-1", OLD, title="Crash on save", reporter="ann.lee", closed_at=at(3), duplicate_of="APP-0")
    live = issue("7", REPO, 20, url=url, reporter="importer", closed_at=at(20), **sign)
    joined, duplicate = combine([original, live, issue("APP-2", OLD, 2, duplicate_of="APP-1")], MAPPING).issues
    assert (joined.identity, joined.url, joined.reporter) == ((REPO, "7"), url, "ann")
    assert (joined.created_at.day, joined.closed_at.day) == (1, 3)
    assert (joined.duplicate_of, duplicate.duplicate_of) == (f"{OLD}#APP-0", "o/r#7")


@pytest.mark.parametrize("likeness", [{"title": "Crash"}, {"body": "A regression of APP-1"}])
def test_a_mention_or_a_shared_title_is_no_migration(likeness):
    assert len(combine([issue("APP-1", OLD, title="Crash"), issue("7", REPO, 20, **likeness)]).issues) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [("people: {ann: Ann Lee}", "not a GitHub login"), ("peple: {a: b}", "peple"), ("a: [", "YAML")],
)
def test_a_bad_mapping_is_refused(save, text, message):
    with pytest.raises(HistoryError, match=message):
        load_mapping(save(text))


def run(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)


def test_import_writes_a_history_and_accounts_for_its_input(save, tmp_path):
    save(
        "Issue key,Was,Created,Assignee,Resolved\nA-2,Late,2024-02-01,007,2024-02-02\nA-1,Early,2024-01-01,,",
        "in/a.csv",
    )
    save("Notes on this export", "in/README")
    options = ["--column", "title=Was", "--mapping", save("people:\n  007: james")]
    result = run("-m", "triagemap_bot", "import", tmp_path / "in", "--out", tmp_path / "h.gz", *options)
    assert [(i.title, i.assignees) for i in read_history(tmp_path / "h.gz")] == [("Early", ()), ("Late", ("james",))]
    for expected in ("Read: CSV (2)", "Skipped: a file that is not an export (1;", "Assignees few 1", "Labels no 0"):
        assert expected in " ".join(result.stdout.split())


def test_import_never_overwrites_a_source(save):
    source = save("title,date\nA,2024-01-01")
    assert run("-m", "triagemap_bot", "import", source, "--out", source).returncode == 2
    assert source.read_text().startswith("title")


def test_a_history_file_needs_no_export_reader(tmp_path):
    write_history([issue("1")], tmp_path / "h")
    code = "import sys, triagemap_training.sources as s; s.read_sources(sys.argv[1:]); print(*sys.modules)"
    modules = set(run("-c", code, tmp_path / "h").stdout.split())
    assert "triagemap.history.files" in modules
    assert not modules & {"triagemap_training.sources.formats", "dateutil", "chardet", "yaml", "numpy"}
