"""Short ways to write made-up issues, with times in days."""

from datetime import UTC, datetime, timedelta

from triagemap import Event, Issue

START = datetime(2026, 1, 1, tzinfo=UTC)


def day(number):
    return START + timedelta(days=number)


def event(at, type, value=None, actor="maintainer", **fields):
    return Event(at=day(at), type=type, value=value, actor=actor, **fields)


def issue(key=1, title="Export hangs on large files", filed=0, closed=None, **fields):
    fields = {"reporter": "reporter", "closed_at": None if closed is None else day(closed)} | fields
    return Issue(key=str(key), title=title, created_at=day(filed), **fields)
