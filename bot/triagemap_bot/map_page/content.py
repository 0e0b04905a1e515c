"""All that the page knows of a model, as JSON. Issues are columns, in filing order."""

import re
from typing import Any, TypeVar
from zlib import crc32

import numpy as np

from triagemap.arrays import NEVER
from triagemap.history.facts import Topic
from triagemap.history.vocabulary import is_predictable
from triagemap.index.cards import MAX_TITLE_CHARACTERS, Card
from triagemap.index.columns import ENDINGS
from triagemap.model.answer import ACTIVE_DAYS
from triagemap.model.model import Model
from triagemap.text.documents import MAX_EXCERPT_CHARACTERS
from triagemap_bot.map_page.forecasts import forecast_open_issues
from triagemap_bot.map_page.geometry import describe_units
from triagemap_bot.map_page.masking import Mask
from triagemap_bot.map_page.people import last_seen, risks
from triagemap_bot.triage.comment import short_name

# Excerpts are most of the file, so only the newest issues have one.
MAX_EXCERPTS = 20_000
HOUR = 3600
Key = TypeVar("Key")
_UNPRINTABLE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def map_version(model: Model) -> int:
    """Differs where a unit's number may mean another place."""
    return crc32(model.index.snapshot.areas.weights.tobytes())


def shown_rows(model: Model) -> list[int]:
    """In filing order, without deleted issues."""
    rows = np.argsort(model.index.ranks)
    return [int(row) for row in rows[model.index.columns.originals[rows] != 0]]


def issue_name(model: Model, row: int, mask: Mask) -> str:
    return mask.text(short_name(model.index.past_issue(row, NEVER)))


def page_content(model: Model, mask: Mask) -> dict[str, Any]:
    index, ledgers, rows = model.index, model.index.ledgers, shown_rows(model)
    cards = [index.card(row) for row in rows]
    filed, closed = index.columns.filed[rows].tolist(), index.columns.closed[rows].tolist()
    now = max(filed, default=0.0)
    fixers = ledgers[Topic.FIXED].values_by_row(NEVER)
    labels = ledgers[Topic.LABELED].values_by_row(NEVER)
    for row, values in ledgers[Topic.FILED_WITH].values_by_row(NEVER).items():
        labels.setdefault(row, set()).update(values)

    # The ledgers' own numbers are in alphabetical order, which would give hidden names away.
    people, label_numbers, link_starts = _Numbers[int](), _Numbers[int](), _Numbers[str]()
    names = [issue_name(model, row, mask) for row in rows]
    issues = {
        "name": names,
        "title": [_shown(card.title, MAX_TITLE_CHARACTERS, mask) for card in cards],
        "excerpt": [""] * (len(cards) - MAX_EXCERPTS)
        + [_shown(card.excerpt, MAX_EXCERPT_CHARACTERS, mask) for card in cards[-MAX_EXCERPTS:]],
        "link": [_link(card, name, mask, link_starts) for card, name in zip(cards, names, strict=True)],
        "unit": index.columns.units[rows].tolist(),
        "filed": [int(at // HOUR) for at in filed],
        "hoursOpen": [None if b == NEVER else round((b - a) / HOUR) for a, b in zip(filed, closed, strict=True)],
        "ending": index.columns.endings[rows].tolist(),
        "fixers": [[people[person] for person in sorted(fixers.get(row, ()))] for row in rows],
        "labels": [[label_numbers[label] for label in sorted(labels.get(row, ()))] for row in rows],
    }
    open_rows = [row for row, card in zip(rows, cards, strict=True) if card.ending == "open"]
    forecasts, seen = forecast_open_issues(model, open_rows, now), last_seen(index)
    return {
        "version": map_version(model),
        "tracker": mask.text(model.main_source or ""),
        "activeDays": ACTIVE_DAYS,
        "endings": ENDINGS,
        "units": describe_units(index.snapshot),
        "areas": [mask.text(name) for name in index.snapshot.areas.area_names],
        "risks": [risk | {"person": people[risk["person"]]} for risk in risks(index, now)],
        "people": [{"name": mask.person(ledgers.names[one]), "seen": int(seen[one] // HOUR)} for one in people],
        "labels": [
            {"name": mask.text(name), "topical": is_predictable(name, model.settings)}
            for name in (ledgers.names[label] for label in label_numbers)
        ],
        "linkStarts": list(link_starts),
        "issues": issues,
        "forecasts": {place: forecasts[row] for place, row in enumerate(rows) if forecasts.get(row)},
    }


class _Numbers(dict[Key, int]):
    """Numbers its keys as they are first asked for."""

    def __missing__(self, key: Key) -> int:
        return self.setdefault(key, len(self))


def _shown(text: str, limit: int, mask: Mask) -> str:
    printable = _UNPRINTABLE.sub(" ", text).strip()
    return mask.text(printable) if len(text) < limit else mask.cut_text(printable) + "…"


def _link(card: Card, name: str, mask: Mask, starts: _Numbers[str]) -> int | str | None:
    """The address, or where it ends with the issue's key, as most do, the number of its start."""
    url, key = mask.url(card.url), name.rpartition("#")[2]
    if not url or not re.match(r"https?://", url):
        return None
    return starts[url.removesuffix(key)] if url.endswith(key) else url
