import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triagemap.text.boilerplate import PROSE_REPEATS, Boilerplate, LineCounts
from triagemap.text.cleaning import parse_report
from triagemap.text.documents import MAX_PASSAGE_CHARACTERS, read_document
from triagemap.text.words import words

FORM = """<!-- Please fill in
every field -->
### What happened?

{what}

### Area

{area}

### Before you file

- [x] I tried with all add-ons disabled
"""


def read(title, body=""):
    return read_document(title, body, Boilerplate(LineCounts()))


def test_a_form_leaves_only_what_its_author_wrote():
    report = parse_report("Theme resets", FORM.format(what="The dark theme is gone.", area="Editor, Sync"))
    assert report.prose == ["The dark theme is gone.", "Editor, Sync"]
    assert {"area=editor", "area=sync"} <= set(report.answers)


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_line_ends_make_no_difference(line_end):
    body = FORM.format(what="The dark theme is gone.", area="Editor")
    assert parse_report("Theme", body.replace("\n", line_end)) == parse_report("Theme", body)


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("[Bug]: ", FORM.format(what="_No response_", area="None")),
        ("Bug", '<img alt="Screenshot of the window" src="https://example.org/a.png" />'),
        ("Help", "![the broken window](https://example.org/a.png)"),
        ("🔥 ???", ""),
        ("", ""),
    ],
)
def test_reports_without_content(title, body):
    assert not read(title, body).has_content


@pytest.mark.parametrize("title", ["保存文件时程序崩溃", "لا يعمل زر الحفظ", "फ़ाइल सहेजने पर त्रुटि", "Sync hangs"])
def test_any_script_is_content(title):
    assert read(title).has_content


def test_a_line_becomes_boilerplate_once_enough_earlier_reports_held_it():
    boilerplate = Boilerplate(LineCounts())
    body = "Thanks for reporting to version {0}! Describe it below.\n{1}"
    for number in range(PROSE_REPEATS):
        assert "Thanks" in read_document("[Crash] x", body.format(number, "a" * number), boilerplate, True).passage
    later = read_document(
        "[Crash] Export hangs", body.format(9, "At the last page."), Boilerplate(boilerplate.counts())
    )
    assert (later.headline, later.excerpt) == ("Export hangs", "At the last page.")


def test_the_error_at_the_end_of_a_long_log_is_kept():
    log = "\n".join(f"2026-03-02 09:00:{n % 60:02} INFO copied chunk {n}" for n in range(5000))
    passage = read("Sync stops", f"```\n{log}\nFatalError: quota exceeded\n```").passage
    assert "quota exceeded" in passage
    assert passage.count("copied") <= 3


def test_identifiers_match_whole_and_in_parts():
    assert {"zipwriter.flushall", "zipwriter", "zip", "flush"} <= set(words("ZipWriter.flushAll()"))
    assert words("The exports crashed") == words("export crashes")


def test_links_and_mentions_are_noted_outside_code():
    report = parse_report("Since #12", "See GH-34, a/b#56 and HIVE-7, cc @someone\n```\n#1 0x00 @Cached\n```")
    assert report.references == {("", "12"), ("", "34"), ("a/b", "56"), ("", "HIVE-7")}
    assert report.mentions == {"someone"}


PIECES = [
    "```",
    "### ",
    "<!--",
    "-->",
    "{code}",
    "- [x]",
    "\n",
    "\r",
    "\0",
    "\ud83d",
    "\x1b[2K",
    "#1",
    "http://a/",
    "保存",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=12), max_size=25).map("".join)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(texts, texts)
def test_any_text_gives_a_bounded_printable_document(title, body):
    document = read(title, body)
    assert len(document.passage) <= MAX_PASSAGE_CHARACTERS
    assert not {"\0", "\x1b", "\r", "\ud83d"} & set(document.passage)
    assert np.all(np.diff(document.terms.ids.astype(int)) > 0)
    assert np.isfinite(document.shape).all()
