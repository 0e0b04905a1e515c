"""No text becomes a workflow command, an output or markup."""

import json
import re

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from triagemap_bot.action import runner
from triagemap_bot.cli.sections import print_sections, sections_as_markdown
from triagemap_training.summary import Section

PIECES = ["\n", "\r", "::error::", "##[error]", "%0A", "x=1", "<<EOF", "|", "`", "```", "<b>", "\u2028", " ", "[red]"]
awkward = st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join)
quick = settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))


def commands(log):
    return [line for line in log.splitlines() if line.lstrip().startswith("::") or "##[" in line]


@quick
@given(awkward)
def test_an_output_is_one_line_that_reads_back(actions, text):
    actions.output.write_text("")
    runner.set_outputs({"area": text})
    (line,) = actions.output.read_text().splitlines()
    assert json.loads(line.removeprefix("area=")) == text
    assert not commands(line)


@quick
@given(awkward)
def test_a_warning_is_one_command(actions, capsys, text):
    runner.warn(text)
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("::warning title=triagemap::")
    assert "##[" not in line
    assert "%0A" not in line


@quick
@given(awkward)
def test_a_summary_keeps_its_shape(capsys, text):
    sections = [Section("Labels", [f"Note {text}", f"owners:\n{text}"], ["Label", "Right"], [[text * 9, "1"]])]
    print_sections(sections)
    assert not commands(capsys.readouterr().out)
    rendered = sections_as_markdown(sections)
    assert [len(re.findall(r"(?<!\\)\|", line)) for line in rendered.split("\n")[-3:]] == [3, 3, 3]
    assert not re.search(r"(?<!\\)<b", re.sub(r"(?ms)^```$.*?^```$", "", rendered))


def test_an_overlong_job_summary_is_cut_at_a_line(actions):
    for _ in range(3):
        runner.add_summary("é is two bytes\n" * 30_000)
    assert 900_000 < actions.summary.stat().st_size <= 2**20
    assert set(actions.summary.read_text("utf-8").split("\n")) == {"é is two bytes", ""}
