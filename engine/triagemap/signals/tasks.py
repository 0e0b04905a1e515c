"""The tasks. Each gathers candidates and their signals; scoring and thresholds are the same for all."""

import numpy as np

from triagemap.arrays import Floats
from triagemap.history.facts import CLASSES, Topic
from triagemap.signals.classes import class_candidates
from triagemap.signals.duplicates import duplicate_candidates
from triagemap.signals.labels import Catalogue, label_candidates
from triagemap.signals.neighbourhood import Candidates, Neighbourhood
from triagemap.signals.people import people_candidates

ASSIGNEES, LABELS, DUPLICATES = "assignees", "labels", "duplicates"
TOPIC_OF_TASK = {ASSIGNEES: Topic.FIXED, LABELS: Topic.LABELED} | {topic.value: topic for topic in CLASSES}
TASKS = (DUPLICATES, *TOPIC_OF_TASK)


def candidates_for(
    task: str, hood: Neighbourhood, catalogue: Catalogue, names: list[str], opinions: Floats | None
) -> Candidates:
    """`opinions` are the regression's, one for each of `names`."""
    if task == DUPLICATES:
        return duplicate_candidates(hood)
    by_id = np.zeros(len(hood.index.ledgers.names) + 1)
    if opinions is not None:
        by_id[hood.index.ledgers.ids_of(names)] = opinions
    if task == ASSIGNEES:
        return people_candidates(hood, by_id)
    if task == LABELS:
        return label_candidates(hood, by_id, catalogue)
    return class_candidates(hood, by_id, TOPIC_OF_TASK[task])
