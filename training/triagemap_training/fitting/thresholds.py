"""The precision promise: the least confidence at which held-out suggestions were right often enough, for sure."""

import numpy as np
from scipy.special import betaincinv

from triagemap.arrays import NEVER, Flags, Floats, Ints
from triagemap.scoring.judge import TARGETS, Thresholds

CERTAINTY = 0.8
MIN_SUGGESTIONS = 10
MIN_FOR_OWN_THRESHOLD = 60


def lower_bound(right: Ints, tried: Ints) -> Floats:
    """The one-sided Clopper-Pearson bound on a share."""
    return np.where(right > 0, betaincinv(np.maximum(right, 1), tried - right + 1, 1 - CERTAINTY), 0)


def pick_thresholds(confidences: Floats, right: Flags, groups: list[tuple[str, ...]]) -> Thresholds:
    """Each suggestion names its groups, narrowest first. The last, its pool, always gets a threshold."""
    members: dict[str, list[int]] = {}
    for position, names in enumerate(groups):
        for name in names:
            members.setdefault(name, []).append(position)
    pools = {names[-1] for names in groups}
    kept = sorted(name for name, found in members.items() if name in pools or len(found) >= MIN_FOR_OWN_THRESHOLD)
    table = [_for_every_target(confidences[members[name]], right[members[name]]) for name in kept]
    return Thresholds(kept, np.array(table).reshape(len(kept), len(TARGETS)))


def _for_every_target(confidences: Floats, right: Flags) -> Floats:
    order = np.argsort(-confidences, kind="stable")
    confidences, tried = confidences[order], np.arange(1, len(order) + 1)
    is_cut = (tried >= MIN_SUGGESTIONS) & (np.diff(confidences, append=-1) < 0)
    keeps_promise = is_cut & (lower_bound(right[order].cumsum(), tried) >= TARGETS[:, None])
    return np.where(keeps_promise, confidences, NEVER).min(axis=1)
