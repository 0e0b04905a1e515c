"""Simple methods to stand beside ours. They are refitted at the same moments, on the same known outcomes."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.linear_model import SGDClassifier

from triagemap import Issue
from triagemap.arrays import DAY, Ints, top
from triagemap.history.facts import FORECASTS, Topic
from triagemap.history.moments import title_as_filed
from triagemap.history.records import Identity
from triagemap.history.vocabulary import is_predictable
from triagemap.index.index import Index
from triagemap_training.backtest.cases import Guesses
from triagemap_training.backtest.replay import Block

BUSIEST, REPORTER, TFIDF, MAP_CELL, COMMONEST = "busiest person", "reporter", "TF-IDF", "map cell", "commonest class"
BUSY_DAYS = 90
RANKED = 20
MAX_CLASSES = 120
MAX_EXAMPLES = 20_000
FOREST_EXAMPLES = 2_000


class Peers:
    def __init__(self, history: Sequence[Issue]) -> None:
        self._history = history
        texts = (f"{title_as_filed(issue)}\n{issue.body[:4000]}" for issue in history)
        counter = HashingVectorizer(n_features=2**16, alternate_sign=False, norm=None, stop_words="english")
        self._counts = counter.transform(texts).astype(np.float32)

    def guesses(self, block: Block) -> Iterator[dict[str, Guesses]]:
        index, rows, names = block.model.index, block.rows, block.model.index.ledgers.names
        weighting = TfidfTransformer(sublinear_tf=True).fit(self._counts[: max(rows.start, 1)])
        text = weighting.transform(self._counts[: rows.stop])
        start = index.columns.filed[rows.start]
        fixes, labels = (_known(index, topic, start) for topic in (Topic.FIXED, Topic.LABELED))
        labels = labels[[is_predictable(names[label], block.model.settings) for label in labels[:, 1]]]
        people_by_text, labels_by_text = (_linear_rankings(text, known, rows) for known in (fixes, labels))
        people_by_cell, labels_by_cell = (_cell_majorities(index, known) for known in (fixes, labels))
        classes = {topic.value: known for topic in FORECASTS if len(known := _known(index, topic, start))}
        forests = {topic: _forest_guesses(text, known[-FOREST_EXAMPLES:], rows) for topic, known in classes.items()}
        commonest = {topic: names[np.bincount(known[:, 1]).argmax()] for topic, known in classes.items()}

        def named(ids: Sequence[int] | Ints) -> list[str]:
            return [names[value] for value in ids]

        for position, row in enumerate(rows):
            unit, reporter, busiest = index.columns.units[row], self._history[row].reporter, named(_busiest(index, row))
            by_forest = {topic: names[guesses[position]] for topic, guesses in forests.items()}
            by_text = named(people_by_text[position]), named(labels_by_text[position]), _nearest(index, text, row)
            yield {
                BUSIEST: Guesses(busiest),
                REPORTER: Guesses([reporter] if reporter else []),
                TFIDF: Guesses(*by_text, by_forest),
                MAP_CELL: Guesses(named(people_by_cell.get(unit, [])), named(labels_by_cell.get(unit, []))),
                COMMONEST: Guesses(forecasts=commonest),
            }


def _known(index: Index, topic: Topic, at: float) -> Ints:
    """Pairs of row and value."""
    ledger = index.ledgers[topic]
    held = ledger.holding_at(at, MAX_EXAMPLES)
    return np.column_stack([ledger.rows[held], ledger.values[held]])


def _busiest(index: Index, row: int) -> list[int]:
    fixes, at = index.ledgers[Topic.FIXED], index.columns.filed[row]
    recent = fixes.values[slice(*fixes.since.searchsorted([at - BUSY_DAYS * DAY, at]))]
    return [person for person, _ in Counter(recent.tolist()).most_common(RANKED)]


def _nearest(index: Index, text: sparse.csr_matrix, row: int) -> list[Identity]:
    cosines = (text @ text[row].toarray().ravel())[:row]
    return [(card.source, card.key) for card in map(index.card, top(cosines, RANKED).tolist())]


def _cell_majorities(index: Index, known: Ints) -> dict[int, list[int]]:
    tallies: dict[int, Counter[int]] = {}
    for row, value in known.tolist():
        tallies.setdefault(int(index.columns.units[row]), Counter())[value] += 1
    return {unit: [value for value, _ in tally.most_common()] for unit, tally in tallies.items()}


def _linear_rankings(text: sparse.csr_matrix, known: Ints, rows: range) -> Ints:
    classes = np.array([value for value, _ in Counter(known[:, 1].tolist()).most_common(MAX_CLASSES)], int)
    if len(classes) < 2:
        return np.tile(classes, (len(rows), 1))
    known = known[np.isin(known[:, 1], classes)]
    classifier = SGDClassifier("modified_huber", max_iter=8, tol=None, random_state=0, n_jobs=-1)
    scores = classifier.fit(text[known[:, 0]], known[:, 1]).decision_function(text[rows.start :])
    return np.asarray(
        classifier.classes_[np.argsort(-scores if scores.ndim > 1 else np.column_stack([scores, -scores]))]
    )


def _forest_guesses(text: sparse.csr_matrix, known: Ints, rows: range) -> Ints:
    """A random forest on classes oversampled to equal size."""
    random, size = np.random.default_rng(0), np.bincount(known[:, 1]).max()
    members = [np.flatnonzero(known[:, 1] == value) for value in np.unique(known[:, 1])]
    counts = np.bincount(
        np.concatenate([random.choice(some, size - len(some)) for some in members]), minlength=len(known)
    )
    used = np.unique(text[known[:, 0]].indices) if text[known[:, 0]].nnz else [0]
    forest = RandomForestClassifier(50, random_state=0, n_jobs=-1)
    forest.fit(text[known[:, 0]][:, used], known[:, 1], sample_weight=counts + 1)
    return np.asarray(forest.predict(text[rows.start :][:, used]))
