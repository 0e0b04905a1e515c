"""With the refit moment fixed, nothing from an issue's future may reach its prediction."""

import random
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triagemap import Event, Issue, Model, Settings
from triagemap_training.fitting.fit import fit, study
from triagemap_training.fitting.train import previous_model
from triagemap_training.fitting.vectors import VectorStore

REFIT = 280
PEOPLE = ["aaa-newcomer", "example-dev-1", "example-dev-3", "zzz-newcomer"]
LABELS = ["area/aaa", "area/sync", "type/feature", "spam"]


@pytest.fixture(scope="module")
def fitted(history, example_model):
    vectors = VectorStore(Settings().encoder, previous=previous_model(example_model))

    def fit_at_refit(issues):
        return Model(fit(study(issues, Settings(), vectors, until=history[REFIT].created_at), Settings())[0], vectors)

    return fit_at_refit


@pytest.fixture(scope="module")
def model(fitted, history):
    return fitted(history)


def another_future(history, position, chance):
    """The same past as of that issue's filing, and then other events, outcomes and issues."""
    moment = history[position].created_at

    def later():
        return moment + timedelta(hours=chance.choice([0, 1, 100]))

    def rewritten(record):
        events = [event for event in record.events if event.at < moment]
        for kind, values in (("labeled", LABELS), ("unlabeled", LABELS), ("assigned", PEOPLE), ("commented", PEOPLE)):
            events.append(Event(at=later(), type=kind, actor=chance.choice(PEOPLE), value=chance.choice(values)))
        fields = {"events": tuple(events), "updated_at": moment + timedelta(days=9)}
        if not record.closed_at or record.closed_at >= moment:
            original = chance.choice([None, chance.choice(history).key])
            fields |= {"state": "closed", "closed_at": later(), "resolution": "completed", "duplicate_of": original}
            fields |= {"fixers": (chance.choice(PEOPLE),), "labels": (chance.choice(LABELS),), "priority": "high"}
        return record.replace(**fields)

    copies = [
        Issue(key=str(900 + n), title=history[position].title, created_at=later(), reporter=chance.choice(PEOPLE))
        for n in range(3)
    ]
    return list(map(rewritten, history[: position + 1] + copies))


def prediction(model, history, position):
    [suggestion] = model.caught_up(history).suggest_for([history[position]])
    return suggestion


@settings(derandomize=True, max_examples=20, deadline=None)
@given(position=st.integers(REFIT, 319), seed=st.integers(0, 1000))
def test_another_future_leaves_a_prediction_identical(model, history, position, seed):
    changed = another_future(history, position, random.Random(seed))
    assert prediction(model, changed, position) == prediction(model, history, position)


def test_another_future_leaves_the_fit_identical(fitted, model, history):
    changed = another_future(history, REFIT, random.Random(0))
    assert prediction(fitted(changed), changed, REFIT) == prediction(model, history, REFIT)


def test_another_past_does_change_a_prediction(model, history):
    changed = [record.replace(fixers=("someone-else",)) for record in history]
    assert prediction(model, changed, REFIT).assignees != prediction(model, history, REFIT).assignees
