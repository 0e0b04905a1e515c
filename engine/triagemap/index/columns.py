"""What the index holds of every issue, as one array a field."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, get_args

import numpy as np

from triagemap.arrays import Flags, Floats, Ints, fingerprint
from triagemap.history.facts import closed_time, ending_of
from triagemap.history.records import Issue
from triagemap.index.areas import AreaMap
from triagemap.suggestion import Ending
from triagemap.text.documents import Document

ENDINGS: tuple[Ending, ...] = get_args(Ending)
_NUMBER = re.compile(r"\d{1,18}$")


def identity_hash(source: str | None, key: str, main_source: str | None) -> int:
    return fingerprint(other_source(source, main_source), key)


def other_source(source: str | None, main_source: str | None) -> str | None:
    """None for the main source, whether or not a record names it."""
    return None if source is None or source.lower() == (main_source or "").lower() else source


def in_filing_order(issues: Iterable[Issue], main_source: str | None) -> list[Issue]:
    """Of several copies of an issue, the last counts."""
    last_copies = {identity_hash(*issue.identity, main_source): issue for issue in issues}
    return sorted(last_copies.values(), key=lambda issue: issue.filing_order)


def reporter_hash(reporter: str | None) -> int:
    return fingerprint(reporter) if reporter else 0


@dataclass(frozen=True)
class Columns:
    identities: Ints
    originals: Ints
    """The fingerprint of the raw text."""
    reporters: Ints
    """0 where the reporter is unknown."""
    filed: Floats
    numbers: Ints
    """The number in the key, which orders issues of the same second."""
    closed: Floats
    endings: Ints
    duplicate_of: Ints
    """An identity, or 0."""
    units: Ints
    citable: Flags
    """It has content, and has not been deleted."""

    def with_rows(self, rows: Ints, values: Mapping[str, Any]) -> "Columns":
        """A copy in which these rows, new or not, hold the given values of some columns."""
        size = max(len(self.filed), int(rows.max(initial=-1)) + 1)
        columns = {field.name: np.resize(getattr(self, field.name), size) for field in fields(self)}
        for name, column in values.items():
            columns[name][rows] = column
        return Columns(**columns)


def issue_columns(issues: Sequence[Issue], main_source: str | None) -> dict[str, Any]:
    return {
        "identities": np.array([identity_hash(*issue.identity, main_source) for issue in issues], np.int64),
        "reporters": np.array([reporter_hash(issue.reporter) for issue in issues], np.int64),
        "filed": np.array([issue.created_at.timestamp() for issue in issues], float),
        "numbers": np.array([int(match[0]) if (match := _NUMBER.search(i.key)) else 0 for i in issues], np.int64),
        "closed": np.array([closed_time(issue) for issue in issues], float),
        "endings": np.array([ENDINGS.index(ending_of(issue)) for issue in issues], np.int8),
        "duplicate_of": np.array([_original(issue, main_source) for issue in issues], np.int64),
    }


def text_columns(documents: Sequence[Document], vectors: Ints, areas: AreaMap) -> dict[str, Any]:
    return {
        "originals": np.array([document.original for document in documents], np.int64),
        "units": areas.best_units(vectors[:, 0]),
        "citable": np.array([document.has_content for document in documents], bool),
    }


def _original(issue: Issue, main_source: str | None) -> int:
    if not issue.duplicate_of:
        return 0
    source, _, key = issue.duplicate_of.rpartition("#")
    return identity_hash(source or issue.source, key, main_source)
