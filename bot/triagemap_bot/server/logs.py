"""One JSON object a line on stderr, with no secret and no issue text."""

import json
import logging
import traceback
from datetime import UTC, datetime
from pathlib import Path

from triagemap.errors import TriagemapError

_logger = logging.getLogger("triagemap")


def log(event: str, level: int = logging.INFO, /, **fields: object) -> None:
    _logger.log(level, event, extra={"fields": fields})


def describe(error: BaseException) -> str:
    """Only our own messages are known to quote no issue and no credential. Of the others, the place must do."""
    if isinstance(error, TriagemapError):
        return str(error)
    frames = reversed(traceback.extract_tb(error.__traceback__)[-8:])
    return f"{type(error).__name__} at " + " < ".join(f"{Path(each.filename).name}:{each.lineno}" for each in frames)


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "event": record.getMessage(),
            **getattr(record, "fields", {"library": record.name}),
        }
        if record.exc_info and record.exc_info[1]:
            line["error"] = describe(record.exc_info[1])
        return json.dumps(line, default=str)


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    _logger.setLevel(logging.INFO)
    # DBOS adds a plain handler of its own unless it finds one.
    logging.getLogger("dbos").addHandler(logging.NullHandler())
