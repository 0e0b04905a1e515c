"""Kernel ridge regression over the newest issues: a text classifier that reuses the similarities already at hand."""

from dataclasses import dataclass

import numpy as np

from triagemap.arrays import DAY, Flags, Floats, Ints
from triagemap.signals.neighbourhood import Neighbourhood
from triagemap.text.terms import Channel


def kernel(meaning: Floats, title_meaning: Floats, words: Floats, same_reporter: Flags, days_apart: Floats) -> Floats:
    """How much two issues should be expected to share an outcome. It fades with the time between them."""
    alike = 0.4 * meaning * meaning + 0.3 * title_meaning * title_meaning + words
    alike += same_reporter * (0.1 + 0.2 * alike)
    alike += 0.05
    alike *= 0.35 + 0.65 * np.exp(days_apart * np.float32(-1 / 300))
    return np.asarray(alike)


@dataclass(frozen=True)
class Regression:
    rows: Ints
    names: list[str]
    coefficients: Floats
    """A row for each of `rows`, and a column for each of `names`."""

    def opinions(self, hood: Neighbourhood) -> Floats:
        """For each name, roughly the chance that the issue gets it."""
        rows = self.rows
        days = (np.abs(hood.query.at - hood.index.columns.filed.take(rows)) / DAY).astype(np.float32)
        similarities = hood.meaning.take(rows), hood.title_meaning.take(rows), hood.overlaps[Channel.WORDS].take(rows)
        return np.asarray(
            np.einsum("r,rn->n", kernel(*similarities, hood.same_reporter.take(rows), days), self.coefficients)
        )
