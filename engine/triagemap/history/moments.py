"""Roll issues back to what was known of them at a moment."""

from collections.abc import Iterable
from datetime import datetime

from triagemap.history.records import Event, Issue

_STRAY_SECONDS = 5 * 365 * 86_400
_MAX_STRAY_DATES = 3
_SET_BY = {"labels": ("labeled", "unlabeled"), "assignees": ("assigned", "unassigned")}


def timeline(issue: Issue) -> list[Event]:
    """The events in order, with a change of component also spelled as the change of label that it is."""
    events = []
    for event in sorted(issue.events, key=lambda event: event.at):
        events.append(event)
        if event.type == "changed" and event.field == "component":
            for kind, name in (("unlabeled", event.previous), ("labeled", event.value)):
                if name:
                    events.append(event.model_copy(update={"type": kind, "value": f"component:{name}"}))
    return events


def renames(issue: Issue) -> list[Event]:
    found = (event for event in issue.events if event.field == "title" and event.previous is not None)
    return sorted(found, key=lambda event: event.at)


def title_as_filed(issue: Issue) -> str:
    """Maintainers write their verdict into titles, which a new issue will not have."""
    return next((event.previous or "" for event in renames(issue)), issue.title)


def undated_known_at(issue: Issue) -> datetime | None:
    """From when the fields without an event are known: the close, or else the record's last update."""
    return issue.closed_at or issue.updated_at


def closed_by_then(issue: Issue) -> datetime | None:
    """When it closed or, for an export that does not say, when it was last seen closed."""
    return issue.closed_at or (issue.updated_at if issue.state == "closed" else None)


def last_change(issue: Issue) -> datetime:
    moments = (issue.created_at, issue.closed_at, issue.updated_at, *(event.at for event in issue.events))
    return max(moment for moment in moments if moment)


def end_of(issues: Iterable[Issue]) -> float:
    """Just after the last change. A date or two that stand years after all others are mistyped, and do not count."""
    moments = sorted(last_change(issue).timestamp() for issue in issues)
    for kept in range(max(len(moments) - _MAX_STRAY_DATES, _MAX_STRAY_DATES + 1), len(moments)):
        if moments[kept] - moments[kept - 1] > _STRAY_SECONDS:
            return moments[kept - 1] + 1
    return moments[-1] + 1 if moments else 0.0


def known_before(issues: Iterable[Issue], moment: datetime) -> list[Issue]:
    return [rolled_back(issue, moment) for issue in issues if issue.created_at < moment]


def rolled_back(issue: Issue, moment: datetime) -> Issue:
    """The issue without anything that happened from `moment` on."""
    settled = undated_known_at(issue)
    if settled and last_change(issue) < moment:
        return issue
    undated_known = settled is not None and settled < moment
    events = timeline(issue)
    later = [event for event in events if event.at >= moment]
    fields: dict[str, object] = {"events": tuple(event for event in issue.events if event.at < moment)}
    if issue.updated_at and issue.updated_at >= moment:
        fields["updated_at"] = None
    for name, kinds in _SET_BY.items():
        changes = [event for event in events if event.type in kinds and event.value]
        dated = {event.value for event in changes}
        held = {value: True for value in getattr(issue, name) if undated_known and value not in dated}
        held |= {event.value: event.type == kinds[0] for event in changes if event.at < moment}
        fields[name] = tuple(value for value, present in held.items() if present)
    if not undated_known:
        fields |= {"priority": None, "severity": None, "reopened": None}
    elif any(event.type == "reopened" for event in later):
        fields["reopened"] = any(event.type == "reopened" and event.at < moment for event in events)
    for event in reversed(later):
        if event.field == "title":
            fields["title"] = event.previous or ""
        elif event.field in ("priority", "severity") and undated_known:
            fields[event.field] = event.previous
    if (closed_by_then(issue) or moment) >= moment:
        fields |= {"state": "open", "closed_at": None, "closed_by": None, "resolution": None}
        fields |= {"fixers": (), "duplicate_of": None}
    return issue.replace(**fields)
