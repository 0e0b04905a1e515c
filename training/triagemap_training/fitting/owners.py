"""What a label says about an issue: who takes it, and which class of a forecast it stands for."""

from collections import Counter

import numpy as np

from triagemap.arrays import DAY
from triagemap.history.facts import Topic
from triagemap.history.vocabulary import label_grade
from triagemap.index.index import Index
from triagemap.model.answer import is_active
from triagemap.signals.labels import Catalogue
from triagemap_training.fitting.thresholds import lower_bound

RECENT_FIXES = 30
RECENT_DAYS = 365
RECENT_LABELINGS = 5_000


def learn_owners(index: Index, catalogue: Catalogue, until: float, precision: float) -> dict[str, str]:
    fixers, labels = (index.ledgers[topic].values_by_row(until) for topic in (Topic.FIXED, Topic.LABELED))
    recent = [row for row in fixers if index.columns.closed[row] > until - RECENT_DAYS * DAY]
    fixes_by_label: dict[int, list[set[int]]] = {}
    for row in recent:
        for label in labels.get(row, ()):
            fixes_by_label.setdefault(label, []).append(fixers[row])
    owners = {}
    for label in catalogue.ids.tolist():
        if fixes := fixes_by_label.get(label, [])[-RECENT_FIXES:]:
            [(person, taken)] = Counter(person for people in fixes for person in sorted(people)).most_common(1)
            if lower_bound(np.array(taken), np.array(len(fixes))) >= precision and is_active(index, person, until):
                owners[index.ledgers.names[label]] = index.ledgers.names[person]
    return owners


def learn_forecast_labels(index: Index, until: float) -> dict[str, dict[str, str]]:
    """The label most used lately for each class of severity and priority."""
    ledger = index.ledgers[Topic.LABELED]
    uses = Counter(ledger.values[ledger.holding_at(until, RECENT_LABELINGS)].tolist())
    rarest_first = [index.ledgers.names[label] for label, _ in reversed(uses.most_common())]
    return {
        topic.value: {grade: label for label in rarest_first if (grade := label_grade(topic, label))}
        for topic in (Topic.SEVERITY, Topic.PRIORITY)
    }
