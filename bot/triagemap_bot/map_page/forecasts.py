"""Forecasts for the newest open issues, of the kinds that have earned their place."""

from datetime import UTC, datetime
from typing import Any

from triagemap.arrays import DAY
from triagemap.history.facts import FORECASTS
from triagemap.history.records import Issue
from triagemap.model.model import Model
from triagemap.suggestion import Suggestion

NEWEST_OPEN = 100
_FIX_DAYS = {"under_5": 5, "5_to_10": 10}


def shown_forecasts(suggestion: Suggestion, days_open: float = 0) -> list[dict[str, Any]]:
    """A time to fix that has already passed is left out."""
    return [
        {"topic": topic, "name": forecast.name, "confidence": round(forecast.confidence, 2)}
        for topic, forecast in suggestion.forecasts.items()
        if forecast.shown and days_open <= _FIX_DAYS.get(forecast.name, days_open)
    ]


def forecast_open_issues(model: Model, open_rows: list[int], now: float) -> dict[int, list[dict[str, Any]]]:
    """By row. Each is as of the issue's filing, and from its title and excerpt, since a model keeps no more."""
    judges, index = model.trained.judges, model.index
    if not any(judges[topic].beats_guessing for topic in FORECASTS if topic in judges):
        return {}
    rows, issues = open_rows[-NEWEST_OPEN:], []
    for row in rows:
        card, filed = index.card(row), datetime.fromtimestamp(index.columns.filed[row], UTC)
        issue = Issue(key=card.key, title=card.title, created_at=filed, body=card.excerpt)
        issues.append(issue.replace(source=card.source, reporter=card.reporter))
    return {
        row: shown_forecasts(suggestion, (now - index.columns.filed[row]) / DAY)
        for row, suggestion in zip(rows, model.suggest_for(issues), strict=True)
    }
