"""Make strangers' text safe to print on one line of a terminal or a CI log."""

import json
import re
from typing import Any

_COLOUR_CODES = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_DIRECTION_MARKS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_CONTROLS_AND_SPACES = re.compile(r"[\x00-\x1f\x7f-\x9f\s]+")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


def plain(text: str, limit: int | None = None) -> str:
    """One line of at most `limit` characters that moves no cursor, reorders no neighbour and commands no runner."""
    line = _CONTROLS_AND_SPACES.sub(" ", _DIRECTION_MARKS.sub("", _COLOUR_CODES.sub("", text))).strip()
    if limit is not None and len(line) > limit:
        line = line[: limit - 1].rstrip() + "…"
    # The Actions runner obeys "::" at the start of a line and "##[" anywhere in it.
    line = re.sub("^::", ": :", line).replace("##[", "## [")
    return f"\u2068{line}\u2069" if _RIGHT_TO_LEFT.search(line) else line


def json_text(value: object, **options: Any) -> str:
    """JSON that parses to exactly this value, and commands no runner."""
    return json.dumps(value, **options).replace("##[", "#\\u0023[")
