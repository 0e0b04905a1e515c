"""Learn which labels answer the same question, and which of those questions a project nearly always answers."""

from collections import Counter

import numpy as np

from triagemap.history.facts import Topic
from triagemap.history.vocabulary import evident_family, is_predictable
from triagemap.index.index import Index
from triagemap.settings import Settings
from triagemap.signals.labels import LabelFacts, bare_name
from triagemap.text.documents import quantize
from triagemap.text.encoders import Encoder

NEWEST_ISSUES = 2_000
MAX_EMBEDDED = 300
MAX_UNPREFIXED = 100
MIN_USES = 5
# Labels exclude one another if they meet at most this often, as a share of how often they would by chance.
EXCLUSIVE_OVERLAP = 2 / 3
ERAS = 4
CUSTOMARY_SHARE = 0.35
DOMINANT_SHARE = 0.9


def learn_labels(index: Index, until: float, settings: Settings, encoder: Encoder) -> LabelFacts:
    names = index.ledgers.names
    by_row = index.ledgers[Topic.LABELED].values_by_row(until)
    predictable = (
        {names[label] for label in by_row[row] if is_predictable(names[label], settings)} for row in sorted(by_row)
    )
    issues = [labels for labels in predictable if labels][-NEWEST_ISSUES:]
    uses = Counter(label for labels in issues for label in labels)
    by_use = sorted(uses, key=lambda label: (-uses[label], label))
    unplaced = [label for label in by_use if uses[label] >= MIN_USES and not evident_family(label)]
    families = _exclusive_families(issues, unplaced[:MAX_UNPREFIXED])
    embedded = by_use[:MAX_EMBEDDED]
    vectors = quantize(encoder.encode([*map(bare_name, embedded), ""]))[:-1]
    return LabelFacts(families, _customary(issues, uses, LabelFacts(families, [], [], vectors)), embedded, vectors)


def _exclusive_families(issues: list[set[str]], labels: list[str]) -> dict[str, str]:
    """Merge groups of labels, commonest first in each, while some two meet much less often than by chance."""
    held = np.array([[label in issue for label in labels] for issue in issues], float).reshape(len(issues), len(labels))
    met = held.T @ held
    # Chance is taken era by era: a label and its successor never meet, but that makes them no family.
    expected = sum(np.outer(era.sum(0), era.sum(0)) / max(len(era), 1) for era in np.array_split(held, ERAS))
    groups = np.eye(len(labels))
    while len(groups) > 1:
        overlaps = (groups @ met @ groups.T + 2) / (groups @ expected @ groups.T + 2) + np.eye(len(groups))
        first, second = sorted(np.unravel_index(overlaps.argmin(), overlaps.shape))
        if overlaps[first, second] > EXCLUSIVE_OVERLAP:
            break
        groups[first] += groups[second]
        groups = np.delete(groups, second, axis=0)
    members = [[labels[position] for position in np.flatnonzero(group)] for group in groups if group.sum() > 1]
    return {label: f"like {family[0]}" for family in members for label in family}


def _customary(issues: list[set[str]], uses: Counter[str], facts: LabelFacts) -> list[str]:
    answered = Counter(family for labels in issues for family in set(map(facts.family_of, labels)) if family)
    return sorted(
        family
        for family, count in answered.items()
        if count >= CUSTOMARY_SHARE * len(issues)
        and all(used <= DOMINANT_SHARE * count for label, used in uses.items() if facts.family_of(label) == family)
    )
