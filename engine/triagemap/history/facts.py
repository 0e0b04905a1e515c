"""Read an issue's record as dated facts. This alone decides what counts as true, and from when."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from triagemap.arrays import DAY, NEVER
from triagemap.history import vocabulary
from triagemap.history.moments import closed_by_then, timeline, undated_known_at
from triagemap.history.records import TRIAGE_EVENTS, Event, Issue, is_bot
from triagemap.suggestion import Ending

# A form's labels arrive in the reporter's name, within moments of the filing.
FILING_SECONDS = 5


class Topic(StrEnum):
    REPORTED = "reported"
    FIXED = "fixed"
    ASSIGNED = "assigned"
    TOUCHED = "touched"
    """Commented on it, closed it or changed it."""
    WRONG_PERSON = "wrong_person"
    LABELED = "labeled"
    FILED_WITH = "filed_with"
    WRONG_LABEL = "wrong_label"
    KIND = "kind"
    SEVERITY = "severity"
    PRIORITY = "priority"
    FIX_TIME = "fix_time"
    REOPENED = "reopened"
    REASSIGNED = "reassigned"


LABEL_TOPICS = (Topic.LABELED, Topic.FILED_WITH, Topic.WRONG_LABEL)
CLASSES = {
    Topic.KIND: ("work", "question", "junk"),
    Topic.SEVERITY: ("not_severe", "severe"),
    Topic.PRIORITY: ("low", "medium", "high"),
    Topic.FIX_TIME: ("under_5", "5_to_10", "over_10"),
    Topic.REOPENED: ("no", "yes"),
    Topic.REASSIGNED: ("no", "yes"),
}
FORECASTS = tuple(topic for topic in CLASSES if topic is not Topic.KIND)


class Fact(NamedTuple):
    topic: Topic
    value: str
    since: float
    until: float = NEVER


@dataclass
class Holding:
    """A stretch of time in which an issue had a label or an assignee."""

    value: str
    added: float
    confirmed: float
    """When a person vouched for it; NEVER if nobody has."""
    by_machine: bool = False
    removed: float = NEVER
    removed_by_person: bool = False


def facts_of(issue: Issue) -> list[Fact]:
    events = timeline(issue)
    labels, assignees = holdings(issue, events)
    owners = _owners(issue, assignees)
    closed = closed_time(issue)
    if owners or (closed < NEVER and issue.resolution in ("fixed", "done")):
        for label in labels:
            if label.added <= closed < label.removed:
                label.confirmed = min(label.confirmed, closed)
    facts = [
        *_people_facts(issue, events, assignees),
        *(Fact(Topic.FIXED, owner, closed) for owner in owners),
        *_label_facts(labels),
        *_grade_facts(issue, events, labels),
        *_outcome_facts(issue, events, labels, bool(owners)),
    ]
    filed = issue.created_at.timestamp()
    return [fact._replace(since=filed) if fact.since < filed else fact for fact in facts if fact.since < fact.until]


def closed_time(issue: Issue) -> float:
    closed = closed_by_then(issue)
    return max(closed, issue.created_at).timestamp() if closed else NEVER


def ending_of(issue: Issue) -> Ending:
    if issue.state == "open" and not issue.closed_at:
        return "open"
    if issue.duplicate_of or issue.resolution == "duplicate":
        return "duplicate"
    if issue.resolution not in vocabulary.DONE:
        return "declined"
    return "fixed" if issue.fixers else "completed"


def holdings(issue: Issue, events: list[Event]) -> tuple[list[Holding], list[Holding]]:
    """Every stretch of every label, and of every assignee."""
    filed = issue.created_at.timestamp()
    stretches: dict[bool, list[Holding]] = {True: [], False: []}
    dated = set()
    for event in events:
        if event.type not in TRIAGE_EVENTS or not event.value:
            continue
        at, is_label = event.at.timestamp(), event.type.endswith("labeled")
        by_machine = event.ours or is_bot(event.actor)
        by_form = is_label and event.actor == issue.reporter is not None and at - filed <= FILING_SECONDS
        by_triager = not by_machine and at - filed > FILING_SECONDS
        dated.add((is_label, event.value.lower()))
        held = (holding for holding in stretches[is_label] if holding.removed == NEVER)
        current = next((holding for holding in held if holding.value.lower() == event.value.lower()), None)
        if event.type.startswith("un"):
            if current:
                current.removed, current.removed_by_person = at, not by_machine
        elif not current:
            stretches[is_label].append(Holding(event.value, at, NEVER if by_machine or by_form else at, by_machine))
        if by_triager:
            for holding in (*stretches[True], *stretches[False]):
                if holding.removed == NEVER:
                    holding.confirmed = min(holding.confirmed, at)
    if known := undated_known_at(issue):
        final = {name.lower() for name in issue.labels}
        for label in stretches[True] if final else ():  # A label that was renamed or deleted leaves no event.
            if label.removed == NEVER and label.value.lower() not in final:
                label.removed = max(label.added, known.timestamp())
        for is_label, values in ((True, issue.labels), (False, issue.assignees)):
            undated = [value for value in dict.fromkeys(values) if (is_label, value.lower()) not in dated]
            stretches[is_label] += [Holding(value, known.timestamp(), known.timestamp()) for value in undated]
    return stretches[True], [holding for holding in stretches[False] if not is_bot(holding.value)]


def _owners(issue: Issue, assignees: list[Holding]) -> list[str]:
    """Who fixed it. A machine's assignee counts only once confirmed, or if they closed it themselves."""
    if not closed_by_then(issue) or ending_of(issue) not in ("fixed", "completed"):
        return []
    closed = closed_time(issue)
    held = [
        holding.value
        for holding in assignees
        if holding.added <= closed < holding.removed
        and (holding.confirmed <= closed or holding.value == issue.closed_by)
    ]
    return [person for person in dict.fromkeys([*issue.fixers, *held]) if not is_bot(person)]


def _people_facts(issue: Issue, events: list[Event], assignees: list[Holding]) -> Iterator[Fact]:
    if issue.reporter and not is_bot(issue.reporter):
        yield Fact(Topic.REPORTED, issue.reporter, issue.created_at.timestamp())
    touches = [(event.at.timestamp(), event.actor) for event in events if not event.ours]
    first_touch: dict[str, float] = {}
    for at, person in [*touches, (closed_time(issue), issue.closed_by)]:
        if person and person != issue.reporter and not is_bot(person):
            first_touch[person] = min(at, first_touch.get(person, NEVER))
    yield from (Fact(Topic.TOUCHED, person, at) for person, at in first_touch.items())
    for holding in assignees:
        yield Fact(Topic.ASSIGNED, holding.value, holding.confirmed, holding.removed)
        if holding.by_machine and holding.removed_by_person:
            yield Fact(Topic.WRONG_PERSON, holding.value, holding.removed)


def _label_facts(labels: list[Holding]) -> Iterator[Fact]:
    for label in labels:
        yield Fact(Topic.LABELED, label.value, label.confirmed, label.removed)
        if label.confirmed > label.added and not label.by_machine:
            yield Fact(Topic.FILED_WITH, label.value, label.added, label.removed)
        if label.removed_by_person and (label.by_machine or label.confirmed > label.added):
            yield Fact(Topic.WRONG_LABEL, label.value, label.removed)


def _grade_facts(issue: Issue, events: list[Event], labels: list[Holding]) -> Iterator[Fact]:
    """Severity and priority: from the field's changes, else from its final value, and from labels."""
    known = undated_known_at(issue)
    for topic in (Topic.SEVERITY, Topic.PRIORITY):
        values = [(event.at.timestamp(), event.value) for event in events if event.field == topic]
        if known and all(at > known.timestamp() for at, _ in values):
            earliest = next((event.previous for event in events if event.field == topic), getattr(issue, topic))
            values.insert(0, (known.timestamp(), earliest))
        for (since, word), (until, _) in zip(values, [*values[1:], (NEVER, None)], strict=False):
            if grade := vocabulary.grade(topic, word):
                yield Fact(topic, grade, since, until)
        for label in labels:
            if grade := vocabulary.label_grade(topic, label.value):
                yield Fact(topic, grade, label.confirmed, label.removed)


def _outcome_facts(issue: Issue, events: list[Event], labels: list[Holding], fixed: bool) -> Iterator[Fact]:
    filed, closed = issue.created_at.timestamp(), closed_time(issue)
    days = (closed - filed) / DAY
    timed_fix = fixed and issue.closed_at is not None
    if days > 10:  # An issue that is still open has already taken that long, unless it ends unfixed.
        yield Fact(Topic.FIX_TIME, "over_10", filed + 10 * DAY, NEVER if timed_fix else closed)
    elif timed_fix:
        yield Fact(Topic.FIX_TIME, "under_5" if days < 5 else "5_to_10", closed)
    if closed == NEVER:
        return
    before = [event for event in events if event.at.timestamp() <= closed]
    held = [label.value for label in labels if label.confirmed <= closed < label.removed]
    yield Fact(Topic.KIND, "work" if fixed else _kind(issue, before, held, days), closed)
    if issue.reopened is not None:
        reopenings = [event.at.timestamp() for event in events if event.type == "reopened"]
        yield from _yes_from(Topic.REOPENED, min(reopenings, default=closed if issue.reopened else NEVER), closed)
    if before:
        changes = [event.at.timestamp() for event in events if event.type == "changed" and event.field != "title"]
        changes += [h.removed for h in labels if h.removed_by_person and not vocabulary.is_workflow_label(h.value)]
        yield from _yes_from(Topic.REASSIGNED, min(changes, default=NEVER), closed)


def _yes_from(topic: Topic, happened: float, closed: float) -> list[Fact]:
    return [Fact(topic, "no", closed, happened), Fact(topic, "yes", max(closed, happened))]


def _kind(issue: Issue, events: list[Event], labels: list[str], days_open: float) -> str:
    verdicts = [issue.resolution or "", issue.type or "", *labels]
    if any(map(vocabulary.QUESTION.search, verdicts)):
        return "question"
    # On GitHub, spam is mostly closed at once and without a word, whatever reason the button gives.
    dismissed = (
        days_open < 1
        and issue.resolution in ("completed", "not_planned")
        and ending_of(issue) in ("completed", "declined")
        and issue.closed_by not in (None, issue.reporter)
        and not labels
        and bool(events)
        and not any(e.type == "commented" and e.actor != issue.reporter and not is_bot(e.actor) for e in events)
    )
    return "junk" if dismissed or any(map(vocabulary.JUNK.search, verdicts)) else "work"
