"""Put strangers' text into GitHub's Markdown so that it stays text: no mention, link, backlink or markup."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from triagemap_bot.plain_text import plain

_WORD_JOINER = "\u2060"


def _line(text: str, limit: int | None) -> str:
    # GitHub marks an issue as a duplicate when a comment holds this phrase.
    return re.sub(r"(?i)(duplicate of )#", rf"\1{_WORD_JOINER}#", plain(text, limit))


def code(text: str, limit: int | None = None) -> str:
    """A code span on one line. The only safe form for a comment, where `@name` and `#12` act even when escaped."""
    line = _line(text, limit).replace("`", "'")
    return f"`{line or ' '}`"


def escape(text: str, limit: int | None = None) -> str:
    """Running text on one line, for a job summary."""
    line = re.sub(r"[\\`*_\[\]<>&~$#!]|^[-+=]|(?<=\d)[.)](?= )", r"\\\g<0>", _line(text, limit))
    return re.sub(r"(?i)@|:(?=\S)|\bwww(?=\.)|\\#", rf"\g<0>{_WORD_JOINER}", line)


def link(markdown: str, url: str | None) -> str:
    """Links text that is already escaped. Anything but a web address leaves it unlinked."""
    if not url or not re.match(r"https?://", url):
        return markdown
    return f"[{markdown}]({quote(url, safe=':/?&=#%+,;~')})"


def cell(markdown: str) -> str:
    """Makes the result of `code`, `escape` or `link` fit a table, where a pipe splits even a code span."""
    return markdown.replace("\\|", f"\\{_WORD_JOINER}|").replace("|", "\\|")


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Every cell must be the result of `code`, `escape` or `link`, or our own words."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(cell, line))} |" for line in lines)
