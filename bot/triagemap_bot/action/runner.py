"""Talk to the Actions runner: annotations, the job summary and step outputs. Elsewhere, only messages are printed."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from triagemap_bot.plain_text import json_text, plain

# The runner drops a whole summary that is over 1 MiB.
MAX_SUMMARY_BYTES = 1_000_000


def in_actions() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def warn(message: str) -> None:
    """A warning on the run's page, or on stderr."""
    annotate("warning", message)


def annotate(level: Literal["notice", "warning", "error"], message: str) -> None:
    line = plain(message, 2000)
    # The runner turns %0A back into a line break.
    shown = f"::{level} title=triagemap::{line.replace('%', '%25')}" if in_actions() else f"{level.title()}: {line}"
    print(shown, file=sys.stderr, flush=True)


def add_summary(markdown: str) -> None:
    """Append to the job summary, as many whole lines as fit. The caller has escaped strangers' text."""
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(path).open("ab") as file:
            content = (markdown.rstrip("\n") + "\n\n").encode("utf-8", "replace")
            room = max(MAX_SUMMARY_BYTES - file.tell(), 0)
            file.write(content[: content.rfind(b"\n", 0, room) + 1])


def set_outputs(outputs: Mapping[str, object]) -> None:
    """Each value is written as one line of ASCII JSON, so that no text can add an output or a workflow command."""
    if path := os.environ.get("GITHUB_OUTPUT"):
        with Path(path).open("a", encoding="ascii", newline="\n") as file:
            for name, value in outputs.items():
                line = json_text(value, separators=(",", ":"))
                file.write(f"{name}={line}\n")
