"""The fake's state as REST and webhook JSON, with every key that GitHub's specs require."""

import zlib
from urllib.parse import quote

from tests.fake_github.state import MAINTAINER

REACTIONS = {"+1": "THUMBS_UP", "-1": "THUMBS_DOWN"} | {
    name: name.upper() for name in ("laugh", "confused", "heart", "hooray", "rocket", "eyes")
}
LONG_AGO = "2010-01-01T00:00:00Z"
_USER_LINKS = "avatar events followers following gists html organizations received_events repos starred subscriptions"
_REPOSITORY_LINKS = """archive assignees blobs branches collaborators comments commits compare contents contributors
deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels
languages merges milestones notifications pulls releases stargazers statuses subscribers subscription tags teams trees
clone git ssh svn"""
_REPOSITORY_COUNTS = """forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count
network_count subscribers_count"""
_DATES = ("created_at", "updated_at")
_REPOSITORY_FLAGS = "fork archived disabled has_downloads has_projects has_wiki has_pages has_discussions"


def _links(url, names):
    return {"url": url} | {f"{name}_url": f"{url}/{name}" for name in names.split()}


def _ids(prefix, number):
    return {"id": number, "node_id": f"{prefix}_{number}"}


class Shapes:
    def __init__(self, fake):
        self.fake = fake

    def user(self, login):
        login = login or "ghost"
        fields = {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}
        fields |= {"gravatar_id": "", "site_admin": False} | _ids("U", zlib.crc32(login.encode()))
        return fields | _links(f"{self.fake.api_url}/users/{quote(login)}", _USER_LINKS)

    def repository_url(self, repository):
        return f"{self.fake.api_url}/repos/{repository.name}"

    def repository(self, repository):
        owner, name = repository.name.split("/")
        return {
            **_ids("R", repository.id),
            **_links(self.repository_url(repository), _REPOSITORY_LINKS),
            **dict.fromkeys(_REPOSITORY_COUNTS.split(), 0),
            **dict.fromkeys(_REPOSITORY_FLAGS.split(), False),
            **dict.fromkeys(("description", "homepage", "language", "mirror_url", "license")),
            **dict.fromkeys(("created_at", "updated_at", "pushed_at"), LONG_AGO),
            "name": name,
            "full_name": repository.name,
            "owner": self.user(owner),
            "private": repository.private,
            "html_url": f"{self.fake.url}/{repository.name}",
            "default_branch": "main",
            "has_issues": True,
        }

    def label(self, repository, name):
        label = repository.labels[name.casefold()]
        return _ids("LA", label.id) | {
            "url": f"{self.repository_url(repository)}/labels/{quote(label.name, safe='')}",
            "name": label.name,
            "description": None,
            "color": label.color,
            "default": False,
            "archived_at": LONG_AGO if label.archived else None,
            "archived_by": self.user(MAINTAINER) if label.archived else None,
        }

    def _reactions(self, url, reactions):
        counts = {sign: sum(given == sign for given, _ in reactions) for sign in REACTIONS}
        return {"url": f"{url}/reactions", "total_count": len(reactions)} | counts

    def issue(self, issue):
        home = self.repository_url(issue.repository)
        assignees = [self.user(login) for login in issue.assignees]
        return {
            **_ids("I", issue.id),
            **_links(f"{home}/issues/{issue.number}", "comments events labels"),
            **{name: getattr(issue, name) for name in ("number", "title", "state", "state_reason", "locked")},
            **{name: getattr(issue, name) for name in ("created_at", "updated_at", "closed_at")},
            "repository_url": home,
            "html_url": f"{self.fake.url}/{issue.repository.name}/issues/{issue.number}",
            "body": issue.body or None,
            "user": self.user(issue.author),
            "labels": [self.label(issue.repository, name) for name in issue.labels],
            "assignee": assignees[0] if assignees else None,
            "assignees": assignees,
            "milestone": None,
            "comments": len(issue.comments),
            "author_association": "NONE",
            "active_lock_reason": None,
            "reactions": self._reactions(f"{home}/issues/{issue.number}", []),
        }

    def comment(self, issue, comment):
        home = self.repository_url(issue.repository)
        return _ids("IC", comment.id) | {
            "url": f"{home}/issues/comments/{comment.id}",
            "issue_url": f"{home}/issues/{issue.number}",
            "html_url": f"{self.fake.url}/{issue.repository.name}/issues/{issue.number}#issuecomment-{comment.id}",
            "user": self.user(comment.actor),
            "body": comment.body,
            "created_at": comment.at,
            "updated_at": comment.at,
            "author_association": "NONE",
            "performed_via_github_app": None,
            "reactions": self._reactions(f"{home}/issues/comments/{comment.id}", comment.reactions),
        }

    def app(self):
        return _ids("A", 1) | {
            **dict.fromkeys(("name", "slug", "description"), "triagemap"),
            **dict.fromkeys(("external_url", "html_url"), self.fake.url),
            **dict.fromkeys(_DATES, LONG_AGO),
            "owner": self.user("example"),
            "permissions": {"issues": "write", "contents": "read", "pull_requests": "read", "metadata": "read"},
            "events": ["issues", "issue_comment"],
        }

    def installation(self, installation_id):
        return {
            **_links(f"{self.fake.api_url}/app/installations/{installation_id}", "access_tokens html repositories"),
            **{name: self.app()[name] for name in ("permissions", "events", "created_at", "updated_at")},
            **dict.fromkeys(("single_file_name", "suspended_by", "suspended_at")),
            "id": installation_id,
            "app_id": 1,
            "app_slug": "triagemap",
            "target_id": 1,
            "target_type": "Organization",
            "repository_selection": "selected",
            # The spec asks for the keys of a user and of an enterprise at once.
            "account": self.user("example") | {"name": "example", "slug": "example"} | dict.fromkeys(_DATES),
        }

    def webhook(self, action, issue, *, by=None, label=None, assignee=None, comment=None, changes=None):
        """An `issues` payload for the issue as it stands, or with `comment` an `issue_comment` one."""
        sender = by or (comment.actor if comment else issue.author if action in ("opened", "edited") else MAINTAINER)
        payload = {"action": action, "issue": self.issue(issue), "repository": self.repository(issue.repository)}
        payload["sender"] = self.user(sender)
        if label:
            payload["label"] = self.label(issue.repository, label)
        if assignee:
            payload["assignee"] = self.user(assignee)
        if comment:
            payload["comment"] = self.comment(issue, comment)
        if changes or action == "edited":
            payload["changes"] = changes or {}
        if installation_id := self.fake.installation_of(issue.repository):
            payload["installation"] = _ids("II", installation_id)
        return payload

    def installation_webhook(self, action, installation_id, repositories=None):
        """`installation_repositories` for the actions `added` and `removed`, and `installation` for the others."""
        listed = [
            {key: self.repository(repository)[key] for key in ("id", "node_id", "name", "full_name", "private")}
            for repository in repositories or self.fake.installations.get(installation_id, ())
        ]
        payload = {"action": action, "installation": self.installation(installation_id)}
        payload["sender"] = self.user(MAINTAINER)
        if action not in ("added", "removed"):
            return payload | {"repositories": listed}
        lists = {"repositories_added": [], "repositories_removed": [], f"repositories_{action}": listed}
        return payload | lists | {"repository_selection": "selected", "requester": None}
