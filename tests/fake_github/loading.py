"""Fill a fake repository from issue records, adding the events that GitHub would have had."""

from datetime import timedelta

from tests.fake_github.state import MAINTAINER, FakeIssue, Item
from triagemap.history.records import is_bot

_KINDS = {
    "commented": "IssueComment",
    "closed": "ClosedEvent",
    "reopened": "ReopenedEvent",
    "labeled": "LabeledEvent",
    "unlabeled": "UnlabeledEvent",
    "assigned": "AssignedEvent",
    "unassigned": "UnassignedEvent",
}
_NOT_PLANNED = {"not_planned", "wontfix", "won't fix", "invalid", "worksforme", "cannot reproduce", "incomplete"}


def stamp(moment):
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}"


def load(repository, records):
    """Keys become issue numbers. Where some are not numbers, all are numbered in filing order."""
    records = sorted(records, key=lambda record: record.filing_order)
    numeric = all(record.key.isdecimal() and 0 < int(record.key) < 2**31 for record in records)
    by_key = {}
    for position, record in enumerate(records, 1):
        issue = by_key[record.key] = _issue(repository, int(record.key) if numeric else position, record)
        repository.issues[issue.number] = issue
        repository.comments |= {comment.id: (issue, comment) for comment in issue.comments}
        triagers = [event.actor for event in record.events if event.type == "labeled"]
        for person in (*record.assignees, *record.fixers, *(set(triagers) - {record.reporter, None})):
            if not is_bot(person):
                repository.roles.setdefault(person, "write")
    for record in records:
        issue, original = by_key[record.key], by_key.get(record.duplicate_of)
        if original and issue.state_reason == "duplicate":
            issue.duplicate_of = original
        elif original:
            details = {"canonical": original, "duplicate": issue}
            issue.timeline.append(Item("MarkedAsDuplicateEvent", issue.updated_at, record.closed_by, details))


def _issue(repository, number, record):
    timeline = [item for event in record.events if (item := _item(event))]
    # An outcome without a date is put as late as it can have been, so that nothing shows before its time.
    settled = stamp(record.closed_at or record.updated_at or record.created_at + timedelta(minutes=10))
    triager = record.closed_by or MAINTAINER
    for kind, key, values in (
        ("LabeledEvent", "label", record.labels),
        ("AssignedEvent", "assignee", record.assignees),
    ):
        known = {item.details[key] for item in timeline if item.kind == kind}
        timeline += [Item(kind, settled, triager, {key: value}) for value in values if value not in known]
    closed = record.state == "closed"
    if closed and not any(item.kind == "ClosedEvent" for item in timeline):
        timeline.append(Item("ClosedEvent", settled, record.closed_by))
    timeline.sort(key=lambda item: item.at)
    if closed and record.fixers:
        closing = [item for item in timeline if item.kind == "ClosedEvent"][-1]
        closing.details["closer"] = ("PullRequest", record.fixers[0])
    created = stamp(record.created_at)
    dates = [stamp(moment) for moment in (record.closed_at, record.updated_at) if moment]
    return FakeIssue(
        repository,
        number,
        record.title,
        record.body,
        record.reporter,
        created,
        updated_at=max([created, *dates, *(item.at for item in timeline)]),
        closed_at=settled if closed else None,
        state=record.state,
        state_reason=_reason(record),
        type=record.type,
        labels=list(dict.fromkeys(repository.add_label(name).name for name in record.labels)),
        assignees=list(record.assignees),
        pull_requests=[(person, True) for person in record.fixers],
        timeline=timeline,
    )


def _reason(record):
    if record.state == "open":
        return "reopened" if record.resolution == "reopened" else None
    if record.resolution == "duplicate":
        return "duplicate"
    return "not_planned" if record.resolution in _NOT_PLANNED else "completed"


def _item(event):
    at = stamp(event.at)
    if event.type == "changed" and event.field == "title":
        titles = {"previousTitle": event.previous or "", "currentTitle": event.value or ""}
        return Item("RenamedTitleEvent", at, event.actor, titles)
    if event.type.endswith("labeled"):
        return event.value and Item(_KINDS[event.type], at, event.actor, {"label": event.value})
    if event.type.endswith("assigned"):
        return Item(_KINDS[event.type], at, event.actor, {"assignee": event.value})
    return event.type in _KINDS and Item(_KINDS[event.type], at, event.actor, body="A comment.")
