"""A task's scorer: a small neural network that ranks candidates, and the calibration of its scores."""

from dataclasses import dataclass

import numpy as np

from triagemap.arrays import Floats, Ints


@dataclass(frozen=True)
class Network:
    """The mean of a few members, each one hidden layer beside a direct linear path. Members are the first axis."""

    centre: Floats
    spread: Floats
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    direct: Floats
    bias: Floats

    def standardized(self, signals: Floats) -> Floats:
        return (signals - self.centre) / self.spread

    def forward(self, inputs: Floats) -> tuple[Floats, Floats]:
        """Each member's hidden activations and scores, for standardized signals."""
        activations = np.maximum(inputs @ self.hidden + self.hidden_bias, 0)
        return activations, (activations @ self.output + inputs @ self.direct)[..., 0] + self.bias

    def scores(self, signals: Floats) -> Floats:
        return np.asarray(self.forward(self.standardized(signals))[1].mean(axis=0))


@dataclass(frozen=True)
class Contests:
    """Runs of candidates that compete with one another."""

    starts: Ints
    sizes: Ints

    @classmethod
    def by(cls, *keys: Ints) -> "Contests":
        """A new contest starts wherever one of the keys changes."""
        starts = np.flatnonzero(np.any([np.diff(key, prepend=-1) != 0 for key in keys], axis=0))
        return cls(starts, np.diff(starts, append=len(keys[0])))

    def each(self, reduction: np.ufunc, values: Floats) -> Floats:
        """For every candidate, the sum or maximum over its contest."""
        return np.repeat(reduction.reduceat(values, self.starts, -1), self.sizes, -1) if values.size else values

    def log_shares(self, scores: Floats) -> Floats:
        gaps = scores - self.each(np.maximum, scores)
        return gaps - np.log(self.each(np.add, np.exp(gaps)))

    def winners(self, scores: Floats) -> Ints:
        """The position of each contest's first best."""
        best = np.flatnonzero(scores == self.each(np.maximum, scores))
        return best[best.searchsorted(self.starts)]


def calibration_inputs(scores: Floats, contests: Contests) -> Floats:
    """A candidate's own score, and how far it stands out from its rivals."""
    shares = np.clip(np.exp(contests.log_shares(scores.astype(float))), 1e-9, 0.98)
    return np.column_stack([scores, np.log(shares / (1 - shares)), np.ones(len(scores))])


def logistic(values: Floats) -> Floats:
    return np.asarray((1 + np.tanh(values / 2)) / 2)
