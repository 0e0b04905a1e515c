"""Write history.jsonl: the made-up issues of a made-up note-taking app. Never use them for accuracy figures."""

import json
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

ISSUES = 320
START = datetime(2025, 1, 6, 9, tzinfo=UTC)
TRIAGER = "example-triager"

# For each area: who fixes most of it, its parts, what goes wrong, when, and what people wish for.
AREAS = {
    "sync": (
        "example-dev-1",
        "sync|background sync|cloud backup|the upload queue|conflict merging|WebDAV sync|the offline queue",
        "hangs at 99%|creates conflicting copies of notes|overwrites newer changes|retries forever"
        "|times out talking to the server|skips attachments|brings deleted notes back",
        "after the laptop wakes from sleep|behind a proxy|on a slow connection|with two devices online"
        "|after switching Wi-Fi networks",
        "a bandwidth limit|a pause button|a per-notebook switch|a log of transfers|a custom interval",
    ),
    "editor": (
        "example-dev-2",
        "the editor|Markdown preview|undo|the table editor|the code block|the bullet list|spell checking",
        "moves the cursor to the top|drops the last typed character|loses bold formatting|inserts blank lines"
        "|flickers while typing|breaks indentation|clears the selection",
        "after pasting from a browser|in very long paragraphs|with an IME keyboard|after pressing Tab|in split view",
        "Vim key bindings|line numbers|a word count|a keyboard shortcut|a monospace font option",
    ),
    "search": (
        "example-dev-3",
        "search|the search index|the tag filter|quick find|full-text search|a saved search|result ranking",
        "returns no results|misses exact matches|lists the same hit twice|highlights the wrong word"
        "|shows stale results|takes ten seconds to answer|ignores the date range",
        "for queries with accents|for quoted phrases|after reindexing|for two-letter queries|with wildcard queries",
        "regular expressions|fuzzy matching|sorting by date|a query history|boolean operators",
    ),
    "export": (
        "example-dev-4",
        "PDF export|HTML export|printing|Word export|the export dialog|EPUB export|batch export",
        "cuts off wide tables|leaves out images|produces an empty file|uses the wrong page size"
        "|garbles embedded fonts|adds blank pages|breaks footnote links",
        "in landscape layout|with custom margins|for a whole notebook|on A4 paper|with a cover page",
        "page numbers|a table of contents|a custom stylesheet|a watermark|a file name template",
    ),
    "accounts": (
        "example-dev-5",
        "login|single sign-on|password reset|two-factor setup|the sign-up form|the session|the profile page",
        "loops back to the sign-in screen|rejects a valid code|never sends the confirmation email|fails with 401"
        "|signs me out|forgets my account|says the link has expired",
        "after changing my email address|with a work account|with a password manager|after a day away"
        "|with a plus sign in the address",
        "passkeys|a remember-me box|recovery codes|an account switcher|a list of signed-in devices",
    ),
}
BUG_TITLES = ("{part} {fault} {when}", "{when}, {part} {fault}", "{part} {fault}")
BUG_BODIES = (
    "Since version {version}, {part} {fault} {when}.",
    "I am on {system}. {Part} {fault}, but only {when}. Restarting does not help.",
    "{When} {part} {fault}. It worked in {version}, and it happens every time on {system}.",
    "Steps: use {part} {when}. I expected it to work as usual, but it {fault}.",
)
WISH_TITLES = ("Add {wish} to {part}", "{part} should offer {wish}", "Please support {wish} in {part}")
WISH_BODIES = (
    "It would be nice to have {wish} in {part}, especially {when}.",
    "I use {part} every day on {system}, and would love {wish}. Other apps have it.",
    "Could {part} get {wish}? That would save me a lot of time {when}.",
)


def capital(text: str) -> str:
    return text[0].upper() + text[1:]


def stamp(moment: datetime) -> str:
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}"


def wording(chance: random.Random, topic: dict[str, str], kind: str) -> dict[str, str]:
    words = topic | {"Part": capital(topic["part"]), "When": capital(topic["when"])}
    words["version"] = f"{chance.randint(2, 4)}.{chance.randint(0, 9)}"
    words["system"] = chance.choice(("Windows", "macOS", "Ubuntu", "Fedora"))
    titles, bodies = (BUG_TITLES, BUG_BODIES) if kind == "bug" else (WISH_TITLES, WISH_BODIES)
    return {"title": capital(chance.choice(titles).format(**words)), "body": chance.choice(bodies).format(**words)}


def draw(chance: random.Random) -> tuple[str, str, dict[str, str], str]:
    """An area, a kind, the words to report it in, and the subject that its duplicates share."""
    area, kind = chance.choice(list(AREAS)), "bug" if chance.random() < 0.8 else "feature"
    choices = (chance.choice(options.split("|")) for options in AREAS[area][1:])
    topic = dict(zip(("part", "fault", "when", "wish"), choices, strict=True))
    return area, kind, topic, topic["part"] + topic["fault" if kind == "bug" else "wish"]


def history(chance: random.Random) -> list[dict[str, Any]]:
    issues, filed = [], START
    originals: dict[str, str] = {}
    for number in range(1, ISSUES + 1):
        filed += timedelta(minutes=chance.randint(120, 3000))
        repeats = number > 20 and chance.random() < 0.12
        area, kind, topic, subject = draw(chance)
        while (subject in originals) != repeats:
            area, kind, topic, subject = draw(chance)
        original = originals.setdefault(subject, str(number))

        labels = [f"area/{area}", f"type/{kind}"]
        triaged = stamp(filed + timedelta(minutes=chance.randint(20, 600)))
        events = [{"at": triaged, "type": "labeled", "actor": TRIAGER, "value": label} for label in labels]
        issue: dict[str, Any] = {"key": str(number), **wording(chance, topic, kind), "created_at": stamp(filed)}
        issue |= {"reporter": f"example-user-{chance.randint(1, 150)}", "labels": labels}
        closed = filed + timedelta(hours=chance.randint(12, 240))
        if original != str(number):
            issue |= {"closed_at": triaged, "closed_by": TRIAGER, "resolution": "duplicate", "duplicate_of": original}
        elif chance.random() < (0.9 if kind == "bug" else 0.6) and number < ISSUES - 6:
            fixer = AREAS[area][0] if chance.random() < 0.92 else f"example-dev-{chance.randint(1, 6)}"
            events.append({"at": triaged, "type": "assigned", "actor": TRIAGER, "value": fixer})
            issue |= {"closed_at": stamp(closed), "closed_by": fixer, "resolution": "completed"}
            issue |= {"assignees": [fixer], "fixers": [fixer]}
        if "closed_at" in issue:
            events.append({"at": issue["closed_at"], "type": "closed", "actor": issue["closed_by"]})
        issues.append(issue | {"updated_at": events[-1]["at"], "events": events, "made_up": True})
    return issues


if __name__ == "__main__":
    lines = "".join(json.dumps(issue) + "\n" for issue in history(random.Random(1)))
    Path(__file__).with_name("history.jsonl").write_text(lines, encoding="utf-8", newline="\n")
