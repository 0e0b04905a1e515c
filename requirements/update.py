"""Pin the dependencies by hash, in layers, so that a run installs and restores only what it needs."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).parent
TESTED_TORCH = "torch==2.13.0"
# Answering an issue imports none of these.
TRAINING_ONLY = {
    *("chardet", "cloudpickle", "hf-xet", "joblib", "markdown-it-py", "mdurl", "minisom", "narwhals", "pygments"),
    *("rich", "scikit-learn", "scipy", "threadpoolctl"),
}
# No run of the Action imports these. They, and what only they need, are the layer that the server's image adds.
NOT_IN_THE_ACTION = {"dbos", "fastapi", "matplotlib", "prometheus-client", "pydantic-settings", "sqlalchemy", "uvicorn"}


def resolve(*options: str, given: str = "") -> list[tuple[str, str]]:
    """The name and text of each pin, for every platform and for Python 3.11 and newer."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--generate-hashes"]
    command += ["--universal", "--python-version=3.11", "--no-header", "--no-annotate", *options]
    pins = subprocess.run(command, input=given, check=True, stdout=subprocess.PIPE, text=True).stdout
    return [(pin[1], pin[0]) for pin in re.finditer(r"^([\w.-]+)==.*\n(?: .*\n)*", pins, re.MULTILINE)]


def write(layer: str, pins: list[str]) -> None:
    (HERE / f"{layer}.txt").write_text("# Written by `make requirements`.\n" + "".join(pins), encoding="utf-8")


if __name__ == "__main__":
    project = tomllib.loads((HERE.parent / "pyproject.toml").read_text("utf-8"))["project"]
    wanted, extra = project["dependencies"], project["optional-dependencies"]["encoders"]
    for_action = [each for each in wanted if re.split(r"[^\w.-]", each)[0] not in NOT_IN_THE_ACTION]
    everything = resolve("-", given="\n".join([*wanted, *extra, TESTED_TORCH]))
    with TemporaryDirectory() as folder:
        versions = Path(folder, "versions.txt")
        versions.write_text("".join(pin for _, pin in everything), encoding="utf-8")
        action, with_encoders, default = (
            resolve("-", f"--constraints={versions}", given="\n".join(each))
            for each in (for_action, for_action + extra, wanted)
        )
    write("answering", [pin for name, pin in action if name not in TRAINING_ONLY])
    write("training", [pin for name, pin in action if name in TRAINING_ONLY])
    write("encoders", [pin for name, pin in with_encoders if name not in dict(action)])
    write("image", [pin for name, pin in default if name not in dict(action)])
    # MiniSom has no wheel, and pip would fetch an unpinned setuptools to build it.
    write("building", [pin for _, pin in resolve("-", given="setuptools")])
