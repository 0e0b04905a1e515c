"""Time an issue run of the Action up to its first write, and weigh its caches.

python -m benchmarks.action HISTORY    (needs act, node and zstd)

The training workflow runs under act and leaves real caches. The issue run's steps are then timed without act, whose
own overhead is not a hosted runner's. The history's newest issues are held back, and opened one by one.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.action.act import Act, ending_yesterday
from tests.fake_github import FakeGitHub
from triagemap.history.files import read_history
from triagemap.history.records import Issue

RESTORED = ("tools", "model")


def issue_run(act: Act, fake: FakeGitHub, report: Issue, temporary: Path) -> dict[str, float] | None:
    """None if the bot was silent."""
    issue = fake.repository.open_issue(report.title, report.body)
    (temporary / "event.json").write_text(json.dumps(fake.webhook("opened", issue)))
    home, setup = temporary / "triagemap", act.action / "bot/triagemap_bot/action/setup.py"
    environment = os.environ | fake.environment()
    environment |= {"GITHUB_EVENT_NAME": "issues", "GITHUB_EVENT_PATH": str(temporary / "event.json")}
    environment |= {"RUNNER_TEMP": str(temporary), "GITHUB_OUTPUT": str(temporary / "output")}
    environment |= {"MODE": "auto", "ENCODERS": "false", "HF_HUB_CACHE": str(home / "encoder")}

    def step(*command: str | Path) -> float:
        start = time.time()
        subprocess.run(command, env=environment, check=True, capture_output=True)
        return time.time() - start

    python = Path(sys.base_prefix, "bin", "python3")
    locating = step(python, "-I", setup, "locate")
    unpacking = sum(step("tar", "--zstd", "-xf", act.caches(kind)[-1], "-C", temporary) for kind in RESTORED)
    fake.requests.clear()
    restored = time.time()
    step(python, "-I", setup, "install")
    step(home / "python/bin/python", "-I", "-m", "triagemap_bot", "run", "--model", home / "model")
    if not fake.writes:
        return None
    return {
        "Before the caches (s)": locating,
        "Unpacking two caches (s)": unpacking,
        "Restored caches to first write (s)": fake.writes[0].at - restored,
        "API requests": len(fake.requests),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("history", type=Path)
    parser.add_argument("--issues", type=int, default=10, help="how many to open")
    options = parser.parse_args()
    history = sorted(read_history(options.history), key=lambda issue: issue.filing_order)
    past, new = history[: -options.issues], history[-options.issues :]
    with TemporaryDirectory() as folder, FakeGitHub(ending_yesterday(past), validate=False) as fake:
        act, start = Act(Path(folder), fake), time.time()
        if not (training := act.train()).passed:
            sys.exit(training.log)
        print(f"First training run, {len(past):,} issues: {time.time() - start:.0f} s, {fake.points} API points")
        for cache in act.caches():
            kind = cache.name.split("-")[1]
            readers = "every run" if kind in RESTORED else "training"
            print(f"Cache {kind}: {cache.stat().st_size / 1e6:.1f} MB, restored by {readers}")
        runs = []
        for report in new:
            with TemporaryDirectory() as temporary:
                if figures := issue_run(act, fake, report, Path(temporary)):
                    runs.append(figures)
    print(f"It wrote to {len(runs)} of {len(new)} issues.")
    for name in runs[0] if runs else ():
        values = [figures[name] for figures in runs]
        print(f"{name}: median {statistics.median(values):.2f}, from {min(values):.2f} to {max(values):.2f}")


if __name__ == "__main__":
    main()
