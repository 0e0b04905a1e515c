import json
import shutil
from datetime import timedelta

import pytest

from tests.engine.records import issue
from triagemap import Model, Precision, read_history
from triagemap.errors import ModelError

SYNC = ("Sync hangs when the network drops", "Background sync stops at 99% and never resumes.")


@pytest.fixture(scope="module")
def model(example_model):
    return Model.load(example_model)


def answers(model, *records):
    return {suggestion.key: suggestion for suggestion in model.suggest_for(records)}


def offered(suggestion):
    return [match.issue.key for match in suggestion.similar if match.relevant]


def test_a_report_gets_its_area_person_and_label_with_evidence(model):
    suggestion = model.suggest(*SYNC)
    person = suggestion.assignees[0]
    assert (person.name, person.confident) == ("example-dev-1", True)
    assert person.evidence
    assert all(past.ending != "open" for past in person.evidence)
    assert "area/sync" in [label.name for label in suggestion.labels if label.confident]
    assert "sync" in suggestion.similar[0].issue.title.lower()
    assert suggestion.area.familiar


def test_a_target_that_history_cannot_support_stops_all_action(model):
    suggestion = model.suggest(*SYNC, precision=Precision(1, 1, 1, 1))
    assert not any(one.confident for one in (*suggestion.assignees, *suggestion.labels, *suggestion.similar))


def test_an_issue_unlike_any_area_gets_no_confident_action(model):
    suggestion = model.suggest("Grandmother's plum dumplings", "Boil the potatoes, knead in flour and wrap each plum.")
    assert not suggestion.area.familiar
    assert not any(one.confident for one in (*suggestion.assignees, *suggestion.labels))


def test_an_empty_report_matches_nothing_and_nothing_matches_it(model):
    found = answers(
        model, issue(901, "Bug"), issue(902, "Bug", 1), issue(903, "Bug in the export", 2, body="It hangs.")
    )
    assert (found["902"].kind, found["902"].similar) == ("empty", ())
    assert not any(person.relevant for person in found["902"].assignees)
    assert not {"901", "902"} & {match.issue.key for match in found["903"].similar}
    json.dumps(found["902"].as_json(), allow_nan=False)


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_issues_of_one_second_only_the_later_cites_the_other(model, order):
    found = answers(model, *[issue(key, "Upload fails with ENAMETOOLONG") for key in (999, 1000)][::order])
    assert offered(found["1000"])[0] == "999"
    assert not {"999", "1000"} & {match.issue.key for match in found["999"].similar}


def test_text_without_spaces_is_matched(model):
    titles = ["打印预览窗口是空白的", "导入通讯录时程序崩溃", "导入很大的通讯录时崩溃了"]
    found = answers(model, *(issue(901 + n, title, n) for n, title in enumerate(titles)))
    assert offered(found["903"])[0] == "902"


def test_an_issue_that_the_report_links_is_not_offered(model):
    first = issue(901, "Printer dialog is blank", url="https://example.org/us/app/issues/901")
    bodies = {"Like #901": False, "Like them/lib#901": True, "Like https://example.org/us/app/issues/901": False}
    for body, is_offered in bodies.items():
        assert ("901" in offered(answers(model, first, issue(902, first.title, 1, body=body))["902"])) == is_offered


def test_a_match_shows_how_it_stood_and_its_original(model):
    records = [
        issue(901, "Nothing shows before printing", closed=4, fixers=["dev"]),
        issue(902, "Printer dialog is blank", 1, closed=2, duplicate_of="901"),
        issue(903, "The printer dialog is blank", 3),
        issue(904, "Printer dialog is blank!", 5, closed=9, duplicate_of="901"),
    ]
    then, later = (
        next(
            match.original or match.issue for match in answers(model, *records)[key].similar if match.issue.key < "903"
        )
        for key in ("903", "904")
    )
    assert (then.key, then.ending, later.key, later.ending, later.fixers) == ("901", "open", "901", "fixed", ("dev",))


def test_duplicate_cycles_and_closes_before_filing_do_no_harm(model):
    cycle = [
        issue(901 + n, "Printer dialog is blank", 2, closed=1, duplicate_of=str(901 + (n + 1) % 3)) for n in range(3)
    ]
    assert offered(model.caught_up(cycle).suggest("Printer dialog is blank"))


def test_catching_up_follows_edits_and_deletions_and_leaves_the_model_alone(model, pytestconfig):
    old = next(read_history(pytestconfig.rootpath / "examples" / "history.jsonl"))
    edited = model.caught_up([old.replace(title="Bluetooth stylus lags", body="")])
    assert offered(edited.suggest("My Bluetooth stylus lags")) == [old.key]
    assert offered(edited.caught_up([], [old.identity]).suggest("My Bluetooth stylus lags")) == []
    assert offered(model.suggest("My Bluetooth stylus lags")) == []


def test_people_who_left_are_not_named(model):
    suggestion = model.suggest(*SYNC, at=model.checkpoint + timedelta(days=400))
    assert suggestion.assignees
    assert not any(person.relevant for person in suggestion.assignees)


def test_unknown_reporters_are_nobody(model):
    names = {person.name for person in answers(model, issue(901, SYNC[0], reporter=None))["901"].assignees}
    assert names
    assert all(name.startswith("example-") for name in names)


def flip_last_byte(file):
    content = file.read_bytes()
    file.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))


@pytest.mark.parametrize(
    ("pattern", "damage", "message"),
    [
        ("current", lambda file: file.unlink(), "no model"),
        ("current", lambda file: file.write_bytes(b"\xff\0"), "damaged"),
        ("**/model.json", lambda file: file.write_text("[]"), "damaged"),
        ("**/model.json", lambda file: file.write_text('{"format": 99}'), "format 99"),
        ("**/*vectors.npy", lambda file: file.write_bytes(file.read_bytes()[:200]), "damaged"),
        ("**/*vectors.npy", lambda file: file.write_bytes(b""), "damaged"),
        ("**/*postings.documents.npy", flip_last_byte, "damaged"),
        ("**/probes.npy", lambda file: file.unlink(), "damaged"),
    ],
)
def test_a_missing_or_damaged_model_says_to_train(example_model, tmp_path, pattern, damage, message):
    folder = shutil.copytree(example_model, tmp_path / "model")
    damage(next(folder.glob(pattern)))
    with pytest.raises(ModelError, match=f"{message}.*triagemap train"):
        Model.load(folder)
