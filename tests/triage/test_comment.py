"""What the comment says, and when there is none."""

import re
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.triage.scripted import ANN, BOB, USUAL, label, match, past, said
from triagemap.suggestion import Forecast, Person, Suggestion
from triagemap_bot import markdown
from triagemap_bot.triage.comment import WITHDRAWN, preview
from triagemap_bot.triage.report import as_summary

PARSER = MarkdownIt("commonmark").enable("table")
PIECES = [
    "`",
    "```",
    "|",
    "\\",
    "@ann",
    "#12",
    "<!--",
    "</details>",
    "\n",
    "::",
    "##[",
    "Duplicate of #1",
    " ",
    "\u202b",
]
AWKWARD = st.lists(st.sampled_from([*PIECES, "[a](b)", "*", "\x1b[31m", "x"]) | st.text(max_size=3)).map("".join)


def test_the_comment_is_short_and_folds_its_reasons(bot):
    bot.configure("map_url: https://example.org/map.html")
    bot.repository.issues[1].close(fixed_by="dee")
    bot.repository.issues[2].close()
    similar = (
        match(2, ending="completed"),
        match(1, confident=True, ending="fixed", fixers=("dee",)),
        match(3),
        match(4),
    )
    bot.says(similar=similar, forecasts={"priority": Forecast("high", 0.9, True, True)})
    shown, folded = said(bot.answer()).split("<details>")
    home = f"{bot.fake.url}/example/project/issues"
    assert shown.split("\n") == [
        *("**Possibly the same**", f"- [#1]({home}/1) `Export hangs` · fixed by `dee`", ""),
        *("**Similar issues**", f"- [#2]({home}/2) `Export hangs` · closed as completed"),
        *(f"- [#3]({home}/3) `Export hangs` · open", "", "**Who may know:** `ann`, `bob`", "", ""),
    ]
    assert "[`export pdf`](https://example.org/map.html#unit=7)" in folded
    assert "60%" in folded and "`triage:accept` to assign `ann`" in folded and "priority" not in folded


def test_links_on_github_leave_no_back_reference():
    text = preview(Suggestion(similar=(match(4, url="https://github.com/a/b/issues/4"),)))
    assert "(https://redirect.github.com/a/b/issues/4)" in text and "//github.com" not in text


def test_a_preview_is_empty_with_nothing_to_say_and_imports_nothing_slow():
    assert preview(Suggestion(labels=(label("bug"),), assignees=(Person("ann", 0.1),))) == ""
    check = "import sys, triagemap_bot.triage.comment; assert not {'github', 'numpy', 'yaml'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(AWKWARD)
@example("a \\| b \\")
def test_a_strangers_text_stays_in_its_code_span_and_its_cell(title):
    def shape(text):
        parts = [part for token in PARSER.parse(text) for part in (token, *(token.children or ()))]
        return [(part.type, part.content if part.type in ("text", "html_block") else "") for part in parts]

    def comment(title):
        return preview(Suggestion(similar=(match(1, title=title),), assignees=(ANN,)))

    assert shape(comment(title)) == shape(comment("x"))
    assert not re.search(r"(?im)duplicate of #|##\[|^\s*::|\x1b", comment(title))
    for escape in (markdown.code, markdown.escape):
        row = shape(markdown.table(["a", "b"], [[escape(title), "last"]]))
        assert ("text", "last") in row and not {"link_open", "html_inline", "em_open"} & {kind for kind, _ in row}


def test_a_duplicate_is_followed_to_its_original_and_deleted_or_linked_issues_are_left_out(bot):
    bot.repository.issues[3].delete()
    bot.says(similar=(match(2, ending="duplicate", original=past(1)), match(1), match(3), match(4), match(5)))
    issue = bot.answer(body=f"Like {bot.fake.url}/example/project/issues/4")
    assert re.findall(r"^- \[#(\d)\]\S+ `", said(issue), re.MULTILINE) == ["1", "5"]


def test_the_job_summary_shows_no_deleted_issue(bot):
    bot.repository.issues[3].delete()
    bot.says(similar=(match(3, title="Holds a password"), match(1)))
    bot.answer()
    assert "[#1]" in as_summary(bot.outcome) and "password" not in as_summary(bot.outcome)


def test_an_authors_own_series_counts_only_if_nearly_identical(bot):
    bot.says(similar=(match(1, reporter="reporter"), match(2, reporter="reporter", similarity=0.97)))
    text = said(bot.answer())
    assert "[#2]" in text and "[#1]" not in text
    bot.says(similar=(match(1, reporter=None),))
    assert "[#1]" in said(bot.answer(by=None))


@pytest.mark.parametrize("filing", [{"by": "ann"}, {"by": "dee", "assignees": ["cy"]}])
def test_whoever_already_has_the_issue_hears_only_of_a_duplicate(bot, filing):
    issue = bot.answer(**filing)
    assert (issue.comments, issue.labels) == ([], ["bug", "area/ui"])
    bot.says(similar=(match(1), match(2, confident=True)))
    text = said(bot.answer(**filing))
    assert "[#2]" in text and "[#1]" not in text and "Who may know" not in text


@pytest.mark.parametrize("kind", ["junk", "empty"])
def test_junk_gets_silence(bot, kind):
    bot.configure("owners: {area/db: ann}")
    bot.says(kind=kind)
    bot.answer(labels=["area/db"])
    assert bot.fake.writes == []


def test_a_question_gets_past_answers_and_no_names(bot):
    bot.says(kind="question")
    text = said(bot.answer())
    assert "[#1]" in text and "ann" not in text


@pytest.mark.parametrize(
    "filing",
    [
        {"by": "renovate[bot]"},
        {"title": "XSS in the preview"},
        {"body": "An attacker can read any file."},
        {"labels": ["security"]},
    ],
)
def test_bots_and_vulnerabilities_are_skipped(bot, filing):
    bot.run(bot.open(**filing))
    assert bot.fake.writes == []


def test_a_templates_advice_on_vulnerabilities_is_no_vulnerability(bot):
    body = "<!-- Mail a security vulnerability to us. -->\n- [x] This is not a security vulnerability\nIt hangs."
    assert bot.answer(body=body).comments


def test_only_those_who_are_free_are_named_and_no_reason_is_given(bot):
    bot.configure("opt_out: ['@Ann']\nmax_open_assignments: 1")
    bot.fake.busy.add("bob")
    bot.repository.issues[1].assign("cy")
    names = ("ann", "bob", "cy", "jira:dee", "outsider")
    bot.says(assignees=tuple(Person(name, 0.3, False, True) for name in names))
    body = bot.answer().comments[0].body
    assert not re.search(r"\b(?:ann|bob|cy|dee|outsider|busy)\b", body)
    bot.says(assignees=(ANN, Person("dee", 0.3, False, True)))
    assert "**Who may know:** `dee`\n" in said(bot.answer())


def test_a_preview_names_only_logins_and_cites_no_other_tracker():
    people = (replace(ANN, name="Ann Lee"), replace(BOB, evidence=(past("OLD-2", source="jira"),)))
    text = preview(replace(USUAL, assignees=people, similar=(match("OLD-1", source="jira"),)))
    assert "`bob`" in text and "Ann" not in text and "OLD" not in text


def test_mentions_are_opt_in(bot):
    assert "@" not in bot.answer().comments[0].body
    bot.configure("mention: true")
    assert "@ann, @bob" in said(bot.answer())


def test_another_tracker_or_repository_is_cited_only_if_configured_and_public(bot):
    bot.fake.add_repository("example/open")
    bot.fake.add_repository("example/closed", private=True)
    elsewhere = (match("OLD-1", source="jira"), match(8, source="example/open"), match(9, source="example/closed"))
    bot.says(similar=elsewhere, assignees=(replace(ANN, evidence=(past("OLD-2", source="jira"),)),))
    assert not re.search("OLD|example/", bot.answer().comments[0].body)
    bot.configure("public_sources: jira\nsiblings: [example/open, example/closed]")
    text = said(bot.answer())
    assert "`OLD-1`" in text and "`OLD-2`" in text and "`example/open#8`" in text and "closed" not in text


def test_codeowners_is_evidence_where_a_report_names_a_file(bot):
    bot.repository.files["CODEOWNERS"] = "* @cy\n/src/pdf/ @dee @gone @example/team # not @bob\n"
    bot.repository.roles["gone"] = "write"
    bot.model.inactive.add("gone")
    text = said(bot.answer(body=r"Fails in C:\work\src\pdf\writer.py:12, and in main.py."))
    assert "**Who may know:** `ann`, `dee`\n" in text and "code owner of `src/pdf/writer.py`" in text


def test_an_edit_updates_the_one_comment_and_nothing_else_does(bot):
    issue = bot.answer()
    bot.says(similar=(match(2),))
    writes = len(bot.fake.writes)
    bot.run(issue)
    bot.add_label(issue, "needs-info")
    assert len(bot.fake.writes) == writes
    bot.edit(issue)
    assert "[#2]" in said(issue)
    bot.says(kind="empty")
    bot.edit(issue, "")
    assert said(issue) == WITHDRAWN


def test_a_label_or_an_edit_answers_a_new_issue_but_not_an_old_one(bot):
    new, old = bot.open(), bot.open()
    bot.add_label(new, "needs-info")
    bot.fake.sleep(30 * 86_400)
    bot.add_label(old, "needs-info")
    bot.edit(old)
    assert (len(new.comments), old.comments, old.labels) == (1, [], ["needs-info"])


def test_a_comment_that_a_person_deleted_stays_deleted(bot):
    issue = bot.answer()
    issue.delete_comment(issue.comments[0])
    bot.edit(issue)
    assert issue.comments == []


def test_only_a_triager_can_ask_again_and_each_request_is_answered_once(bot):
    issue = bot.answer()
    ours = issue.comments[0]
    bot.says(similar=(match(2),))
    bot.repository.roles["tess"] = "triage"
    for text, by in (("/triage", "reporter"), ("Try /triage", "tess"), ("```\n/triage\n```", "tess")):
        bot.run(issue, "created", comment=issue.comment(text, by))
        assert "[#1]" in ours.body
    request = issue.comment("/triage\r\n", "tess")
    bot.run(issue, "created", comment=request)
    bot.says(similar=(match(3),))
    bot.run(issue, "created", comment=request)
    assert "[#2]" in ours.body
