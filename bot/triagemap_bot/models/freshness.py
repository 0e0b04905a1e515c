"""When a model was trained. Its checkpoint cannot tell: in a quiet repository that stands still."""

import json
import time
from pathlib import Path

FILE = "trained.json"
STALE_DAYS = 3


def record_training(folder: Path) -> None:
    (folder / FILE).write_text(json.dumps({"format": 1, "at": int(time.time())}), encoding="utf-8")


def staleness_warning(folder: Path) -> str | None:
    try:
        days = int(time.time() - json.loads((folder / FILE).read_bytes())["at"]) // 86_400
    except (OSError, ValueError, LookupError, TypeError):
        return None
    if days < STALE_DAYS:
        return None
    return (
        f"The model was last trained {days} days ago. Check that the training workflow is enabled and passing: "
        "GitHub switches off a public repository's schedules after 60 quiet days."
    )
