"""Fit the kernel regression, and get from the same factorization what it would have said at any earlier moment.

With the issues in the order in which their outcomes became known, the top-left corner of the kernel's Cholesky
factor is the factor of every earlier fit. So each replayed issue gets an opinion that never saw its own outcome, or
any later one, for the price of one fit.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from triagemap.arrays import DAY, NEVER, Floats, Ints
from triagemap.history.facts import Topic
from triagemap.index.index import Index
from triagemap.index.layers import SUBLINEAR
from triagemap.signals.regression import Regression, kernel
from triagemap.text.terms import CHANNEL_SHIFT, Channel

MAX_ISSUES = 6_000
MAX_VALUES = 250
RIDGE = 0.5
# A live model is somewhat out of date, so replayed issues see only whole steps of this many outcomes.
STEP = 100
_BLOCK = 500
# Words in more of the issues than this are cheaper to multiply as a dense matrix.
_COMMON_WORD_SHARE = 0.03


@dataclass(frozen=True)
class FittedRegressions:
    final: dict[Topic, Regression]
    replayed: dict[Topic, dict[int, Floats]]
    """For each row of the fit, the opinions as of its filing."""


def fit_regressions(index: Index, topics: Sequence[Topic], wanted: Ints | None, until: float) -> FittedRegressions:
    """One fit for topics that become known together. `wanted` limits the values, where not all can be suggested."""
    rows, known, targets, names = _outcomes(index, topics, wanted, until)
    factor = linalg.cholesky(_kernel_matrix(index, rows), lower=True, overwrite_a=True, check_finite=False)
    news = linalg.solve_triangular(factor, targets, lower=True, check_finite=False)
    coefficients = linalg.solve_triangular(factor, news, lower=True, trans="T", check_finite=False)
    step = int(np.clip(len(rows) // 40, 1, STEP))
    seen = known.searchsorted(index.columns.filed[rows]) // step * step
    opinions = np.zeros_like(targets)
    for count in np.unique(seen[seen > 0]):
        opinions[seen == count] = factor[seen == count, :count] @ news[:count]
    final, replayed, start = {}, {}, 0
    for topic in topics:
        columns = slice(start, start + len(names[topic]))
        final[topic] = Regression(rows, names[topic], np.ascontiguousarray(coefficients[:, columns], np.float32))
        replayed[topic] = dict(zip(rows.tolist(), opinions[:, columns], strict=True))
        start = columns.stop
    return FittedRegressions(final, replayed)


def _outcomes(
    index: Index, topics: Sequence[Topic], wanted: Ints | None, until: float
) -> tuple[Ints, Floats, Floats, dict[Topic, list[str]]]:
    """The newest rows with an outcome, when each became known, and a 0 or 1 for each row and value."""
    first_known = np.full(len(index), NEVER)
    facts = {}
    for topic in topics:
        ledger = index.ledgers[topic]
        held = ledger.holding_at(until)
        held = held if wanted is None else held[np.isin(ledger.values[held], wanted)]
        facts[topic] = ledger.rows[held], ledger.values[held]
        np.minimum.at(first_known, ledger.rows[held], ledger.since[held])
    rows = np.flatnonzero(first_known < NEVER)[-MAX_ISSUES:]
    rows = rows[np.argsort(first_known[rows], kind="stable")]
    blocks, names = [], {}
    for topic, (fact_rows, values) in facts.items():
        shape = len(index), len(index.ledgers.names)
        table = sparse.csr_array((np.ones(len(values), np.float32), (fact_rows, values)), shape)[rows].minimum(1)
        use = np.geomspace(0.05, 1, len(rows)) @ table
        kept = np.sort(np.argsort(-use, kind="stable")[: min(MAX_VALUES, np.count_nonzero(use))])
        blocks.append(table[:, kept].toarray())
        names[topic] = [index.ledgers.names[value] for value in kept]
    return rows.astype(np.int32), first_known[rows], np.hstack(blocks), names


def _kernel_matrix(index: Index, rows: Ints) -> Floats:
    """Only the lower triangle is filled. It is laid out by columns, so that LAPACK factors it in place."""
    layer, columns = index.snapshot.layer, index.columns
    passages, headlines = (layer.unit_vectors(rows, part) for part in range(2))
    words = _word_weights(index)[rows].tocsc()
    common = np.diff(words.indptr) > len(rows) * _COMMON_WORD_SHARE
    common_words, rare_words = words[:, common].toarray(), words[:, ~common].tocsr()
    days = ((columns.filed[rows] - columns.filed[rows].max(initial=0)) / DAY).astype(np.float32)
    reporters = columns.reporters[rows]
    matrix = np.zeros((len(rows), len(rows)), np.float32)
    for start in range(0, len(rows), _BLOCK):
        block, rest = slice(start, start + _BLOCK), slice(start, None)
        matrix[block, rest] = kernel(
            passages[block] @ passages[rest].T,
            headlines[block] @ headlines[rest].T,
            common_words[block] @ common_words[rest].T + (rare_words[block] @ rare_words[rest].T).toarray(),
            (reporters[block, None] == reporters[rest]) & (reporters[rest] != 0),
            np.abs(days[block, None] - days[rest]),
        )
    matrix[np.diag_indices(len(rows))] += RIDGE
    return matrix.T


def _word_weights(index: Index) -> sparse.csr_array:
    """The TF-IDF matrix of the words channel, read back from the postings."""
    layer = index.snapshot.layer
    postings = layer.postings
    count = int((postings.terms >> CHANNEL_SHIFT).searchsorted(Channel.WORDS + 1))
    starts, entries = postings.starts[: count + 1].astype(np.int64), slice(postings.starts[count])
    documents = postings.documents[entries].astype(np.int64)
    rarity = np.repeat(postings.rarity(postings.terms[:count]), np.diff(starts))
    weights = SUBLINEAR[postings.counts[entries]] * rarity / layer.term_lengths[Channel.WORDS, documents]
    return sparse.csc_array((weights.astype(np.float32), documents, starts), (postings.size, count)).tocsr()
