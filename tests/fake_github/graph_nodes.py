"""The fake's state as GraphQL objects. A value that is a function is resolved only when a query asks for it."""

import json
import re
from base64 import b64decode, b64encode
from datetime import UTC, datetime

from graphql import GraphQLError

from tests.fake_github.loading import stamp
from tests.fake_github.shapes import REACTIONS


def problem(kind, message):
    return GraphQLError(message, extensions={"type": kind})


def connection(items, convert, first=None, last=None, after=None, key=None, descending=False):
    """As on GitHub, a cursor holds a sort key where there is one, so that it outlives changes to the list."""
    keyed = [(key(item) if key else (position,), item) for position, item in enumerate(items)]
    keyed.sort(key=lambda pair: pair[0], reverse=descending)
    if after:
        bound = tuple(json.loads(b64decode(after)))
        keyed = [pair for pair in keyed if (pair[0] < bound if descending else pair[0] > bound)]
    page = keyed[-last:] if last else keyed[:first]

    def page_info(_):
        cursors = [b64encode(json.dumps(pair[0]).encode()).decode() for pair in page[:1] + page[-1:]] or [None]
        more = len(page) < len(keyed)
        return {
            "hasNextPage": more and not last,
            "hasPreviousPage": more and bool(last),
            "startCursor": cursors[0],
            "endCursor": cursors[-1],
        }

    return {"totalCount": len(items), "pageInfo": page_info, "nodes": lambda _: [convert(item) for _, item in page]}


def _named(name):
    return {"name": name}


class Graph:
    """What one token sees."""

    def __init__(self, fake, token):
        self.fake, self.token = fake, token

    def root(self):
        return {
            "viewer": {"login": self.token.login},
            "repository": self._find_repository,
            "user": self._find_user,
            "organization": lambda _, login: {"team": lambda _, slug: self._team(f"{login}/{slug}")},
            "node": lambda _, id: self._node(id),
            "nodes": lambda _, ids: [self._node(node_id) for node_id in ids],
            "search": self._search,
        }

    def actor(self, login):
        if login is None:
            return None
        if login.endswith("[bot]"):
            return {"__typename": "Bot", "login": login.removesuffix("[bot]")}
        status = {"indicatesLimitedAvailability": True} if login in self.fake.busy else None
        return {"__typename": "User", "login": login, "status": status}

    def _require(self, scope, repository):
        if repository.private and not self.token.may(scope):
            raise problem("FORBIDDEN", "Resource not accessible by integration")

    def _find_repository(self, _, owner, name):
        repository = self.fake.find_repository(f"{owner}/{name}")
        if repository is None or not self.token.sees(repository):
            raise problem("NOT_FOUND", f"Could not resolve to a Repository with the name '{owner}/{name}'.")
        return self.repository(repository)

    def _find_user(self, _, login):
        if login in self.fake.deleted_users or login.endswith("[bot]"):
            raise problem("NOT_FOUND", f"Could not resolve to a User with the login of '{login}'.")
        return self.actor(login)

    def _team(self, name):
        if not self.fake.may_list_teams(self.token):
            raise problem("FORBIDDEN", "Resource not accessible by integration")
        members = self.fake.teams.get(name)
        return None if members is None else {"members": lambda _, **page: connection(members, self.actor, **page)}

    def _node(self, node_id):
        for repository in filter(self.token.sees, self.fake.repositories):
            if found := repository.comments.get(int(node_id.removeprefix("IC_"))):
                return self.item(*found)
        return problem("NOT_FOUND", f"Could not resolve to a node with the global id of '{node_id}'.")

    def _search(self, _, query, **__):
        """Knows `repo:`, `assignee:` and `is:open`, which is enough to count a person's open assignments."""
        terms = dict(re.findall(r"(repo|assignee):(\S+)", query))
        filters = {"assignee": terms["assignee"], "states": ["OPEN"] if ":open" in query else None}
        return {"issueCount": len(self._filtered(self.fake.find_repository(terms["repo"]), filters))}

    def repository(self, repository):
        def find_issue(_, number):
            self._require("issues", repository)
            if number not in repository.issues:
                raise problem("NOT_FOUND", f"Could not resolve to an Issue with the number of {number}.")
            return self.issue(repository.issues[number])

        def issues(_, filterBy=None, orderBy=None, states=None, **page):
            order = orderBy or {"field": "CREATED_AT", "direction": "ASC"}
            date = order["field"].lower()
            return connection(
                self._filtered(repository, {"states": states} | (filterBy or {})),
                self.issue,
                key=lambda issue: (getattr(issue, date), issue.number),
                descending=order["direction"] == "DESC",
                **page,
            )

        def matching(names, convert, query=None, **page):
            return connection([name for name in names if (query or "").casefold() in name.casefold()], convert, **page)

        def blob(_, expression):
            self._require("contents", repository)
            text = repository.files.get(expression.partition(":")[2])
            fields = {"__typename": "Blob", "id": expression, "isBinary": False, "isTruncated": False}
            return None if text is None else fields | {"text": text, "byteSize": len(text.encode())}

        return {
            "id": f"R_{repository.id}",
            "databaseId": repository.id,
            "nameWithOwner": repository.name,
            "url": f"{self.fake.url}/{repository.name}",
            "isPrivate": repository.private,
            "isArchived": False,
            "defaultBranchRef": {"name": "main"},
            "issue": find_issue,
            "issues": issues,
            "label": lambda _, name: repository.labels.get(name.casefold()),
            "labels": lambda _, **page: matching([label.name for label in repository.labels.values()], _named, **page),
            "assignableUsers": lambda _, **page: matching(repository.roles, self.actor, **page),
            "object": blob,
        }

    def _filtered(self, repository, filters):
        self._require("issues", repository)
        issues = list(repository.issues.values())
        if filters.get("since"):
            since = stamp(datetime.fromisoformat(filters["since"]).astimezone(UTC))
            issues = [issue for issue in issues if issue.updated_at >= since]
        if filters.get("states"):
            issues = [issue for issue in issues if issue.state.upper() in filters["states"]]
        if "assignee" in filters:  # An explicit null asks for the unassigned.
            issues = [issue for issue in issues if filters["assignee"] in (issue.assignees or [None])]
        if filters.get("createdBy"):
            issues = [issue for issue in issues if issue.author == filters["createdBy"]]
        if filters.get("labels"):
            issues = [issue for issue in issues if set(filters["labels"]) & set(issue.labels)]
        return issues

    def issue(self, issue):
        def items(entries, itemTypes=None, **page):
            wanted = {name.title().replace("_", "") for name in itemTypes or ()}
            entries = [entry for entry in entries if not wanted or entry.kind in wanted]
            return connection(entries, lambda entry: self.item(issue, entry), **page)

        def pull_requests(_, includeClosedPrs=False, **page):
            linked = issue.pull_requests if includeClosedPrs else []
            return connection(linked, lambda link: self._change(issue, "PullRequest", *link), **page)

        return {
            "__typename": "Issue",
            "id": f"I_{issue.id}",
            "number": issue.number,
            "url": f"{self.fake.url}/{issue.repository.name}/issues/{issue.number}",
            "title": issue.title,
            "body": issue.body,
            "locked": issue.locked,
            "state": issue.state.upper(),
            "stateReason": issue.state_reason and issue.state_reason.upper(),
            "createdAt": issue.created_at,
            "updatedAt": issue.updated_at,
            "closedAt": issue.closed_at,
            "author": self.actor(issue.author),
            "repository": lambda _: self.repository(issue.repository),
            "issueType": issue.type and _named(issue.type),
            "duplicateOf": lambda _: issue.duplicate_of and self.issue(issue.duplicate_of),
            "labels": lambda _, **page: connection(issue.labels, _named, **page),
            "assignees": lambda _, **page: connection(issue.assignees, self.actor, **page),
            "comments": lambda _, **page: items(issue.comments, **page),
            "timelineItems": lambda _, **page: items(issue.timeline, **page),
            "closedByPullRequestsReferences": pull_requests,
        }

    def _change(self, issue, kind, author, merged=True):
        if issue.repository.private and not self.token.may("contents" if kind == "Commit" else "pull_requests"):
            return problem("FORBIDDEN", "Resource not accessible by integration")
        if kind == "Commit":
            return {"__typename": kind, "author": {"user": {"login": author}}}
        return {"__typename": kind, "merged": merged, "author": self.actor(author)}

    def item(self, issue, item):
        node = {"__typename": item.kind, "createdAt": item.at, "actor": self.actor(item.actor)}
        if item.kind == "IssueComment":
            return node | {
                "id": f"IC_{item.id}",
                "fullDatabaseId": str(item.id),
                "author": node["actor"],
                "body": item.body,
                "viewerDidAuthor": item.actor == self.token.login,
                "reactionGroups": lambda _: [
                    {"content": name, "reactors": {"totalCount": sum(given == sign for given, _ in item.reactions)}}
                    for sign, name in REACTIONS.items()
                ],
            }
        converters = {
            "label": _named,
            "assignee": self.actor,
            "deletedCommentAuthor": self.actor,
            "closer": lambda closer: closer and self._change(issue, *closer),
            "canonical": self.issue,
            "duplicate": self.issue,
        }
        return node | {name: converters.get(name, str)(value) for name, value in item.details.items()}
