"""Group the map's units into areas, and name each by the words that set it apart."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.cluster import AgglomerativeClustering

from triagemap.arrays import Ints
from triagemap.index.areas import AreaMap
from triagemap.index.layers import length_of
from triagemap.text.documents import Document
from triagemap.text.words import forms, tokens
from triagemap_training.mapping.som import fit_som

UNITS_AN_AREA = 12
WORDS_A_NAME = 3
FAMILIAR_MARGIN = 0.75


def fit_area_map(documents: Sequence[Document], vectors: Ints) -> AreaMap:
    with_content = [row for row, document in enumerate(documents) if document.has_content]
    passages = vectors[with_content, 0]
    weights, positions = fit_som(passages / length_of(passages)[:, None])
    scale = float(np.abs(weights).max() / 127)
    neighbours = ((positions[:, None] - positions) ** 2).sum(axis=2) < 1.1
    clustering = AgglomerativeClustering(max(len(weights) // UNITS_AN_AREA, 2), connectivity=neighbours)
    area_of_unit = clustering.fit_predict(weights)
    unnamed = AreaMap(np.rint(weights / scale).astype(np.int8), scale, positions, area_of_unit, [], 0.0)
    units = unnamed.best_units(passages)
    headlines = [documents[row].headline for row in with_content]
    cosines = unnamed.cosines(passages, units)
    return replace(
        unnamed,
        area_names=_names(headlines, area_of_unit[units], int(area_of_unit.max()) + 1),
        familiar_cosine=FAMILIAR_MARGIN * float(np.quantile(cosines, 0.03)) if len(cosines) else 0.0,
    )


def _names(headlines: list[str], areas: Ints, count: int) -> list[str]:
    in_area: list[Counter[str]] = [Counter() for _ in range(count)]
    spellings: dict[str, str] = {}
    for headline, area in zip(headlines, areas.tolist(), strict=True):
        found = {forms(token)[0]: token for token in tokens(headline) if forms(token) and token.isalpha()}
        in_area[area].update(found.keys())
        spellings |= found
    everywhere = sum(in_area, Counter[str]())
    return [
        ", ".join(
            spellings[word].lower()[:24]
            for word in sorted(words, key=lambda word: -(words[word] ** 2) / (everywhere[word] + 3))[:WORDS_A_NAME]
        )
        or "unnamed"
        for words in in_area
    ]
