"""Open an export as text, and the limits that every reader keeps."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from triagemap.errors import HistoryError
from triagemap.history.files import MAX_LINE_CHARACTERS, open_bytes

CHUNK = 1 << 20
MAX_RECORD_CHARACTERS = MAX_LINE_CHARACTERS
MAX_DEPTH = 100
TOO_LARGE = f"a record is longer than the limit of {MAX_RECORD_CHARACTERS:,} characters"
TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels"


class NotAnExportError(ValueError):
    """The file is something else, which matters only where the user named it."""


def encoding_of(path: Path) -> str | None:
    """None for a file that is not text."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    with open_bytes(path) as file:
        while chunk := file.read(CHUNK):
            try:
                decoder.decode(chunk)
            except UnicodeDecodeError:
                import chardet

                in_use = chardet.EncodingEra.MODERN_WEB
                return chardet.detect(chunk, max_bytes=CHUNK, encoding_era=in_use, prefer_superset=True)["encoding"]
    return "utf-8-sig"


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    try:
        with open_bytes(path) as raw, io.TextIOWrapper(raw, encoding=encoding) as file:
            yield file
    except UnicodeError as error:
        raise HistoryError(f"{path} is cut short, or is not all {encoding} text. Save it as UTF-8.") from error
