"""A suggestion as text for a terminal."""

from collections.abc import Iterator

from click import style

from triagemap import PastIssue, Suggestion
from triagemap_bot.plain_text import plain

SHOWN = 5
TITLE_LENGTH = 110
LEAST_CONFIDENCE = 0.05
_KINDS = {
    "empty": "The report has no content, so there is nothing to suggest.",
    "junk": "This looks like spam or an invalid report. The bot would stay silent.",
    "question": "This looks like a question. The bot would name nobody.",
}


def describe(suggestion: Suggestion) -> str:
    return "\n".join(_lines(suggestion)) + "\n"


def _lines(suggestion: Suggestion) -> Iterator[str]:
    if suggestion.key is not None:
        yield style(f"Issue {plain(suggestion.key)}", bold=True, underline=True)
    if suggestion.kind in _KINDS:
        yield _KINDS[suggestion.kind]
    if suggestion.kind == "empty":
        return
    if area := suggestion.area:
        unlike = "" if area.familiar else ", but unlike any area, so nothing is confident"
        yield f"{style('Area', bold=True)}  {plain(area.name)} (unit {area.unit}){unlike}"
    people = [
        _row(person.confidence, plain(person.name), "confident" * person.confident, _keys("fixed", person.evidence))
        for person in suggestion.assignees[:SHOWN]
    ]
    similar = [
        _row(
            match.confidence,
            _cited(match.issue),
            "possibly the same" * match.confident,
            f"{match.similarity:.0%} alike",
        )
        for match in suggestion.similar[:SHOWN]
    ]
    labels = [
        _row(label.confidence, plain(label.name), "confident" * label.confident, _keys("like", label.evidence))
        for rank, label in enumerate(suggestion.labels)
        if label.confident or (rank < SHOWN and label.confidence >= LEAST_CONFIDENCE)
    ]
    forecasts = [
        _row(forecast.confidence, f"{topic}: {forecast.name}".replace("_", " "), "", "")
        for topic, forecast in suggestion.forecasts.items()
        if forecast.shown
    ]
    sections = {
        "People": people,
        "Similar issues (chance of a duplicate)": similar,
        "Labels": labels,
        "Forecasts": forecasts,
    }
    for title, rows in sections.items():
        if rows:
            yield from ["", style(title, bold=True), *rows]


def _row(confidence: float, subject: str, verdict: str, detail: str) -> str:
    parts = [f"{confidence:5.0%}", subject, verdict and style(verdict, fg="green"), detail and style(detail, dim=True)]
    return "  ".join(filter(None, parts))


def _key(issue: PastIssue) -> str:
    return plain(f"{issue.source or ''}#{issue.key}" if issue.source or issue.key.isdigit() else issue.key)


def _keys(verb: str, issues: tuple[PastIssue, ...]) -> str:
    return f"{verb} {', '.join(map(_key, issues))}" if issues else ""


def _cited(issue: PastIssue) -> str:
    ending = issue.resolution if issue.ending == "declined" and issue.resolution else issue.ending
    by = f" by {', '.join(issue.fixers)}" if issue.ending == "fixed" else ""
    return f"{_key(issue)} {plain(issue.title, TITLE_LENGTH)} ({plain(ending.replace('_', ' ') + by)})"
