"""Walk files and folders, and stream the issues in them."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from typing import Literal

from triagemap.errors import HistoryError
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
    exports = None
    with ExitStack() as stack:
        for path, named in list(_files(paths)):
            if _is_history(path):
                for issue in read_history(path):
                    report.read["history file"] += 1
                    yield issue
                continue
            if exports is None:
                from triagemap_training.sources.formats.exports import ExportReader

                day_first = None if date_order is None else date_order == "day-first"
                exports = stack.enter_context(closing(ExportReader(report, columns or {}, day_first)))
            yield from exports.read(path, named)
        if exports:
            yield from exports.finish()


def _files(paths: Iterable[Path | str]) -> Iterator[tuple[Path, bool]]:
    """Each file, and whether the user named it. Hidden files in a folder, such as `.git`, are not the user's data."""
    for path in map(Path, paths):
        if os.path.isfile(path):  # noqa: PTH113 (pathlib's raises where a folder above may not be read)
            yield path, True
        elif os.path.isdir(path):  # noqa: PTH112
            for folder, folders, names in os.walk(path, onerror=_refuse):
                folders[:] = sorted(name for name in folders if not name.startswith("."))
                files = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
                yield from ((file, False) for file in files if file.is_file())
        else:
            raise HistoryError(f"Cannot read {path}: no such file or folder. A pipe must be saved to a file first.")


def _refuse(error: OSError) -> None:
    raise HistoryError(f"Cannot read {error.filename}: {error.strerror}.") from error


def _is_history(path: Path) -> bool:
    with open_bytes(path) as file:
        line = file.readline(MAX_LINE_CHARACTERS)
    try:
        record = json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return False
    return isinstance(record, dict) and record.keys() >= {"key", "title"}
