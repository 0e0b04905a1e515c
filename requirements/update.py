"""Pin the Action's dependencies by hash, in layers, so that a run installs and restores only what it needs."""

import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
TESTED_TORCH = "torch==2.13.0"
# Answering an issue imports none of these.
TRAINING_ONLY = {
    *("chardet", "cloudpickle", "hf-xet", "joblib", "markdown-it-py", "mdurl", "minisom", "narwhals", "pygments"),
    *("rich", "scikit-learn", "scipy", "threadpoolctl"),
}


def resolve(*options: str, given: str = "") -> list[tuple[str, str]]:
    """The name and text of each pin, for every platform and for Python 3.11 and newer."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--generate-hashes"]
    command += ["--universal", "--python-version=3.11", "--no-header", "--no-annotate", *options]
    pins = subprocess.run(command, input=given, check=True, stdout=subprocess.PIPE, text=True).stdout
    return [(pin[1], pin[0]) for pin in re.finditer(r"^([\w.-]+)==.*\n(?: .*\n)*", pins, re.MULTILINE)]


def write(layer: str, pins: list[str]) -> None:
    (HERE / f"{layer}.txt").write_text("# Written by `make requirements`.\n" + "".join(pins), encoding="utf-8")


if __name__ == "__main__":
    project = str(HERE.parent / "pyproject.toml")
    everything = resolve(project, "--extra=encoders", "--constraints=-", given=TESTED_TORCH)
    default = resolve(project, "--constraints=-", given="".join(pin for _, pin in everything))
    write("answering", [pin for name, pin in default if name not in TRAINING_ONLY])
    write("training", [pin for name, pin in default if name in TRAINING_ONLY])
    write("encoders", [pin for name, pin in everything if name not in dict(default)])
    # MiniSom has no wheel, and pip would fetch an unpinned setuptools to build it.
    write("building", [pin for _, pin in resolve("-", given="setuptools")])
