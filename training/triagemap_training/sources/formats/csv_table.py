"""The rows of a CSV file as spreadsheets save it: any separator, and anything above the header."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import TextIO

from triagemap_training.sources.formats.csv_columns import Columns
from triagemap_training.sources.formats.dates import DAY_AND_MONTH, parse_date
from triagemap_training.sources.formats.text import MAX_RECORD_CHARACTERS, TOO_LARGE, NotAnExportError, open_text

_ROWS_ABOVE_HEADER = 50


class Table:
    def __init__(self, path: Path, encoding: str, head: str, chosen: dict[str, str], day_first: bool | None) -> None:
        self.line = 1
        self._path, self._encoding, self._head = path, encoding, head
        self._chosen, self._day_first = chosen, day_first
        self._row_size = 0

    def __iter__(self) -> Iterator[tuple[Columns, list[str]]]:
        csv.field_size_limit(MAX_RECORD_CHARACTERS)
        separator, header_line, columns = self._find_header()
        self.line = header_line
        columns.require()
        with open_text(self._path, self._encoding) as file:
            reader = csv.reader(
                islice(self._lines(file), header_line, None), delimiter=separator, strict=True, skipinitialspace=True
            )
            while True:
                self.line, self._row_size = header_line + reader.line_num + 1, 0
                try:
                    row = next(reader, None)
                except csv.Error as error:
                    raise ValueError(f"broken CSV ({error}). Look for a stray or missing quote") from error
                if row is None:
                    return
                if columns.header[columns.positions["created_at"][0]] in row and _is_header(
                    again := Columns(row, self._chosen)
                ):
                    columns = again  # Pages of an export joined end to end; Jira gives each its own columns.
                elif any(map(str.strip, row[len(columns.header) :])):
                    raise ValueError(
                        f"the row has {len(row)} cells but the header {len(columns.header)}. "
                        f"Put quotes around text that holds {separator!r}"
                    )
                elif any(map(str.strip, row)):
                    yield columns, row

    def parse_date(self, text: str | None) -> datetime | None:
        return parse_date(text, self._is_day_first)

    def _find_header(self) -> tuple[str, int, Columns]:
        """The separator and line that give the most known column names."""
        found = []
        lines = self._head.split("\n", _ROWS_ABOVE_HEADER)[:_ROWS_ABOVE_HEADER]
        for number, line in enumerate(lines, 1):
            for separator in ",;\t|":
                with suppress(csv.Error):
                    row = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                    if len(row) > 1:
                        found.append((separator, number, Columns(row, self._chosen)))
        best = max(found, key=lambda entry: (_is_header(entry[2]), len(entry[2].positions)), default=None)
        is_table = {".csv", ".tsv"} & {suffix.lower() for suffix in self._path.suffixes}
        if best is None or not (is_table or len(best[2].positions) > 1):
            raise NotAnExportError("not a history file, a tracker's export, or a table with a title and a date")
        return best

    def _lines(self, file: TextIO) -> Iterator[str]:
        while line := file.readline(MAX_RECORD_CHARACTERS + 1):
            self._row_size += len(line)
            if self._row_size > MAX_RECORD_CHARACTERS:
                raise ValueError(f"{TOO_LARGE}. Look for a quote that is never closed")
            yield line

    def _is_day_first(self, text: str) -> bool:
        """One date with a day above 12, anywhere in the file, settles it for all."""
        if self._day_first is None:
            for columns, row in Table(self._path, self._encoding, self._head, self._chosen, None):
                for match in filter(None, map(DAY_AND_MONTH.search, columns.dates(row))):
                    may_start_with_year = match[2] == "-" and len(match[4]) == 2  # As in 24-01-05.
                    if max(int(match[1]), int(match[3])) > 12 and not may_start_with_year:
                        self._day_first = int(match[1]) > 12
                        return self._day_first
            raise ValueError(
                f"the date {text!r} could be day or month first, and no date in the file shows which. "
                "Pass --date-order day-first or month-first, or save dates as YYYY-MM-DD"
            )
        return self._day_first


def _is_header(columns: Columns) -> bool:
    return columns.positions.keys() >= {"title", "created_at"}
