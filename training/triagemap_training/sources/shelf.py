"""A list of issues kept in a file, for histories that need not fit in memory."""

import io
import json
from typing import IO

from triagemap.history.files import from_record, to_line
from triagemap.history.records import Issue


class DiskShelf:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._offsets: list[int] = []

    def append(self, issue: Issue) -> None:
        self._offsets.append(0)
        self[-1] = issue

    def __setitem__(self, index: int, issue: Issue) -> None:
        self._offsets[index] = self._file.seek(0, io.SEEK_END)
        self._file.write(to_line(issue).encode())

    def __getitem__(self, index: int) -> Issue:
        self._file.seek(self._offsets[index])
        return from_record(json.loads(self._file.readline()))
