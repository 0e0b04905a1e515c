"""Learn a repository's template text by counting how many earlier reports held each line.

Only earlier reports count, so an issue's clean text never changes as the history grows, and is embedded once.
"""

from collections import Counter
from dataclasses import dataclass, field, replace
from zlib import crc32

import numpy as np

from triagemap.arrays import Ints, find
from triagemap.text.cleaning import Report, line_shape

PROSE_REPEATS = 5
# An error message that a few reports share is the best sign of a duplicate, so code must repeat far more often.
CODE_REPEATS = 30


@dataclass(frozen=True)
class LineCounts:
    lines: Ints = field(default_factory=lambda: np.zeros(0, np.uint32))
    counts: Ints = field(default_factory=lambda: np.zeros(0, np.uint8))


class Boilerplate:
    """Strips reports one by one in filing order, starting from stored counts."""

    def __init__(self, stored: LineCounts) -> None:
        self._stored = stored
        self._added: Counter[int] = Counter()

    def strip(self, report: Report, learn: bool) -> Report:
        """The report without its template lines. Its `prefix` is kept only if it is a template's."""
        lines = [f"\0{report.prefix}", *report.prose, *report.errors, *report.code]
        hashes = [crc32(line_shape(line).encode()) for line in lines]
        positions, found = find(self._stored.lines, np.array(hashes, np.uint32))
        stored = np.zeros(len(lines), int)
        stored[found] = self._stored.counts[positions[found]]
        repeats = {
            line: count + self._added[key] for line, key, count in zip(lines, hashes, stored.tolist(), strict=True)
        }
        if learn:
            self._added.update(set(hashes))
        return replace(
            report,
            prefix=report.prefix if repeats[lines[0]] >= PROSE_REPEATS else "",
            prose=[line for line in report.prose if repeats[line] < PROSE_REPEATS],
            errors=[line for line in report.errors if repeats[line] < CODE_REPEATS],
            code=[line for line in report.code if repeats[line] < CODE_REPEATS],
        )

    def counts(self) -> LineCounts:
        added = np.fromiter(self._added, np.uint32, len(self._added))
        lines, slots = np.unique(np.concatenate([self._stored.lines, added]), return_inverse=True)
        counts = np.bincount(slots, np.concatenate([self._stored.counts, list(self._added.values())]))
        return LineCounts(lines, np.minimum(counts, 255).astype(np.uint8))
