"""Turn a delivery's body into jobs. Only ids and names are taken from it: no text, and no address."""

import json
from hashlib import sha256
from typing import Annotated
from urllib.parse import parse_qs

from pydantic import BaseModel, Field, ValidationError

from triagemap_bot.server.queueing.jobs import Job, Kind
from triagemap_bot.triage.events import EventError, trigger_of

_Id = Annotated[int, Field(gt=0, lt=2**63)]
_INSTALLATION_EVENTS = ("installation", "installation_repositories")


class _Repository(BaseModel):
    id: _Id
    full_name: str = Field(pattern=r"^[A-Za-z0-9_.-]+/[A-Za-z0-9_.-]+$", max_length=200)


class _Installation(BaseModel):
    id: _Id


class _Delivery(BaseModel):
    repository: _Repository | None = None
    installation: _Installation | None = None
    repositories: list[_Repository] | None = None
    repositories_added: list[_Repository] | None = None
    repositories_removed: list[_Repository] | None = None

    def job(self, kind: Kind, repository: _Repository | None, **fields: object) -> Job:
        home = {"repository": repository.id, "name": repository.full_name} if repository else {}
        installation = self.installation and self.installation.id
        return Job.model_validate({"kind": kind, "installation": installation, **home, **fields})


def jobs_of(event: str, body: bytes, *, is_app: bool) -> list[tuple[Job, str | None]]:
    """Each job with the key that makes a repeat of it do nothing, if it needs one."""
    payload = _payload(body)
    trigger = trigger_of(event, payload)
    assert isinstance(payload, dict)
    action = payload.get("action")
    leaving = event == "issues" and action in ("deleted", "transferred")
    if not (trigger or leaving or event in ("ping", "repository", *_INSTALLATION_EVENTS)):
        return []
    try:
        delivery = _Delivery.model_validate(payload)
    except ValidationError as error:
        if event == "ping":  # GitHub promises none of its keys.
            return []
        raise EventError(f"The event has no valid `{'.'.join(map(str, error.errors()[0]['loc']))}`.") from error
    repository = delivery.repository
    if event in _INSTALLATION_EVENTS:
        return [(job, None) for job in _installation_jobs(delivery, action, is_app)]
    if event == "ping":
        return [(delivery.job("enrol", repository), None)] if repository and not is_app else []
    if repository is None:
        raise EventError("The event has no valid `repository`.")
    # The signature covers the body and not the delivery's GUID, so only the body can tell a replay.
    key = sha256(body).hexdigest()[:32]
    if trigger:
        return [(delivery.job("answer", repository, trigger=trigger), key)]
    if leaving:  # Its text leaves the server's files with the next training.
        return [(delivery.job("train", repository), key)]
    return [(delivery.job("forget", repository), key)] if action == "deleted" else []


def _installation_jobs(delivery: _Delivery, action: object, is_app: bool) -> list[Job]:
    if delivery.installation is None:
        raise EventError("The event has no valid `installation`.")
    if is_app:
        return [delivery.job("reconcile", None)]
    # A plain token cannot ask GitHub about an installation, so the event is taken at its word.
    if action == "deleted":
        return [delivery.job("forget", each) for each in (None, *(delivery.repositories or ()))]
    added = delivery.repositories if action == "created" else delivery.repositories_added
    jobs = [delivery.job("enrol", each) for each in added or ()]
    return jobs + [delivery.job("forget", each) for each in delivery.repositories_removed or ()]


def _payload(body: bytes) -> object:
    try:
        return json.loads(parse_qs(body.decode())["payload"][0] if body.startswith(b"payload=") else body)
    except (ValueError, KeyError, RecursionError):
        raise EventError("The body is not JSON, nor a form with JSON in its field `payload`.") from None
