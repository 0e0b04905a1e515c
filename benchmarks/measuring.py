"""Time a command, and watch the memory of it and all its children."""

import contextlib
import os
import re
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
_FIRST_PAUSE, _LAST_PAUSE = 0.02, 0.5


class Run(NamedTuple):
    seconds: float
    peak_mib: float
    output: str


def _peak_kib(pid: int) -> int:
    # Not getrusage, whose peak for a child starts at the size of the parent that forked it.
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) if found else 0


def run_measured(command: list, env: dict | None = None) -> Run:
    """The peak is the highest sampled sum over the process and its children, each at its own peak so far."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        done, sums = threading.Event(), [0]
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=errors, env=env and os.environ | env)

        def sample() -> None:
            while not done.wait(_FIRST_PAUSE if (young := time.perf_counter() - start < 2) else _LAST_PAUSE):
                with contextlib.suppress(psutil.Error, OSError):
                    children = [] if young else psutil.Process(process.pid).children(recursive=True)
                    sums.append(sum(_peak_kib(one.pid) for one in [process, *children]))

        threading.Thread(target=sample, daemon=True).start()
        process.wait()
        seconds = time.perf_counter() - start
        done.set()
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise SystemExit(f"{command} failed:\n{errors.read()[-3000:]}")
        return Run(seconds, max(sums) / 1024, output.read())
