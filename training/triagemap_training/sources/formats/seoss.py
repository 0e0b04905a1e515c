"""The SQLite databases of the SEOSS 33 data set, each holding one Jira project."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from triagemap.history.files import open_bytes
from triagemap.history.records import Issue
from triagemap_training.sources.formats.conventions import Change, build_issue, person
from triagemap_training.sources.formats.dates import parse_date
from triagemap_training.sources.formats.text import MAX_RECORD_CHARACTERS, NotAnExportError

MAGIC = b"SQLite format 3\0"
# Tables that belong to an issue, by the column that names it. The data set has no indexes.
_PARTS = {
    "issue_component": "issue_id",
    "issue_comment": "issue_id",
    "issue_changelog": "issue_id",
    "issue_link": "source_issue_id",
}


def rows(path: Path) -> Iterator[dict[str, Any]]:
    """Each row of `issue` with its rows of the other tables. Works on a copy, which can be unpacked and indexed."""
    with TemporaryDirectory() as folder:
        copy = Path(folder, "copy.sqlite3")
        with open_bytes(path) as source, copy.open("wb") as target:
            shutil.copyfileobj(source, target)
        with closing(sqlite3.connect(copy)) as database:
            database.row_factory = sqlite3.Row
            database.text_factory = lambda text: text.decode(errors="replace")
            database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_RECORD_CHARACTERS)
            tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
            if "issue" not in tables:
                raise NotAnExportError("a SQLite database without the `issue` table of SEOSS")
            queries = {}
            for table in tables & _PARTS.keys():
                database.execute(f"CREATE INDEX triagemap_{table} ON {table} ({_PARTS[table]})")
                queries[table] = f"SELECT * FROM {table} WHERE {_PARTS[table]} = ?"
            for row in map(dict, database.execute("SELECT * FROM issue")):
                key = (row["issue_id"],)
                yield row | {table: list(map(dict, database.execute(query, key))) for table, query in queries.items()}


def _logged(entry: dict[str, Any], end: str) -> str | None:
    return person(entry.get(f"{end}_value")) if entry["field"] == "assignee" else entry.get(f"{end}_string")


def from_row(row: dict[str, Any]) -> Issue:
    changes = [
        Change(
            parse_date(entry["created_date"]),
            person(entry.get("username")),
            entry["field"].lower(),
            *(_logged(entry, end) for end in ("from", "to")),
        )
        for entry in row.get("issue_changelog", ())
    ]
    return build_issue(
        key=row["issue_id"],
        source="jira",
        title=row["summary"],
        body=row.get("description"),
        created_at=parse_date(row["created_date"]),
        updated_at=parse_date(row.get("updated_date")),
        closed_at=parse_date(row.get("resolved_date")),
        status=row.get("status"),
        resolution=row.get("resolution"),
        type=row.get("type"),
        priority=row.get("priority"),
        reporter=person(row.get("reporter_username"), row.get("reporter")),
        assignees=[person(row.get("assignee_username"), row.get("assignee"))],
        components=[part["component"] for part in row.get("issue_component", ())],
        comments=[(parse_date(c["created_date"]), person(c.get("username"))) for c in row.get("issue_comment", ())],
        changes=changes if "issue_changelog" in row else None,
        duplicates=[
            link["target_issue_id"]
            for link in row.get("issue_link", ())
            if (link.get("name") or "").lower().startswith("dupli")
        ],
    )
