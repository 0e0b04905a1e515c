"""The signals for each class of a forecast, or of the kind of issue."""

import numpy as np

from triagemap.arrays import Floats
from triagemap.history.facts import CLASSES, Topic
from triagemap.signals.neighbourhood import Candidates, Neighbourhood
from triagemap.signals.votes import Ballot, Votes, one_family

_NEWEST_FACTS = 6_000


def class_candidates(hood: Neighbourhood, opinions: Floats, topic: Topic) -> Candidates:
    ids = hood.index.ledgers.ids_of(CLASSES[topic])
    votes, ballot = Votes(hood, topic, _NEWEST_FACTS), Ballot(ids, one_family(hood))
    shares = np.hstack(
        [
            votes.similar(ballot, brief=True),
            votes.activity(ballot),
            votes.habits(ballot),
            votes.recent_and_alike(ballot),
        ]
    )
    signals = {
        "votes": np.hstack([shares, shares - shares.mean(axis=0)]),
        "regression": np.column_stack([opinions[ids], opinions[ids] - opinions[ids].mean()]) * 3,
        "class": np.eye(len(ids), max(map(len, CLASSES.values()))),
        "report": hood.report_signals,
    }
    return Candidates(ids, signals)
