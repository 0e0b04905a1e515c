"""The marker survives any text, and counts only in the bot's own comment."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triagemap_bot.github.marker import Marker, read_marker, with_marker

BODY = with_marker("Hello", Marker(issue="7", applied_labels=("bug",)))
names = st.lists(st.text() | st.sampled_from(["-->", "--!>", "<!--", "\\-", "@a", "#1", "} -->\n"]), max_size=4)


def read(body, issue="7", viewer=True, bot=False):
    return read_marker(body, issue=issue, viewer_did_author=viewer, author_is_bot=bot)


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(names, st.text())
def test_any_label_stays_inside_the_html_comment(labels, text):
    marker = Marker(issue="7", suggested_labels=labels)
    body = with_marker(text, marker)
    assert not set(body.split("\n")[0][4:-3]) & set("<>-@#")
    assert read(body) == marker


@pytest.mark.parametrize("body", [f"> {BODY}", f"Look:\n{BODY}", f"```\n{BODY}\n```", "<!-- triagemap:1 {x} -->"])
def test_a_quotation_by_the_owner_of_the_token_is_not_ours(body):
    assert read(body) is None


def test_a_copy_by_someone_else_or_on_another_issue_is_not_ours():
    assert read(BODY.replace("\n", "\r\n")).applied_labels == ("bug",)
    assert read(BODY, viewer=False, bot=True) is None
    assert read(BODY, issue="8") is None


def test_a_bots_marker_of_another_version_is_ours_but_says_nothing():
    assert read(BODY.replace("triagemap:1", "triagemap:2"), bot=True) == Marker(issue="7")
