"""How closely a map fits its vectors, and how well it is ordered."""

import numpy as np

from triagemap.arrays import Floats
from triagemap.index.areas import ADJACENT
from triagemap_training.mapping.som import Som


def quantization_error(som: Som, vectors: Floats) -> float:
    """The mean distance from a vector to its best unit."""
    return float(np.linalg.norm(vectors - som.weights[som.best_units(vectors)], axis=1).mean())


def topographic_error(som: Som, vectors: Floats) -> float:
    """The share of vectors whose two best units are not neighbours."""
    best, second = np.argpartition(-som.nearness(vectors), 1, axis=1)[:, :2].T
    return float((np.linalg.norm(som.positions[best] - som.positions[second], axis=1) > ADJACENT).mean())
