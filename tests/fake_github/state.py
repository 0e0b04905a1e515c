"""Repositories, issues and comments, and what people and bots can do to them."""

from dataclasses import dataclass, field
from itertools import count

ACTIONS_BOT = "github-actions[bot]"
APP_BOT = "triagemap[bot]"
MAINTAINER = "maintainer"
next_id = count(3_000_000_000).__next__  # Past 32 bits, as GitHub's are.


class RefusedError(Exception):
    def __init__(self, status, message, headers=None):
        super().__init__(message)
        self.status, self.message, self.headers = status, message, headers or {}


@dataclass
class Token:
    login: str = ACTIONS_BOT
    permissions: dict | None = None
    """Such as {"issues": "read"}. None allows everything."""
    repositories: list | None = None
    """The repositories that it is for. It can also read public ones. None means all."""
    expires: float = float("inf")
    account: object = None
    """Tokens of one account share their rate limits."""

    def may(self, scope, level="read"):
        return self.permissions is None or self.permissions.get(scope) in (level, "write")

    def covers(self, repository):
        return self.repositories is None or repository in self.repositories

    def sees(self, repository):
        return not repository.private or self.covers(repository)


@dataclass(eq=False)
class Item:
    """An entry of a timeline. `kind` is its GraphQL type, and `details` holds that type's own fields."""

    kind: str
    at: str
    actor: str | None
    details: dict = field(default_factory=dict)
    body: str = ""
    reactions: list = field(default_factory=list)
    id: int = field(default_factory=next_id)


@dataclass(eq=False)
class FakeIssue:
    repository: "FakeRepository" = field(repr=False)
    number: int
    title: str
    body: str
    author: str | None
    created_at: str
    updated_at: str
    closed_at: str | None = None
    state: str = "open"
    state_reason: str | None = None
    type: str | None = None
    locked: bool = False
    duplicate_of: "FakeIssue | None" = None
    labels: list = field(default_factory=list)
    assignees: list = field(default_factory=list)
    pull_requests: list = field(default_factory=list)
    """(author, merged) of each linked pull request."""
    timeline: list = field(default_factory=list)
    id: int = field(default_factory=next_id)

    @property
    def comments(self):
        return [item for item in self.timeline if item.kind == "IssueComment"]

    def record(self, kind, by, **details):
        item = Item(kind, self.touch(), by, details)
        self.timeline.append(item)
        return item

    def touch(self):
        self.updated_at = self.repository.now()
        return self.updated_at

    def comment(self, body, by=MAINTAINER):
        item = self.record("IssueComment", by)
        item.body = body
        self.repository.comments[item.id] = (self, item)
        return item

    def delete_comment(self, comment, by=MAINTAINER):
        self.timeline.remove(comment)
        del self.repository.comments[comment.id]
        self.record("CommentDeletedEvent", by, deletedCommentAuthor=comment.actor)

    def react(self, comment, content="+1", by=MAINTAINER):
        if (content, by) not in comment.reactions:
            comment.reactions.append((content, by))

    def edit(self, title=None, body=None, by=None):
        if title not in (None, self.title):
            self.record("RenamedTitleEvent", by or self.author, previousTitle=self.title, currentTitle=title)
            self.title = title
        self.body = self.body if body is None else body
        self.touch()

    def label(self, name, by=MAINTAINER):
        name = self.repository.add_label(name).name
        if name not in self.labels:
            self.labels.append(name)
            self.record("LabeledEvent", by, label=name)

    def unlabel(self, name, by=MAINTAINER):
        self.labels.remove(name)
        self.record("UnlabeledEvent", by, label=name)

    def assign(self, login, by=MAINTAINER):
        if login not in self.assignees:
            self.assignees.append(login)
            self.record("AssignedEvent", by, assignee=login)

    def unassign(self, login, by=MAINTAINER):
        self.assignees.remove(login)
        self.record("UnassignedEvent", by, assignee=login)

    def close(self, reason="completed", by=MAINTAINER, *, fixed_by=None, commit_by=None, duplicate_of=None):
        closer = ("PullRequest", fixed_by) if fixed_by else ("Commit", commit_by) if commit_by else None
        self.pull_requests += [(fixed_by, True)] if fixed_by else []
        self.state, self.state_reason = "closed", "duplicate" if duplicate_of else reason
        self.duplicate_of = duplicate_of
        self.closed_at = self.record("ClosedEvent", by, closer=closer).at

    def reopen(self, by=MAINTAINER):
        self.state, self.state_reason, self.closed_at, self.duplicate_of = "open", "reopened", None, None
        self.record("ReopenedEvent", by)

    def delete(self):
        self.repository.gone[self.number] = None
        del self.repository.issues[self.number]

    def transfer(self, target):
        moved = target.open_issue(self.title, self.body, by=self.author)
        moved.created_at, moved.assignees = self.created_at, list(self.assignees)
        moved.labels = [name for name in self.labels if name.casefold() in target.labels]
        for comment in self.comments:
            moved.comment(comment.body, comment.actor)
        self.delete()
        self.repository.gone[self.number] = moved
        return moved


@dataclass
class Label:
    name: str
    archived: bool = False
    color: str = "ededed"
    id: int = field(default_factory=next_id)


class FakeRepository:
    def __init__(self, name, repository_id, private, now):
        self.name, self.id, self.private, self.now = name, repository_id, private, now
        self.former_names = []
        self.issues = {}
        self.gone = {}
        """By number: the issue that it was transferred to, or None if deleted."""
        self.comments = {}
        self.labels = {}
        """By name in lower case."""
        self.roles = {MAINTAINER: "admin"}
        """By login: read, triage, write, maintain or admin. Anyone with a role can be assigned."""
        self.silently_unassignable = set()
        """People who look assignable, and are dropped all the same."""
        self.files = {}
        self.artifacts = []

    def open_issue(self, title, body="", by="reporter", labels=(), assignees=()):
        number = max([0, *self.issues, *self.gone]) + 1
        issue = self.issues[number] = FakeIssue(self, number, title, body or "", by, self.now(), self.now())
        for name in labels:
            issue.label(name, by)
        for login in assignees:
            issue.assign(login, by)
        return issue

    def add_label(self, name):
        if name.casefold() not in self.labels:
            self.labels[name.casefold()] = Label(name)
        return self.labels[name.casefold()]

    def archive_label(self, name):
        self.add_label(name).archived = True

    def delete_label(self, name):
        label = self.labels.pop(name.casefold())
        for issue in self.issues.values():
            issue.labels = [other for other in issue.labels if other != label.name]

    def role(self, login):
        return next((role for name, role in self.roles.items() if name.casefold() == login.casefold()), None)

    def rename(self, name):
        self.former_names.append(self.name)
        self.name = name

    def add_artifact(self, name, archive, *, branch="main", from_fork=False, expired=False):
        """`archive` is the bytes of a zip file."""
        run = {"id": next_id(), "repository_id": self.id, "head_repository_id": self.id + from_fork}
        run |= {"head_branch": branch, "head_sha": "0" * 40}
        artifact = {"id": next_id(), "name": name, "expired": expired, "created_at": self.now(), "workflow_run": run}
        self.artifacts.insert(0, (artifact, archive))
        return artifact
