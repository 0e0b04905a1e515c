"""Time a command, and watch the memory of it and all its children."""

import contextlib
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple

import psutil

SHARED = Path(os.environ.get("TRIAGEMAP_SHARED", Path(__file__).parents[2] / "shared"))
TRIAGEMAP = [sys.executable, "-m", "triagemap_bot"]
_SECONDS_BETWEEN_SAMPLES = 0.5


class Run(NamedTuple):
    seconds: float
    peak_mib: float
    output: str


def run_measured(command: list, env: dict | None = None) -> Run:
    """The peak is the main process's own, or the highest sampled sum with its children if that is more."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        done, sums = threading.Event(), [0]
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=errors, env=env and os.environ | env)

        def sample() -> None:
            while not done.wait(_SECONDS_BETWEEN_SAMPLES):
                with contextlib.suppress(psutil.Error):
                    root = psutil.Process(process.pid)
                    sums.append(sum(one.memory_info().rss for one in [root, *root.children(recursive=True)]))

        threading.Thread(target=sample, daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        done.set()
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise SystemExit(f"{command} failed:\n{errors.read()[-3000:]}")
        return Run(seconds, max(usage.ru_maxrss * 1024, *sums) / 2**20, output.read())
