import gzip
import json
from datetime import UTC

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from triagemap.errors import HistoryError
from triagemap.history.files import MAX_LINE_CHARACTERS, read_history, write_history
from triagemap.history.records import Event, Issue

GOOD = {"key": "1", "title": "Crash", "created_at": "2024-01-05T10:00:00Z"}
quick = settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))
text = st.text(st.characters(exclude_categories=()), min_size=1, max_size=20)
moments = st.datetimes(timezones=st.just(UTC))
events = st.builds(Event, at=moments, type=st.just("labeled"), value=text, actor=st.none() | text)
issues = st.builds(
    Issue, key=text, title=text, body=text, created_at=moments, labels=st.tuples(text), events=st.tuples(events)
)
values = st.recursive(st.none() | st.integers() | text, lambda v: st.lists(v) | st.dictionaries(text, v), max_leaves=4)


@quick
@given(st.lists(issues, max_size=3), st.sampled_from(["h.jsonl", "h.jsonl.gz"]))
def test_what_is_written_is_read_back(tmp_path, written, name):
    assert write_history(written, tmp_path / name) == len(written)
    assert list(read_history(tmp_path / name)) == written


@quick
@given(st.sampled_from(list(Issue.model_fields)), values)
def test_any_value_in_any_field_is_read_or_refused_with_its_line(save, name, value):
    try:
        assert len(list(read_history(save(GOOD | {name: value})))) == 1
    except HistoryError as error:
        assert "line 1" in str(error)


def test_awkward_text_stays_as_it_is(save):
    titles = ["a\u2028b\x85c\x00d\x1b[31m", "=SUM(A1) {0} %s", "\u202bحفظ", "保存崩溃", ""]
    records = [GOOD | {"title": title, "body": None, "reporter": None, "unknown": 1} for title in titles]
    lines = [json.dumps(record, ensure_ascii=False) for record in records] + [
        json.dumps(GOOD | {"title": "cut \ud83d"})
    ]
    read = list(read_history(save("\ufeff" + "\r\n\r\n".join(lines))))
    assert [issue.title for issue in read] == [*titles, "cut ?"]
    assert {(issue.body, issue.reporter) for issue in read} == {("", None)}


def test_gzip_is_known_by_its_content(save):
    assert next(read_history(save(gzip.compress(json.dumps(GOOD).encode()), "h.jsonl"))).key == "1"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"key": "2", "tit', "not JSON"),
        ("[" * 100_000, "nested too deeply"),
        (json.dumps({"key": "2", "title": "t"}), "created_at"),
        (json.dumps(GOOD | {"created_at": "20240105"}), "not a date"),
        (json.dumps(GOOD | {"created_at": "0001-01-01T00:00:00+05:00"}), "out of range"),
        (json.dumps(GOOD | {"history_format": 2}), "format 2"),
        ("x" * MAX_LINE_CHARACTERS, "limit"),
    ],
    ids=range(7),
)
def test_a_bad_line_is_named(save, line, message):
    with pytest.raises(HistoryError, match=f"line 2: .*{message}"):
        list(read_history(save(f"{json.dumps(GOOD)}\n{line}\n")))


def test_a_cut_gzip_is_refused(save):
    with pytest.raises(HistoryError, match="Cannot read"):
        list(read_history(save(gzip.compress(json.dumps(GOOD).encode())[:-9], "h.gz")))


def test_a_failed_write_keeps_the_old_file(save, tmp_path):
    old, broken = save("old", "out/h.jsonl"), save(json.dumps(GOOD) + "\n{")
    with pytest.raises(HistoryError):
        write_history(read_history(broken), old)
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["old"]
