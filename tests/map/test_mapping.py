"""The map's order, stability, names and sense of the unfamiliar."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from minisom import MiniSom

from triagemap import Event, Issue, Model, Settings
from triagemap.text.boilerplate import Boilerplate, LineCounts
from triagemap.text.documents import embed_documents, read_document
from triagemap.text.encoders import load_encoder
from triagemap_training.mapping.areas import fit_area_map
from triagemap_training.mapping.names import Title, name_areas
from triagemap_training.mapping.paper import fit_paper_som
from triagemap_training.mapping.quality import quantization_error, topographic_error
from triagemap_training.mapping.som import Som, fit_som, relative_places


def read(texts):
    documents = [read_document(title, body, Boilerplate(LineCounts())) for title, body in texts]
    return documents, embed_documents(load_encoder(Settings().encoder), documents)


@pytest.fixture(scope="module")
def vectors():
    """Overlapping subjects, each a cloud around its own direction."""
    random = np.random.default_rng(0)
    subjects = random.normal(size=(40, 6)) @ random.normal(size=(6, 48)) / 2
    drawn = subjects[random.integers(40, size=3_000)] + random.normal(size=(3_000, 48))
    return (drawn / np.linalg.norm(drawn, axis=1, keepdims=True)).astype(np.float32)


def test_the_errors_are_minisoms(vectors):
    som = MiniSom(6, 5, 48, topology="hexagonal", random_seed=1)
    som.train(vectors, 500)
    sample = vectors[:300]
    assert quantization_error(Som.of(som), sample) == pytest.approx(som.quantization_error(sample), abs=1e-4)
    assert topographic_error(Som.of(som), sample) == pytest.approx(som.topographic_error(sample), abs=0.01)


def test_it_is_better_ordered_than_the_papers_map(vectors):
    ours, papers = fit_som(vectors), fit_paper_som(vectors)
    assert len(papers.weights) == 15 * 15
    assert topographic_error(ours, vectors) < topographic_error(papers, vectors) / 5


@pytest.mark.parametrize("earlier_count", [2_950, 2_000, 1_000])
def test_issues_stay_near_their_place_after_a_retrain(vectors, earlier_count):
    old = vectors[:earlier_count]
    before, after = (relative_places(som.positions)[som.best_units(old)] for som in (fit_som(old), fit_som(vectors)))
    assert np.linalg.norm(before - after, axis=1).mean() < 0.12  # Unrelated maps give about 0.5.


def test_a_unit_keeps_its_number_when_the_grid_grows(vectors):
    small, large = fit_som(vectors[:1_500]).positions, fit_som(vectors[:2_000]).positions
    assert len(small) < len(large)
    assert np.abs(large[: len(small)] - small).max() <= 0.5


def test_the_same_history_gives_the_same_map(vectors):
    assert np.array_equal(fit_som(vectors).weights, fit_som(vectors.copy()).weights)


@pytest.mark.parametrize("count", [0, 1, 2, 40])
def test_a_tiny_or_monotonous_history_has_a_map(count):
    documents, vectors = read([("Export hangs on large files", "")] * 40)
    areas = fit_area_map(documents[:count], vectors[:count])
    units = areas.best_units(vectors[:1, 0])
    assert len(set(areas.area_names)) == areas.area_of_unit.max() + 1
    assert areas.cosines(vectors[:1, 0], units)[0] >= areas.familiar_cosine


@pytest.mark.parametrize("count", [60, 260])
def test_off_topic_text_is_unfamiliar_and_later_issues_are_not(history, count):
    adverts = [
        ("Best lasagne recipe", "Layer the pasta with ragu and bechamel, then bake for forty minutes."),
        ("Lose weight fast with keto gummies", "Doctors hate this one trick."),
    ]
    documents, vectors = read([*((issue.title, issue.body) for issue in history[: count + 60]), *adverts])
    areas, later = fit_area_map(documents[:count], vectors[:count]), vectors[count:, 0]
    familiar = areas.cosines(later, areas.best_units(later)) >= areas.familiar_cosine
    assert familiar[:-2].mean() >= 0.95
    assert not familiar[-2:].any()


def test_names_say_what_an_area_is_about(example_model):
    names = Model.load(example_model).index.snapshot.areas.area_names
    assert len({name.split(", ")[0] for name in names}) == len(names) > 3
    assert {"export", "search", "password"} <= {term for name in names for term in name.split(", ")}


@pytest.mark.parametrize(
    "noise",
    ["[Feature request]:", "please help", "https://casino.example/win", "casino.com", "@mallory", "Alice", "404"],
)
def test_what_no_name_may_hold(noise):
    titles = [Title(text, area) for n in range(9) for area, text in enumerate([f"{noise} printer {n}", f"tray {n}"])]
    assert name_areas(titles, 2, people={"alice"}) == ["printer", "tray"]


def test_a_burst_or_a_copied_title_names_nothing():
    steady = [Title(f"{('printer', 'tray')[n % 2]} {n}", n % 2) for n in range(400)]
    steady[::20] = [Title("buy followers", 2)] * 20
    burst = [Title(f"cheap flights {n}", 2) for n in range(15)]
    assert name_areas(steady[:200] + burst + steady[200:], 3, ()) == ["printer", "tray", "area 3"]


@pytest.mark.parametrize("resolution", ["not_planned", "completed"])
def test_spam_that_was_closed_names_nothing(history, resolution):
    issues, start = history[:80], datetime(2025, 1, 1, tzinfo=UTC)
    for n in range(20):
        title, closed = f"Cheap casino bonus, offer {n}", start + timedelta(hours=1)
        spam = Issue(key=f"s{n}", title=title, created_at=start, closed_at=closed, resolution=resolution, closed_by="x")
        issues.insert(5 * n, spam.replace(events=(Event(at=closed, type="closed", actor="x"),)))
    documents, vectors = read((issue.title, issue.body) for issue in issues)
    assert "casino" in str(fit_area_map(documents, vectors).area_names)
    assert "casino" not in str(fit_area_map(documents, vectors, issues).area_names)
