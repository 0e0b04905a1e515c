"""Everything that the bot can do to an issue. It cannot close one, or remove a label or a person."""

from collections.abc import Sequence
from contextlib import suppress

from triagemap_bot.github.client import GitHubClient
from triagemap_bot.github.errors import NotFoundError, UnclearWriteError
from triagemap_bot.github.payloads import Actor, Payload, parse
from triagemap_bot.github.transport import Reply

_PERMISSION = "issues: write"


class _Assigned(Payload):
    assignees: list[Actor] | None = None


class IssueWrites:
    def __init__(self, client: GitHubClient, repository: str, number: str) -> None:
        self._client = client
        self._issue = f"/repos/{repository}/issues/{number}"
        self._comments = f"/repos/{repository}/issues/comments"

    def add_comment(self, body: str) -> None:
        """The only write that is not safe to repeat, so an UnclearWriteError is left to the caller."""
        self._client.rest("POST", f"{self._issue}/comments", {"body": body}, permission=_PERMISSION)

    def edit_comment(self, comment_id: int, body: str) -> None:
        self._repeating("PATCH", f"{self._comments}/{comment_id}", {"body": body})

    def delete_comment(self, comment_id: int) -> None:
        with suppress(NotFoundError):
            self._repeating("DELETE", f"{self._comments}/{comment_id}")

    def add_labels(self, names: Sequence[str]) -> None:
        self._repeating("POST", f"{self._issue}/labels", {"labels": list(names)})

    def assign(self, login: str) -> bool:
        """False where GitHub dropped the person, which it does without an error."""
        reply = self._repeating("POST", f"{self._issue}/assignees", {"assignees": [login]})
        assigned = parse(_Assigned, reply.body).assignees or ()
        return any((person.login or "").casefold() == login.casefold() for person in assigned)

    def _repeating(self, verb: str, path: str, body: object = None) -> Reply:
        try:
            return self._client.rest(verb, path, body, permission=_PERMISSION)
        except UnclearWriteError:
            return self._client.rest(verb, path, body, permission=_PERMISSION)
