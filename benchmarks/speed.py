"""Time answering and training beside the peer, in one run.

    python -m benchmarks.speed HISTORY.jsonl.gz [--model DIR] [--peer-python PYTHON]

With --model, a model already trained on that history is used, and training is not timed.
"""

import argparse
import json
import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import TRIAGEMAP, Run, run_measured

REPEATS = 5
WARM_ISSUES = 200
PEER = Path(__file__).with_name("peer.py")
LONG_LOG = "2026-03-02T09:00:00Z WARN sync.Worker retry=1 chunk=9e3779b1 ETIMEDOUT; " * 830


def show(work: str, runs: list[Run], peer: list[Run] | None = None) -> None:
    seconds = statistics.median(run.seconds for run in runs)
    against = f"{statistics.median(run.seconds for run in peer) / seconds:5.1f}x sooner than the peer" if peer else ""
    print(f"{work:44} {seconds:8.2f} s {max(run.peak_mib for run in runs):6.0f} MiB  {against}", flush=True)


def time_training(history: Path, folder: Path, peer_python: str, older_99_percent: Path) -> None:
    peer = [run_measured([peer_python, PEER, "train", history])]
    show("Peer: embed and fit a map", peer)
    show("First train", [run_measured([*TRIAGEMAP, "train", history, "--model", folder])], peer)
    run_measured([*TRIAGEMAP, "train", older_99_percent, "--model", folder])
    show("Retrain after 1% new issues", [run_measured([*TRIAGEMAP, "train", history, "--model", folder])], peer)


def time_cold_answers(folder: Path, peer_python: str, title: str, body: str) -> None:
    suggest = [*TRIAGEMAP, "suggest", "--model", folder, f"--title={title}"]
    commands = {
        "Peer: embed one issue": [peer_python, PEER, "answer", title, body],
        "Cold suggest": [*suggest, f"--body={body}"],
        "Cold suggest --markdown": [*suggest, f"--body={body}", "--markdown"],
        "Cold suggest, a 60,000-character log": [*suggest, f"--body={LONG_LOG}"],
        "--help": [*TRIAGEMAP, "--help"],
    }
    run_measured(commands["Peer: embed one issue"])  # It may have to download its weights.
    # Offline, so that the peer is not charged for asking the hub about updates.
    rounds = [[run_measured(one, {"HF_HUB_OFFLINE": "1"}) for one in commands.values()] for _ in range(REPEATS)]
    for position, work in enumerate(commands):
        peer = [runs[0] for runs in rounds] if work.startswith("Cold") else None
        show(work, [runs[position] for runs in rounds], peer)


def time_runs(folder: Path, issues: list, scratch: Path) -> None:
    """Each run catches up on the issues that the earlier ones answered."""
    from tests.fake_github import FakeGitHub

    waits = []
    with FakeGitHub(issues[-500:], validate=False) as fake:
        for report in issues[-2 * REPEATS :]:
            opened = fake.repository.open_issue(report.title, report.body)
            (scratch / "event.json").write_text(json.dumps(fake.webhook("opened", opened)))
            event = {"GITHUB_EVENT_NAME": "issues", "GITHUB_EVENT_PATH": str(scratch / "event.json")}
            fake.requests.clear()
            start = time.time()
            run = run_measured([*TRIAGEMAP, "run", "--model", folder], fake.environment() | event)
            waits += [run._replace(seconds=write.at - start) for write in fake.writes[:1]]
    show("Run, from start to first write", waits)


def time_warm_answers(folder: Path, issues: list) -> None:
    from triagemap import Model
    from triagemap.text.encoders import load_encoder

    model, encoder = Model.load(folder), load_encoder()
    for work, answer in {
        "Warm: embedding alone": lambda issue: encoder.encode([f"{issue.title}\n{issue.body}"]),
        "Warm: Model.suggest": lambda issue: model.suggest(issue.title, issue.body, issue.reporter),
    }.items():
        waits = []
        for issue in issues[-WARM_ISSUES:]:
            start = time.perf_counter()
            answer(issue)
            waits.append(time.perf_counter() - start)
        print(f"{work:44} {statistics.median(waits) * 1000:8.1f} ms")
    size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
    print(f"{'Model folder':44} {size / len(model):8.0f} bytes an issue")


def main() -> None:
    from triagemap.history.files import read_history, write_history

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("history", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--peer-python", default=sys.executable, help="a Python that has sentence-transformers")
    options = parser.parse_args()
    issues = list(read_history(options.history))
    with TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        folder = options.model or scratch / "model"
        if not options.model:
            write_history(issues[: len(issues) * 99 // 100], scratch / "older.jsonl")
            time_training(options.history, folder, options.peer_python, scratch / "older.jsonl")
        time_cold_answers(folder, options.peer_python, issues[-1].title, issues[-1].body)
        time_runs(folder, issues, scratch)
        time_warm_answers(folder, issues)


if __name__ == "__main__":
    main()
