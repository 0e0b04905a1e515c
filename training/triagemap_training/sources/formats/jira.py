"""Jira issues, from REST JSON (Server and Cloud) and from the XML view of a search."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit
from xml.etree.ElementTree import Element

from triagemap.history.records import Issue
from triagemap_training.sources.formats import rich_text
from triagemap_training.sources.formats.conventions import (
    CLOSED_STATES,
    Change,
    build_issue,
    pair_components,
    person,
    word,
)
from triagemap_training.sources.formats.dates import parse_date

_OPAQUE_ACCOUNT = re.compile(r"JIRAUSER\d+|(\w+:)?[0-9a-f-]{24,}")


def from_json(record: dict[str, Any]) -> Issue:
    fields = record["fields"]
    site = (record.get("self") or "").partition("/rest/")[0]
    body = fields.get("description")
    status = fields.get("status") or {}
    comments = (fields.get("comment") or {}).get("comments") or ()
    links = [link for link in fields.get("issuelinks") or () if _is_duplicate(_name(link["type"]))]
    issue = build_issue(
        key=record["key"],
        source=urlsplit(site).hostname or "jira",
        # Through the OAuth gateway, `self` does not name a site that a browser can open.
        url=None if "//api.atlassian.com/" in site else f"{site}/browse/{record['key']}",
        title=fields["summary"],
        body=rich_text.from_document(body) if isinstance(body, dict) else body,
        created_at=parse_date(fields["created"]),
        updated_at=parse_date(fields.get("updated")),
        closed_at=parse_date(fields.get("resolutiondate")),
        status=_status(status.get("name"), (status.get("statusCategory") or {}).get("key")),
        resolution=_name(fields.get("resolution")),
        type=_name(fields.get("issuetype")),
        priority=_name(fields.get("priority")),
        severity=_severity(record),
        reporter=_user(fields.get("reporter") or fields.get("creator")),
        assignees=[_user(fields.get("assignee"))],
        labels=fields.get("labels") or (),
        components=map(_name, fields.get("components") or ()),
        comments=[(parse_date(comment["created"]), _user(comment.get("author"))) for comment in comments],
        changes=list(_changes(record)) if record.get("changelog") else None,
        # People link duplicates in either direction.
        duplicates=[link[end]["key"] for end in ("outwardIssue", "inwardIssue") for link in links if end in link]
        if fields.get("resolution")
        else (),
    )
    return issue.replace(reopened=issue.reopened or None) if changelog_is_partial(record) else issue


def changelog_is_partial(record: dict[str, Any]) -> bool:
    changelog = record.get("changelog") or {}
    return bool(changelog.get("total", 0) > len(changelog.get("histories") or ()))


def from_xml(item: Element) -> Issue:
    link = (item.findtext("link") or "").strip()
    links = [kind for kind in item.iterfind("issuelinks/issuelinktype") if _is_duplicate(kind.findtext("name"))]
    category = item.find("statusCategory")
    people = {_account(user): _xml_user(user) for user in (item.find("assignee"), item.find("reporter"))}
    severities = (
        field.findtext("customfieldvalues/customfieldvalue")
        for field in item.iterfind("customfields/customfield")
        if (field.findtext("customfieldname") or "").lower() == "severity"
    )
    return build_issue(
        key=(item.findtext("key") or "").strip(),
        source=urlsplit(link).hostname or "jira",
        url=link,
        title=item.findtext("summary"),
        body=rich_text.from_html(item.findtext("description") or ""),
        created_at=parse_date(item.findtext("created")),
        updated_at=parse_date(item.findtext("updated")),
        closed_at=parse_date(item.findtext("resolved")),
        status=_status(item.findtext("status"), None if category is None else category.get("key")),
        resolution=None if item.find("resolution[@id='-1']") is not None else item.findtext("resolution"),
        type=item.findtext("type"),
        priority=item.findtext("priority"),
        severity=next(severities, None),
        reporter=_xml_user(item.find("reporter")),
        assignees=[_xml_user(item.find("assignee"))],
        labels=[label.text for label in item.iterfind("labels/label")],
        components=[component.text for component in item.iterfind("component")],
        comments=[
            (parse_date(comment.get("created")), people.get(comment.get("author")) or person(comment.get("author")))
            for comment in item.iterfind("comments/comment")
        ],
        duplicates=[
            key.text
            for end in ("outwardlinks", "inwardlinks")
            for kind in links
            for key in kind.iterfind(f"{end}/issuelink/issuekey")
        ],
    )


def _changes(record: dict[str, Any]) -> Iterator[Change]:
    entries = record["changelog"].get("histories") or ()
    users = [record["fields"].get("assignee"), record["fields"].get("reporter"), *(e.get("author") for e in entries)]
    people = {user[key]: _user(user) for user in users if user for key in ("key", "accountId") if user.get(key)}
    for entry in entries:
        at, actor, changes = parse_date(entry["created"]), _user(entry.get("author")), []
        for item in entry.get("items") or ():
            field = item["field"].lower()
            previous, value = (
                people.get(item.get(end)) or _readable(item.get(end), item.get(f"{end}String"))
                if field == "assignee"
                else item.get(f"{end}String")
                for end in ("from", "to")
            )
            if field != "version":  # In Jira a list of affected versions, which grows without being a correction.
                changes.append(Change(at, actor, field, previous, value))
        yield from pair_components(changes)


def _severity(record: dict[str, Any]) -> str | None:
    """A custom field, which only `expand=names` identifies."""
    names = record.get("names") or {}
    return _name(record["fields"].get(next((key for key in names if names[key].lower() == "severity"), "severity")))


def _status(name: str | None, category: str | None) -> str | None:
    return "closed" if category == "done" and word(name) not in CLOSED_STATES else name


def _is_duplicate(link_type: str | None) -> bool:
    return (link_type or "").lower().startswith("dupli")


def _name(value: Any) -> str | None:
    name: str | None = (value.get("name") or value.get("value")) if isinstance(value, dict) else value
    return name


def _user(user: dict[str, Any] | None) -> str | None:
    return _readable(user.get("name") or user.get("accountId"), user.get("displayName")) if user else None


def _xml_user(user: Element | None) -> str | None:
    return None if user is None else _readable(_account(user), user.text)


def _account(user: Element | None) -> str | None:
    return None if user is None else user.get("username") or user.get("accountid")


def _readable(account: str | None, display_name: str | None) -> str | None:
    """Cloud has no user names. Its display names are what its CSV holds too, and what one can write in a mapping."""
    return person(None if display_name and _OPAQUE_ACCOUNT.fullmatch(account or "") else account, display_name)
