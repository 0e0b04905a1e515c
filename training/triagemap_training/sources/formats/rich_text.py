"""Jira's two kinds of rich text as plain text, with code in Markdown fences."""

import re
from html import unescape
from typing import Any

from triagemap_training.sources.formats.text import MAX_DEPTH, TOO_DEEP

_TAG = re.compile(r"<(/?\w++)[^<>]*+>")
_TAG_TEXT = {"pre": "\n```\n", "/pre": "\n```\n", "/td": " ", "/th": " "}
_TAG_TEXT |= dict.fromkeys(("br", "/p", "/li", "/tr", "/div", *(f"/h{level}" for level in range(1, 7))), "\n")


def from_html(html: str) -> str:
    """Jira's renderer escapes every bracket that a user typed, so whatever looks like a tag is one."""
    text = _TAG.sub(lambda tag: _TAG_TEXT.get(tag[1].lower(), ""), html)
    return re.sub(r"\n{3,}", "\n\n", unescape(text))


def from_document(node: dict[str, Any], depth: int = 0) -> str:
    """Atlassian Document Format, in which Jira Cloud's REST API 3 gives descriptions."""
    if depth > MAX_DEPTH:
        raise ValueError(TOO_DEEP)
    kind, attributes = node.get("type"), node.get("attrs") or {}
    if "content" not in node:
        text = node.get("text") or attributes.get("text") or attributes.get("url") or attributes.get("shortName")
        return "\n" if kind == "hardBreak" else str(text or "")
    inside = "".join(from_document(child, depth + 1) for child in node["content"])
    return f"```\n{inside}\n```\n" if kind == "codeBlock" else inside.removesuffix("\n") + "\n"
