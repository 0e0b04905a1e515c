"""The facts of all issues as arrays, one ledger a topic, in the order in which they became known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from triagemap.arrays import DAY, NOBODY, Floats, Ints
from triagemap.history.facts import CLASSES, LABEL_TOPICS, Fact, Topic

# One person's, or one label's, facts of one day lose weight from about this many on: they are a bulk edit.
USUAL_FACTS_A_DAY = 8


def _no_ints() -> Ints:
    return np.zeros(0, np.int32)


def _no_floats() -> Floats:
    return np.zeros(0)


@dataclass(frozen=True)
class Ledger:
    rows: Ints = field(default_factory=_no_ints)
    values: Ints = field(default_factory=_no_ints)
    since: Floats = field(default_factory=_no_floats)
    until: Floats = field(default_factory=_no_floats)
    weights: Floats = field(default_factory=_no_floats)

    @classmethod
    def of(cls, rows: Ints, values: Ints, since: Floats, until: Floats, damp_bulk: bool) -> Self:
        order = np.lexsort((values, rows, since))
        rows, values, since = rows[order].astype(np.int32), values[order].astype(np.int32), since[order]
        earlier = _earlier_that_day(values, since) if damp_bulk else np.zeros(len(rows))
        weights = 1 / (1 + (earlier / USUAL_FACTS_A_DAY) ** 2)
        return cls(rows, values, since, until[order], weights.astype(np.float32))

    def holding_at(self, at: float, newest: int | None = None) -> Ints:
        """The positions of the facts that were known before that moment and still held."""
        end = int(self.since.searchsorted(at))
        start = max(end - newest, 0) if newest else 0
        return np.flatnonzero(self.until[start:end] >= at) + start

    def values_by_row(self, at: float) -> dict[int, set[int]]:
        held, by_row = self.holding_at(at), dict[int, set[int]]()
        for row, value in zip(self.rows[held].tolist(), self.values[held].tolist(), strict=True):
            by_row.setdefault(row, set()).add(value)
        return by_row


@dataclass(frozen=True)
class Ledgers:
    """Values are positions in `names`. That list is sorted, so that ties fall the same whatever names come later."""

    names: list[str] = field(default_factory=list)
    topics: dict[str, Ledger] = field(default_factory=lambda: {topic.value: Ledger() for topic in Topic})

    def __getitem__(self, topic: Topic) -> Ledger:
        return self.topics[topic]

    def id_of(self, name: str | None) -> int:
        return self._ids.get(name, NOBODY)

    def ids_of(self, names: Sequence[str]) -> Ints:
        return np.array([self._ids.get(name, NOBODY) for name in names], np.intp)

    @cached_property
    def _ids(self) -> dict[str | None, int]:
        return {name: position for position, name in enumerate(self.names)}

    def replacing(self, facts_by_row: Mapping[int, Sequence[Fact]]) -> "Ledgers":
        """These ledgers with all facts of the given rows replaced."""
        added: dict[Topic, list[tuple[int, str, float, float]]] = {topic: [] for topic in Topic}
        spellings = {self.names[value].lower(): self.names[value] for value in self.label_ids}
        # Newest first: labels that differ only in case are one label, spelled as it is today.
        for row, facts in reversed(list(facts_by_row.items())):
            for topic, value, since, until in facts:
                name = spellings.setdefault(value.lower(), value) if topic in LABEL_TOPICS else value
                added[topic].append((row, name, since, until))
        new_names = {fact[1] for facts in added.values() for fact in facts}.union(*CLASSES.values())
        names = sorted(new_names.union(self.names))
        ids = {name: position for position, name in enumerate(names)}
        renumbered = np.array([ids[name] for name in self.names], np.int32)
        replaced = np.fromiter(facts_by_row, np.int32)
        topics = {}
        for topic, new in added.items():
            old = self[topic]
            kept = ~np.isin(old.rows, replaced)
            topics[topic.value] = Ledger.of(
                np.concatenate([old.rows[kept], np.array([fact[0] for fact in new], np.int32)]),
                np.concatenate([renumbered[old.values[kept]], np.array([ids[fact[1]] for fact in new], np.int32)]),
                np.concatenate([old.since[kept], [fact[2] for fact in new]]),
                np.concatenate([old.until[kept], [fact[3] for fact in new]]),
                damp_bulk=topic not in CLASSES,
            )
        return Ledgers(names, topics)

    @property
    def label_ids(self) -> list[int]:
        values = np.concatenate([self[topic].values for topic in LABEL_TOPICS])
        return [int(value) for value in np.flatnonzero(np.bincount(values))]


def _earlier_that_day(values: Ints, since: Floats) -> Ints:
    groups = (since // DAY).astype(np.int64) << 24 | values
    order = np.argsort(groups, kind="stable")
    earlier = np.empty(len(values), np.int64)
    earlier[order] = np.arange(len(values)) - groups[order].searchsorted(groups[order])
    return earlier
