"""Find the issues that were moved from an old tracker to GitHub, and join each with its original."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from triagemap.history.records import Issue
from triagemap_training.sources.mapping import unique

_CITATION = re.compile(r"\b([A-Z][A-Z0-9_]{1,20}-\d+)\b|(?:show_bug\.cgi\?id=|\b(?i:bug|bz|bugzilla)[ #:-]{0,3})(\d+)")
_MOVED = re.compile(
    r"^\W{0,9}(?:(?:this )?(?:issue|bug|ticket|report) (?:was |has been )?)?(?:automatically )?"
    r"(?:(?:migrated|imported) from|bugzilla link|jira link)(.{0,200})",
    re.IGNORECASE | re.MULTILINE,
)
_TAG = re.compile(rf"^\W*(?:{_CITATION.pattern})\W*|[\[(](?:{_CITATION.pattern})[\])]")


class Outline(NamedTuple):
    """What combining needs to know of an issue, so that the issue itself can wait on disk."""

    source: str | None
    key: str
    created_at: datetime
    last_seen: datetime
    title: str
    cites: tuple[str, ...]
    moved_from: tuple[str, ...]

    @property
    def filing_order(self) -> tuple[datetime, int, str, str]:
        return self.created_at, len(self.key), self.key, self.source or ""


def on_github(source: str | None) -> bool:
    return source is not None and "/" in source


def outline(issue: Issue) -> Outline:
    moments = (issue.created_at, issue.updated_at, issue.closed_at, *(event.at for event in issue.events))
    title = " ".join(_TAG.sub("", issue.title).casefold().split())
    # Migration tools name the original in the title, or at either end of the body.
    text = "\n".join((issue.title, issue.body[:500], issue.body[-500:])) if _may_be_migrated(issue.source) else ""
    moved_from = _keys(" ".join(_MOVED.findall(text)))[:1]
    return Outline(
        issue.source, issue.key, issue.created_at, max(filter(None, moments)), title, _keys(text), moved_from
    )


def _may_be_migrated(source: str | None) -> bool:
    return source is None or on_github(source)


def _keys(text: str) -> tuple[str, ...]:
    return unique(jira or bugzilla for jira, bugzilla in _CITATION.findall(text))


def find_migrations(outlines: dict[int, Outline]) -> Iterator[tuple[int, int]]:
    """Pairs of (issue on GitHub, its original). A mere mention of an old issue is no migration, nor a shared title."""
    if len({_may_be_migrated(seen.source) for seen in outlines.values()}) < 2:
        return
    by_key: dict[str, list[int]] = defaultdict(list)
    by_filing: dict[tuple[str, int], list[int]] = defaultdict(list)
    for index, seen in outlines.items():
        if not _may_be_migrated(seen.source):
            by_key[seen.key].append(index)
            by_filing[_filing(seen)].append(index)
    taken = set()
    for index, seen in outlines.items():
        if _may_be_migrated(seen.source):
            originals = (
                {old for key in seen.moved_from for old in by_key.get(key, ())}
                or {old for key in seen.cites for old in by_key.get(key, ()) if outlines[old].title == seen.title}
                or set(by_filing.get(_filing(seen), ()))
            )
            if len(originals) == 1 and (original := originals.pop()) not in taken:
                taken.add(original)
                yield index, original


def _filing(seen: Outline) -> tuple[str, int]:
    return seen.title, int(seen.created_at.timestamp() // 60)


def join(live: Issue, original: Issue, original_last_seen: datetime) -> Issue:
    """The issue under its name on GitHub, with the past that the migration's account and date would hide."""
    later = tuple(event for event in live.events if event.at > original_last_seen)
    settled_before = original.state == live.state == "closed" and not any(event.type == "reopened" for event in later)
    if settled_before:
        later = tuple(event for event in later if event.type != "closed")
    outcome = original if settled_before else live
    return live.replace(
        created_at=min(live.created_at, original.created_at),
        body=original.body or live.body,
        reporter=original.reporter or live.reporter,
        closed_at=outcome.closed_at or live.closed_at,
        closed_by=outcome.closed_by,
        resolution=outcome.resolution or live.resolution,
        assignees=live.assignees or original.assignees,
        fixers=live.fixers or original.fixers,
        labels=unique(live.labels + original.labels),
        type=live.type or original.type,
        priority=live.priority or original.priority,
        severity=live.severity or original.severity,
        duplicate_of=live.duplicate_of or original.duplicate_of,
        reopened=original.reopened or live.reopened,
        events=original.events + later,
    )
