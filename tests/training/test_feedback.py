import pytest

from benchmarks.feedback import figures, simulate
from triagemap import Settings
from triagemap_training.fitting.train import previous_model
from triagemap_training.fitting.vectors import VectorStore


@pytest.mark.slow
def test_a_year_with_the_bot_on_neither_starves_it_nor_feeds_on_itself(history, example_model):
    vectors = VectorStore(Settings().encoder, previous=previous_model(example_model))
    off, on = (figures(list(simulate(history, vectors, 4, attention))[-1]) for attention in (None, 0.5))
    assert on["labelled"] >= off["labelled"] - 0.1 >= 0.5
    assert on["assigned"] >= off["assigned"] - 0.15 >= 0.3
    assert on["labels right"] >= 0.8
    assert on["assignees right"] >= 0.75
