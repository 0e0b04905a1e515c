"""The parts of a model, as training writes them."""

from dataclasses import dataclass

from triagemap.arrays import Floats
from triagemap.index.index import Snapshot
from triagemap.scoring.judge import Judge
from triagemap.settings import Settings
from triagemap.signals.labels import LabelFacts
from triagemap.signals.regression import Regression


@dataclass(frozen=True)
class Trained:
    settings: Settings
    encoder_revision: str | None
    probes: Floats
    """The encoder's vectors for a few fixed sentences."""
    end: float
    """It knows what happened before this moment."""
    checkpoint: float
    """Issues that changed since this moment need catching up on."""
    snapshot: Snapshot
    labels: LabelFacts
    regressions: dict[str, Regression]
    judges: dict[str, Judge]
    owners: dict[str, str]
    """For a label, the person who takes enough of its issues."""
    forecast_labels: dict[str, dict[str, str]]
    """For a forecast and a class, the label by which this project says so."""
