"""Train the thesis's map one issue at a time, for any setup of its sweep."""

from typing import Any

import numpy as np
from minisom import MiniSom
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

from triagemap.arrays import Floats
from triagemap_training.compare.grid import MapSetup
from triagemap_training.mapping.paper import SIDE
from triagemap_training.mapping.som import Som


def dense(vectors: Any) -> Floats:
    return np.asarray(vectors.toarray() if sparse.issparse(vectors) else vectors)


def starting_map(vectors: Any, setup: MapSetup) -> Som:
    positions = Som.of(MiniSom(SIDE, SIDE, 1, topology="hexagonal")).positions
    if setup.start == "samples":
        rows = np.random.default_rng(setup.seed).integers(vectors.shape[0], size=len(positions))
        return Som(dense(vectors[rows]), positions)
    plane = PCA(2, random_state=setup.seed).fit(vectors)
    grid = np.linspace(-1, 1, SIDE)[np.indices((SIDE, SIDE)).reshape(2, -1).T]
    return Som(plane.inverse_transform(grid), positions)


def train_online(start: Som, vectors: Any, setup: MapSetup) -> Som:
    """MiniSom's `train`, step for step. That needs dense vectors, and rewrites every weight at every step.

    Here a unit is a scale times a direction, so a step touches only the words of its issue.
    """
    directions, scales = np.array(start.weights.T, float, order="C"), np.ones(len(start.weights))
    squares = (directions**2).sum(axis=0)
    apart = cdist(start.positions, start.positions, "sqeuclidean")
    rows: list[tuple[Any, Floats]]
    if sparse.issparse(vectors):
        ends = vectors.indptr[1:-1]
        rows = list(zip(np.split(vectors.indices, ends), np.split(vectors.data, ends), strict=True))
    else:
        rows = [(slice(None), vector) for vector in vectors.astype(float)]
    for step in range(setup.steps):
        columns, values = rows[step % len(rows)]
        decay = 1 + 2 * step / setup.steps
        products = scales * (values @ directions[columns])
        distances = apart[(squares - 2 * products).argmin()]
        pull = setup.learning_rate / decay * np.exp(-distances / (2 * (setup.radius / decay) ** 2))
        squares = (1 - pull) ** 2 * squares + 2 * (1 - pull) * pull * products + pull**2 * (values @ values)
        scales *= 1 - pull
        if scales.min() < 1e-30:
            directions, scales = directions * scales, np.ones_like(scales)
        directions[columns] += np.outer(values, pull / scales)
    return Som((directions * scales).T.astype(np.float32), start.positions)
