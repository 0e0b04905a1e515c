import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engine.records import day, event, issue
from triagemap import Settings
from triagemap.history.facts import Topic, facts_of
from triagemap.history.moments import rolled_back, title_as_filed
from triagemap.history.vocabulary import evident_family, is_predictable, label_grade
from triagemap.index.ledgers import Ledgers

BOT = "github-actions[bot]"


def known(record, topic, at=1000):
    moment = day(at).timestamp()
    return {fact.value for fact in facts_of(record) if fact.topic is topic and fact.since < moment <= fact.until}


@pytest.mark.parametrize("who", [{"actor": BOT}, {"actor": "maintainer", "ours": True}])
def test_our_label_is_no_truth_until_a_person_leaves_it_in_place(who):
    record = issue(labels=["ui", "bug"], events=[event(0.1, "labeled", "ui", **who), event(5, "labeled", "bug")])
    assert known(record, Topic.LABELED, at=4) == set()
    assert known(record, Topic.LABELED, at=6) == {"ui", "bug"}


def test_a_fix_confirms_our_label_but_another_close_does_not():
    ours = {"labels": ["ui"], "closed": 3, "events": [event(0.1, "labeled", "ui", BOT), event(1, "commented")]}
    assert known(issue(fixers=["dev"], **ours), Topic.LABELED) == {"ui"}
    assert known(issue(resolution="completed", **ours), Topic.LABELED) == set()
    assert known(issue(resolution="not_planned", **ours), Topic.LABELED) == set()


def test_what_a_person_removed_is_a_negative():
    undone = [event(0.1, "labeled", "ui", BOT), event(0.1, "assigned", "dev", BOT)]
    record = issue(events=[*undone, event(1, "unlabeled", "ui"), event(1.1, "unassigned", "dev")])
    assert (known(record, Topic.WRONG_LABEL), known(record, Topic.WRONG_PERSON)) == ({"ui"}, {"dev"})
    assert known(record, Topic.LABELED) == known(record, Topic.ASSIGNED) == set()


def test_our_assignee_is_a_fixer_only_if_they_fixed_it():
    ours = {"assignees": ["dev"], "closed": 3, "events": [event(0.1, "assigned", "dev", BOT)]}
    assert known(issue(fixers=["other"], **ours), Topic.FIXED) == {"other"}
    assert known(issue(fixers=["dev"], **ours), Topic.FIXED) == {"dev"}


def test_a_forms_label_is_unconfirmed():
    record = issue(labels=["bug"], events=[event(0, "labeled", "bug", "reporter")])
    assert (known(record, Topic.LABELED), known(record, Topic.FILED_WITH)) == (set(), {"bug"})


def test_bots_are_never_fixers():
    assert known(issue(closed=1, fixers=["bors[bot]"], assignees=["triage[bot]", "dev"]), Topic.FIXED) == {"dev"}


def test_fields_without_events_are_known_from_the_close():
    record = issue(closed=5, labels=["ui"], assignees=["dev"], priority="High")
    topics = (Topic.LABELED, Topic.FIXED, Topic.PRIORITY)
    assert [known(record, topic, at=5) for topic in topics] == [set()] * 3
    assert [known(record, topic, at=6) for topic in topics] == [{"ui"}, {"dev"}, {"high"}]


def test_a_close_without_a_date_teaches_the_fixer_but_not_the_time():
    record = issue(state="closed", updated_at=day(2), assignees=["dev"])
    assert (known(record, Topic.FIXED), known(record, Topic.FIX_TIME)) == ({"dev"}, set())


def test_an_open_issue_has_already_taken_long():
    assert [known(issue(), Topic.FIX_TIME, at) for at in (9, 11)] == [set(), {"over_10"}]


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        ({"resolution": "invalid"}, "junk"),
        ({"labels": ["spam"]}, "junk"),
        ({"resolution": "not_planned", "closed_by": "maintainer", "events": [event(0.5, "closed")]}, "junk"),
        ({"resolution": "completed", "closed_by": "maintainer"}, "work"),
        ({"resolution": "not_planned", "closed_by": "maintainer", "events": [event(0.1, "commented")]}, "work"),
        ({"labels": ["type: question"]}, "question"),
        ({"labels": ["question"], "fixers": ["dev"]}, "work"),
    ],
)
def test_kinds(fields, kind):
    assert known(issue(closed=0.5, **fields), Topic.KIND) == {kind}


def test_a_bulk_edit_weighs_about_as_much_as_a_good_day():
    bulk = {row: facts_of(issue(row, closed=1, assignees=["sweeper"])) for row in range(1000)}
    assert Ledgers().replacing(bulk)[Topic.FIXED].weights.sum() < 15


def test_the_title_as_filed():
    renamed = issue(
        title="wallet: crash", events=[event(2, "changed", "wallet: crash", field="title", previous="halp")]
    )
    assert title_as_filed(renamed) == rolled_back(renamed, day(1)).title == "halp"


@pytest.mark.parametrize(
    "label",
    [
        "stale",
        "duplicate",
        "wontfix",
        "needs-info",
        "needs_repro",
        "priority/high",
        "P1",
        "good first issue",
        "help wanted",
        "NeedsInfo",
        "GoodFirstIssue",
        "no-issue-activity",
        "P-low",
        "release/2.1",
    ],
)
def test_workflow_labels_are_predicted_only_if_allowed(label):
    assert not is_predictable(label, Settings())
    assert is_predictable(label, Settings(allow_labels=(label.upper(),)))
    assert not is_predictable(label, Settings(allow_labels=("*",), deny_labels=(label,)))


def test_what_a_labels_name_shows():
    names = ["area/ui", "A-lints", "type: bug", "enhancement", "RPC/REST/ZMQ", "Wallet"]
    assert list(map(evident_family, names)) == ["area/", "A-", "type:", "type", None, None]
    assert [label_grade("priority", n) for n in ("P-low", "priority/important", "P2", "perf")] == [
        "low",
        "high",
        "medium",
        None,
    ]
    for topic in ("component:Priority queue", "s3", "e-mail", "OAuth 2.0", "P-Windows", "feature: pinned tabs"):
        assert is_predictable(topic, Settings())


def test_a_renamed_label_ends_and_a_reopened_issue_is_open():
    renamed = issue(closed=2, labels=["type/bug"], events=[event(1, "labeled", "bug")])
    assert known(renamed, Topic.LABELED) == {"type/bug"}
    assert known(issue(state="open", closed=2, assignees=["dev"]), Topic.FIXED) == set()


days = st.integers(0, 20)
events = st.builds(
    event,
    days,
    st.sampled_from(["labeled", "unlabeled", "assigned", "unassigned", "commented", "reopened"]),
    st.sampled_from(["a", "b"]),
    st.sampled_from(["maintainer", "reporter", BOT]),
)
names = st.lists(st.sampled_from(["a", "b", "c"]), unique=True)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.builds(issue, closed=st.none() | days, labels=names, assignees=names, events=st.lists(events, max_size=6)), days
)
def test_rolling_back_keeps_what_was_known(record, at):
    earlier = rolled_back(record, day(at + 0.5))
    for topic in (Topic.FIXED, Topic.ASSIGNED, Topic.TOUCHED, Topic.WRONG_LABEL, Topic.FIX_TIME, Topic.LABELED):
        assert known(earlier, topic, at + 0.5) == known(record, topic, at + 0.5)
    assert all(event.at < day(at + 0.5) for event in earlier.events)
