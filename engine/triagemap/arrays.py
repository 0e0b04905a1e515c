"""Names for the array types, and the few array operations that several modules share."""

from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

DAY = 86_400.0
NEVER = float("inf")
NOBODY = -1


def fingerprint(*texts: str | None) -> int:
    """A 63-bit hash that is the same in every process."""
    joined = "\0".join(text or "" for text in texts)
    return int.from_bytes(blake2b(joined.encode(errors="replace"), digest_size=8).digest()) >> 1


def top(scores: Floats, count: int) -> Ints:
    """The positions of the highest scores, best first. Ties go to the lower position."""
    if len(scores) > count:
        positions = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    else:
        positions = np.arange(len(scores))
    return positions[np.argsort(-scores[positions], kind="stable")[:count]]


def find(ordered: Ints, wanted: Ints) -> tuple[Ints, Flags]:
    """Where each wanted value stands in a sorted array, and whether it is there at all."""
    if not len(ordered):
        return np.zeros(len(wanted), np.intp), np.zeros(len(wanted), bool)
    positions = np.minimum(ordered.searchsorted(wanted), len(ordered) - 1)
    return positions, ordered[positions] == wanted


def fading(days: Floats, half_life: float | Floats) -> Floats:
    """A weight that falls with age, but slowly enough that old evidence counts where there is no other."""
    return np.asarray(1 / (1 + days / half_life) ** 2)


def softened(similarities: Floats, heat: float | Floats) -> Floats:
    """A weight of 1 for the most similar along the last axis. The lower the heat, the less the others get."""
    return np.asarray(np.exp((similarities - similarities.max(axis=-1, keepdims=True, initial=0)) / heat))
