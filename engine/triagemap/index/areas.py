"""The self-organizing map: units on a hexagonal grid, grouped into named areas."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from triagemap.arrays import Floats, Ints
from triagemap.index.layers import length_of

ADJACENT = 1.1
"""Units nearer to each other than this are neighbours."""
_BLOCK = 4096


@dataclass(frozen=True)
class AreaMap:
    weights: Ints
    """One int8 row a unit, to be multiplied by `scale`."""
    scale: float
    positions: Floats
    """Each unit's centre. Neighbours are 1 apart."""
    area_of_unit: Ints
    area_names: list[str]
    familiar_cosine: float
    """An issue less like its unit than this is unlike any area."""

    @cached_property
    def unit_vectors(self) -> Floats:
        return self.weights.astype(np.float32) * np.float32(self.scale)

    def nearness(self, passages: Ints) -> Floats:
        """For int8 vectors, a row each that is highest at the unit of least Euclidean distance."""
        products = passages.astype(np.float32) @ self._whole_weights.T
        return np.asarray(products * self.scale / length_of(passages)[:, None] - self._lengths**2 / 2)

    def best_units(self, passages: Ints) -> Ints:
        blocks = [self.nearness(passages[i : i + _BLOCK]).argmax(axis=1) for i in range(0, len(passages), _BLOCK)]
        return np.concatenate([np.zeros(0, np.int16), *blocks]).astype(np.int16)

    def cosines(self, passages: Ints, units: Ints) -> Floats:
        products = np.einsum("ij,ij->i", passages, self.weights[units], dtype=np.int32)
        return np.asarray(products * self.scale / (length_of(passages) * self._lengths[units] + 1e-9))

    def around(self, unit: int) -> Floats:
        """A weight for each unit: 1 at this one, and about a third at its neighbours."""
        return np.asarray(np.exp(-((self.positions - self.positions[unit]) ** 2).sum(axis=1)))

    @cached_property
    def _whole_weights(self) -> Floats:
        return self.weights.astype(np.float32)

    @cached_property
    def _lengths(self) -> Floats:
        return length_of(self.weights) * self.scale
