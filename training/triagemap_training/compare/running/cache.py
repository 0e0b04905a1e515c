"""Keep each finished job's result in a file of its own, without pickle."""

import uuid
import zipfile
from pathlib import Path

import numpy as np

from triagemap_training.compare.running.jobs import Result, Values

_COST = "_cost"


class Cache:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder

    def get(self, key: str, with_values: bool = True) -> Result | None:
        """None if the job has not finished, or its file is damaged."""
        try:
            with (self._folder / f"{key}.npz").open("rb") as file, np.load(file) as saved:
                values = {name: saved[name] for name in saved}
            return Result(values if with_values else {}, *values.pop(_COST).tolist())
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            return None

    def put(self, key: str, result: Result) -> None:
        partial = self._folder / f"{uuid.uuid4().hex}.partial"
        values: Values = result.values | {_COST: [result.seconds, result.mebibytes]}
        try:
            with partial.open("wb") as file:
                np.savez(file, **values)
            partial.replace(self._folder / f"{key}.npz")
        finally:
            partial.unlink(missing_ok=True)
