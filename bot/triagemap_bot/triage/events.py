"""Read a webhook's payload, and say whether it calls for a look at an issue."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from triagemap.errors import TriagemapError

Reason = Literal["opened", "edited", "labeled", "asked", "missed", "swept"]
_REASONS: dict[tuple[str, str], Reason] = {
    ("issues", "opened"): "opened",
    ("issues", "edited"): "edited",
    ("issues", "labeled"): "labeled",
    ("issues", "reopened"): "labeled",
    ("issue_comment", "created"): "asked",
}
_COMMAND = re.compile(r"^/triage[ \t]*\r?$", re.IGNORECASE | re.MULTILINE)


class EventError(TriagemapError):
    """The event cannot be read."""


@dataclass(frozen=True)
class Trigger:
    """Why to look at an issue. It holds no issue text: that is read afresh."""

    number: int
    reason: Reason = "opened"
    at: datetime | None = None
    """When the edit or the request was made."""
    asker: str = ""
    request: int = 0
    """The id of the `/triage` comment."""


class _Part(BaseModel):
    model_config = ConfigDict(defer_build=True)


class _User(_Part):
    login: str = ""
    type: str = "User"


class _Issue(_Part):
    number: int = Field(gt=0, lt=2**31)
    user: _User | None = None
    updated_at: datetime | None = None
    pull_request: object = None


class _Comment(_Part):
    id: int = 0
    body: str | None = None
    user: _User | None = None
    created_at: datetime | None = None


class _Event(_Part):
    issue: _Issue
    comment: _Comment | None = None


def trigger_of(event_name: str, payload: object) -> Trigger | None:
    """None for an event that needs no answer."""
    if not isinstance(payload, dict):
        raise EventError("The event is not a JSON object.")
    reason = _REASONS.get((event_name, str(payload.get("action"))))
    if reason is None:
        return None
    try:
        event = _Event.model_validate(payload)
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"]))
        raise EventError(f"The {event_name} event has no valid `{field}`.") from error
    issue, comment = event.issue, event.comment
    if issue.pull_request is not None:
        return None
    if reason != "asked":
        return None if issue.user and issue.user.type == "Bot" else Trigger(issue.number, reason, issue.updated_at)
    if comment and comment.user and comment.user.type != "Bot" and _asks_again(comment.body or ""):
        return Trigger(issue.number, reason, comment.created_at, comment.user.login, comment.id)
    return None


def _asks_again(body: str) -> bool:
    outside_fences = body.split("```")[::2]
    return any(map(_COMMAND.search, outside_fences))
