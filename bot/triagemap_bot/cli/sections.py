"""Render a summary's sections for a terminal and for a job summary. Their text is raw, and may be a stranger's."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from triagemap_bot import markdown
from triagemap_bot.plain_text import plain

if TYPE_CHECKING:
    from triagemap_training.summary import Section


def print_sections(sections: Iterable["Section"]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    console = Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 160)
    for section in sections:
        console.print(plain(section.title), style="bold")
        for note in section.notes:
            # Not wrapped: a line that began with "::" would be a command to the Actions runner.
            console.print("\n".join(_lines(note)), soft_wrap=True)
        if section.rows:
            table = Table(*(Column(plain(name), overflow="fold") for name in section.header), box=box.ROUNDED)
            for row in section.rows:
                table.add_row(*map(plain, row))
            console.print(table)
        console.print()


def sections_as_markdown(sections: Iterable["Section"]) -> str:
    blocks = []
    for section in sections:
        blocks.append(f"### {markdown.escape(section.title)}")
        for note in section.notes:
            fenced = "\n".join(["```", *(line.replace("```", "'''") for line in _lines(note)), "```"])
            blocks.append(fenced if "\n" in note else markdown.escape(note))
        if section.rows:
            header, *rows = ([markdown.escape(text) for text in row] for row in (section.header, *section.rows))
            blocks.append(markdown.table(header, rows))
    return "\n\n".join(blocks)


def _lines(note: str) -> list[str]:
    """A note of several lines, such as YAML to paste, keeps its indentation."""
    return [" " * (len(line) - len(line.lstrip(" "))) + plain(line) for line in note.split("\n")]
