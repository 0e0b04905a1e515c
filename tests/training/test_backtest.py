import json
import shutil
import subprocess
import sys

import pytest

from tests.engine.records import issue
from tests.engine.test_suggest_command import triagemap
from triagemap.history.files import write_history
from triagemap_training.backtest.replay import block_edges
from triagemap_training.pages.report import render_report
from triagemap_training.summary import Section

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def backtest(history, example_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("backtest")
    write_history(history, folder / "history.jsonl")
    shutil.copytree(example_model, folder / "model")
    outputs = ["--predictions", folder / "predictions.jsonl", "--html", folder / "report.html", "--json"]
    result = triagemap("backtest", folder / "history.jsonl", "--model", folder / "model", *outputs)
    assert result.returncode == 0, result.stderr
    return folder, json.loads(result.stdout)


def test_a_block_equals_train_until_and_suggest(backtest, history):
    folder, edges = backtest[0], block_edges(len(history))
    until = history[edges[2]].created_at.isoformat()
    assert triagemap("train", folder / "history.jsonl", "--model", folder / "then", "--until", until).returncode == 0
    live = triagemap("suggest", "--model", folder / "then", "--issues", folder / "history.jsonl", "--json").stdout
    predictions = (folder / "predictions.jsonl").read_text().splitlines()
    assert len(predictions) == len(history) - len(history) * 7 // 10
    assert live.splitlines()[: edges[3] - edges[2]] == predictions[edges[2] - edges[0] : edges[3] - edges[0]]


def test_the_report_agrees_with_the_benchmarks_scorer(backtest, pytestconfig):
    folder, report = backtest
    scorer = pytestconfig.rootpath.parent / "shared" / "bench" / "score.py"
    if not scorer.exists():
        pytest.skip("the benchmark's scorer is not here")
    command = [sys.executable, scorer, folder / "history.jsonl", folder / "predictions.jsonl", "--family", "^area/"]
    scores = json.loads(subprocess.check_output(command))
    for task in ("assignees", "duplicates"):
        assert report[task]["triagemap"].items() <= scores[task].items()
    assert report["labels"]["triagemap"]["area/"].items() <= scores["labels"].items()
    assert (
        report["actions"]["assignees"]["acted"]
        == scores["assignees"]["acted"] + scores["assignees"]["acted_on_unfixed"]
    )


def test_the_report_sets_us_beside_the_peers(backtest):
    folder, report = backtest
    assert list(report["assignees"]) == ["triagemap", "busiest person", "reporter", "TF-IDF", "map cell"]
    assert report["assignees"]["triagemap"]["top1"] > report["assignees"]["busiest person"]["top1"]
    page = (folder / "report.html").read_text()
    assert page.count("<img") == 3
    assert page.index("Of 100 incoming issues") < page.index("Worst mistakes")


@pytest.mark.parametrize("count", [1, 4])
def test_a_tiny_history_gives_a_report(tmp_path, count):
    write_history([issue(n, filed=n) for n in range(count)], tmp_path / "history.jsonl")
    result = triagemap("backtest", tmp_path / "history.jsonl", "--html", tmp_path / "report.html")
    assert result.returncode == 0, result.stderr
    assert "Nothing to measure" in result.stdout


def test_titles_stay_text_on_the_page():
    page = render_report("Report", "", [Section("Mistakes", [], ["Title"], [["</td><script>x</script> &amp;"]])], {})
    assert "&lt;/td&gt;&lt;script&gt;x&lt;/script&gt; &amp;amp;" in page
