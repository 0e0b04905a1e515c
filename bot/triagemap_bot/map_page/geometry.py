"""What the page draws of the map itself: the distances between units, and a graph laid out by them."""

from typing import Any

import numpy as np
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

from triagemap.arrays import Floats
from triagemap.index.areas import ADJACENT
from triagemap.index.index import Snapshot

LAYOUT_STEPS = 60
_LEAST_DISTANCE = 1e-4


def describe_units(snapshot: Snapshot) -> dict[str, Any]:
    areas = snapshot.areas
    apart = cdist(areas.positions, areas.positions)
    are_neighbours = (apart > 0) & (apart < ADJACENT)
    lengths = are_neighbours * np.maximum(cdist(areas.unit_vectors, areas.unit_vectors), _LEAST_DISTANCE)
    edges = np.argwhere(np.triu(are_neighbours)).tolist()
    return {
        "area": areas.area_of_unit.tolist(),
        "grid": _rounded(areas.positions),
        "graph": _rounded(_stress_layout(lengths, areas.positions)),
        "distance": _rounded(lengths.sum(axis=1) / are_neighbours.sum(axis=1)),
        "error": _quantization_errors(snapshot),
        "edges": [[a, b, round(float(lengths[a, b]), 4)] for a, b in edges],
    }


def _quantization_errors(snapshot: Snapshot) -> list[float | None]:
    """For each unit, the mean distance of its issues from it. None where it has no issue."""
    areas, units = snapshot.areas, snapshot.columns.units
    lengths = np.linalg.norm(areas.unit_vectors, axis=1)[units]
    squares = 1 + lengths**2 - 2 * lengths * areas.cosines(snapshot.layer.vectors[0], units)
    sums = np.bincount(units, np.sqrt(squares.clip(min=0)), len(areas.weights)).tolist()
    hits = np.bincount(units, minlength=len(areas.weights)).tolist()
    return [round(total / count, 4) if count else None for total, count in zip(sums, hits, strict=True)]


def _stress_layout(lengths: Floats, start: Floats) -> Floats:
    """Stress majorization, as in Graphviz's neato. Starting from the grid keeps the two views the same way up."""
    ideal = shortest_path(lengths / lengths[lengths > 0].mean(), directed=False)
    np.fill_diagonal(ideal, np.inf)
    solve, layout = np.linalg.pinv(_laplacian(ideal**-2), rcond=1e-10, hermitian=True), start
    for _ in range(LAYOUT_STEPS):
        layout = solve @ (_laplacian(1 / (ideal * np.maximum(cdist(layout, layout), 1e-9))) @ layout)
    return layout


def _laplacian(weights: Floats) -> Floats:
    return np.asarray(np.diag(weights.sum(axis=1)) - weights)


def _rounded(values: Floats) -> Any:
    return values.astype(float).round(4).tolist()
