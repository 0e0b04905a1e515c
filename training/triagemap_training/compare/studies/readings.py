"""The ways in which the second paper's tasks read a data set: each representation with each preprocessing."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from triagemap.arrays import Ints
from triagemap_training.compare.datasets import Dataset
from triagemap_training.compare.grid import Grid
from triagemap_training.compare.representations.catalogue import Representation
from triagemap_training.compare.representations.encoding import encoding_job
from triagemap_training.compare.running.jobs import Job


class Reading(NamedTuple):
    dataset: Dataset
    representation: Representation
    preprocessing: str
    texts: list[str]

    def job(self, training: Ints) -> Job:
        """Encodes every issue, having learned from these rows."""
        return encoding_job(self.representation, self.dataset, self.texts, np.arange(len(self.texts)), training)


def readings(dataset: Dataset, grid: Grid) -> Iterator[Reading]:
    for representation in grid.representations:
        suited = "raw" if representation.is_transformer else "stems"
        for name in dict.fromkeys(suited if name == "suited" else name for name in grid.preprocessings):
            yield Reading(dataset, representation, name, dataset.texts(name, grid.titles_only))
