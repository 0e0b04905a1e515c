"""Walk files and folders, and stream the issues in them."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Literal

from triagemap.history.files import MAX_LINE_CHARACTERS, open_bytes, read_history
from triagemap.history.records import Issue
from triagemap_training.sources.combining import Combined, combine
from triagemap_training.sources.mapping import Mapping
from triagemap_training.sources.report import Report

DateOrder = Literal["day-first", "month-first"]


def read_sources(
    paths: Iterable[Path | str],
    mapping: Mapping | Path | str | None = None,
    *,
    columns: dict[str, str] | None = None,
    date_order: DateOrder | None = None,
    synced: Iterable[Issue] = (),
    main_source: str | None = None,
) -> Combined:
    """The one history in these files and folders and the `synced` issues. Show users `report.remarks()`."""
    report = Report()
    issues = stream_sources(paths, report, columns=columns, date_order=date_order)
    return combine(chain(issues, synced), mapping, main_source, report=report)


def stream_sources(
    paths: Iterable[Path | str],
    report: Report,
    *,
    columns: dict[str, str] | None = None,
    date_order: DateOrder | None = None,
) -> Iterator[Issue]:
    """Every record as it is read, not yet combined. `columns` gives the CSV column for a field."""
    for path in paths:
        yield from read_history(path)
