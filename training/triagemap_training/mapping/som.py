"""Fit a hexagonal self-organizing map to the issues' vectors."""

import numpy as np
from minisom import MiniSom
from scipy import sparse

from triagemap.arrays import Floats

MAX_SIDE = 24
MAX_SAMPLES = 16_000
PASSES = 20
FINAL_RADIUS = 0.9


def side_for(issue_count: int) -> int:
    """About 3 times the square root of the issue count in units."""
    return int(np.clip(round((3 * issue_count**0.5) ** 0.5), 2, MAX_SIDE))


def fit_som(vectors: Floats) -> tuple[Floats, Floats]:
    """Each unit's weights, and its position on the grid."""
    side = side_for(len(vectors))
    sample = vectors[:: len(vectors) // MAX_SAMPLES + 1]
    som = MiniSom(side, side, vectors.shape[1], topology="hexagonal", random_seed=0)
    positions = np.column_stack([axis.ravel() for axis in som.get_euclidean_coordinates()])
    if len(sample) > 1:
        som.pca_weights_init(sample)
    weights = som.get_weights().reshape(side * side, -1).astype(np.float32)
    apart = ((positions[:, None] - positions) ** 2).sum(axis=2)
    # MiniSom's own batch update visits one issue at a time in Python. This is the same rule as matrix products.
    for radius in np.geomspace(side / 2, FINAL_RADIUS, PASSES if len(sample) else 0):
        units = (sample @ weights.T - (weights**2).sum(axis=1) / 2).argmax(axis=1)
        hits = sparse.csr_array(
            (np.ones(len(units), np.float32), (units, np.arange(len(units)))), (side * side, len(units))
        )
        pull = np.exp(-apart / (2 * radius**2)) + 1e-30
        weights = (pull @ (hits @ sample) / (pull @ hits.sum(axis=1))[:, None]).astype(np.float32)
    return weights, positions
