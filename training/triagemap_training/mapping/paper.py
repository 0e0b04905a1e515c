"""The map as Pontejos (2023) trained it, in table 3.5, for comparison with ours."""

import numpy as np
from minisom import MiniSom

from triagemap.arrays import Floats
from triagemap_training.mapping.som import Som

SIDE = 15
LEARNING_RATE = 0.7
ITERATIONS = 10_000
RADIUS = 1.5


def fit_paper_som(vectors: Floats, seed: int = 0) -> Som:
    """The table leaves out the radius and the start from samples. Those are as in the author's notebooks."""
    som = MiniSom(SIDE, SIDE, vectors.shape[1], RADIUS, LEARNING_RATE, topology="hexagonal", random_seed=seed)
    som.random_weights_init(vectors)
    som.train(vectors[np.random.default_rng(seed).permutation(len(vectors))], ITERATIONS)
    return Som.of(som)
