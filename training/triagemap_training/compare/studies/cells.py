"""A cell is one line of a study's results: a method on one task of one data set."""

from typing import NamedTuple

from triagemap_training.backtest.cases import OURS
from triagemap_training.compare.running.jobs import Job

PRODUCT = OURS
# A score on fewer issues than this says nothing.
MIN_SCORED = 10


class Cell(NamedTuple):
    dataset: str
    task: str
    split: str
    method: str
    """A representation's label, or the product."""
    preprocessing: str
    variant: str
    """The map's setup, or the classifier."""
    job: Job
    """Its values are the metrics, and `issues`: how many were scored."""


class Skipped(NamedTuple):
    dataset: str
    task: str
    split: str
    reason: str
