"""History files: one issue a line as JSON, gzipped where the name ends in `.gz`."""

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from pydantic import ValidationError

from triagemap.errors import HistoryError
from triagemap.history.records import Issue

MAX_LINE_CHARACTERS = 16_000_000


def read_history(path: Path | str) -> Iterator[Issue]:
    """Stream the issues of a history file. A bad line raises a `HistoryError` that names it."""
    path = Path(path)
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS), ""), 1):
                if line.strip():
                    yield _parse(line, f"{path}, line {number}")
    except UnicodeDecodeError as error:
        raise HistoryError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (OSError, EOFError, zlib.error) as error:
        raise HistoryError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error


def write_history(issues: Iterable[Issue], path: Path | str) -> int:
    """Write a history file and return how many issues it holds. The file appears whole or not at all."""
    path = Path(path)
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    partial = path.with_name(f".{path.name}.partial")
    count = 0
    try:
        with opener(partial, "wt", encoding="utf-8", newline="\n") as file:
            for issue in issues:
                file.write(json.dumps(_record(issue), ensure_ascii=False) + "\n")
                count += 1
        partial.replace(path)
    except OSError as error:
        raise HistoryError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        partial.unlink(missing_ok=True)
    return count


def describe_problems(error: ValidationError) -> str:
    return "; ".join(f"{'.'.join(map(str, e['loc'])) or 'record'}: {e['msg']}" for e in error.errors()[:3])


def _record(issue: Issue) -> dict[str, object]:
    events = [{"actor": None} | event.model_dump(mode="json", exclude_defaults=True) for event in issue.events]
    return issue.model_dump(mode="json", exclude={"events"}) | {"events": events}


def _parse(line: str, place: str) -> Issue:
    if len(line) >= MAX_LINE_CHARACTERS:
        raise HistoryError(f"{place}: longer than the limit of {MAX_LINE_CHARACTERS:,} characters.")
    try:
        # Not pydantic's own JSON parser, which rejects half a surrogate pair.
        return Issue.model_validate(json.loads(line))
    except ValidationError as error:
        raise HistoryError(f"{place}: {describe_problems(error)}.") from error
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "nested too deeply")
        raise HistoryError(f"{place}: not JSON ({reason}). A history file holds one JSON object a line.") from error
