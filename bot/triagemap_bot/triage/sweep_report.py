"""A sweep's rows as a table, as CSV and as JSON."""

import csv
import io
from collections.abc import Sequence
from dataclasses import asdict

from triagemap_bot.plain_text import json_text, plain
from triagemap_bot.triage.comment import percent
from triagemap_bot.triage.sweep import Row, duplicate_groups
from triagemap_training.summary import Section

# Nearly every issue is forecast to go this way, which is no news.
_UNEVENTFUL = ("no", "not_severe")


def as_sections(rows: Sequence[Row]) -> list[Section]:
    """Only the issues for which there is something to show, and only the columns that some issue fills."""
    header = ["Issue", "Title", "Labels", "People", "Assign", "Possibly the same as", "Forecasts"]
    lines = [
        [
            str(row.number),
            plain(row.title, 256),
            ", ".join(row.labels),
            ", ".join(row.people),
            row.assignee or "",
            ", ".join(map(str, row.possibly_same_as)),
            ", ".join(
                f"{topic} {each.name} ({percent(each.confidence)})".replace("_", " ")
                for topic, each in row.forecasts.items()
                if each.name not in _UNEVENTFUL
            ),
        ]
        for row in rows
    ]
    lines = [line for line in lines if any(line[2:])]
    filled = [column for column in range(len(header)) if any(line[column] for line in lines)]
    header, *lines = ([line[column] for column in filled] for line in (header, *lines))
    sections = [Section("Open issues", [f"Something to suggest for {len(lines):,} of {len(rows):,}."], header, lines)]
    if groups := duplicate_groups(rows):
        members = [[str(first), ", ".join(map(str, later))] for first, *later in groups]
        sections.append(Section("Possible duplicates", [], ["Oldest", "Later"], members))
    return sections


def as_csv(rows: Sequence[Row]) -> str:
    topics = sorted({topic for row in rows for topic in row.forecasts})
    group_of = {number: group[0] for group in duplicate_groups(rows) for number in group}
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(
        ["number", "title", "url", "labels", "people", "assignee", "duplicate_group", "area", *topics, "applied"]
    )
    for row in rows:
        forecasts = (row.forecasts[topic].name if topic in row.forecasts else None for topic in topics)
        cells = (
            *(row.number, row.title, row.url, ", ".join(row.labels), ", ".join(row.people), row.assignee),
            *(group_of.get(row.number), row.area, *forecasts, "yes" if row.applied else "no"),
        )
        writer.writerow(_as_text(cell) if isinstance(cell, str) else cell for cell in cells)
    return text.getvalue()


def as_json(rows: Sequence[Row]) -> str:
    report = {"format": 1, "issues": list(map(asdict, rows)), "duplicate_groups": duplicate_groups(rows)}
    return json_text(report, indent=2) + "\n"


def _as_text(cell: str) -> str:
    """A spreadsheet takes a cell that starts with one of these for a formula."""
    line = plain(cell)
    return f"'{line}" if line.startswith(("=", "+", "-", "@")) else line
