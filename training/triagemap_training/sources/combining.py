"""Make one history of several sources: each issue once, in filing order, with people and labels mapped."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from triagemap.errors import HistoryError
from triagemap.history.records import Identity, Issue
from triagemap_training.sources.mapping import Mapping, load_mapping
from triagemap_training.sources.migration import Outline, find_migrations, join, on_github, outline
from triagemap_training.sources.report import Report
from triagemap_training.sources.shelf import DiskShelf

# An export may show what kind of tracker wrote it, but not which one.
UNNAMED_TRACKERS = ("jira", "bugzilla")
_VAGUE_SOURCES = (None, *UNNAMED_TRACKERS)


@dataclass(frozen=True)
class Combined:
    issues: list[Issue]
    main_source: str | None
    report: Report


def combine(
    issues: Iterable[Issue],
    mapping: Mapping | Path | str | None = None,
    main_source: str | None = None,
    *,
    report: Report | None = None,
) -> Combined:
    combiner = Combiner(issues, mapping, main_source, report=report)
    history = list(combiner)
    labelled = next((issue for issue in history if issue.labels or issue.assignees), None)
    if labelled and not any(issue.closed_at or issue.updated_at or issue.events for issue in history):
        # Otherwise nothing of a plain table of titles and labels would ever be known.
        history = [issue.replace(updated_at=issue.created_at) for issue in history]
        remark = "no issue has a closing or update time, so labels and assignees count as known from its filing"
        combiner.report.note(remark, labelled.key)
    return Combined(history, combiner.main_source, combiner.report)


class Combiner:
    """Reads every issue when made, and yields the combined history. With a `DiskShelf` it holds only outlines."""

    def __init__(
        self,
        issues: Iterable[Issue],
        mapping: Mapping | Path | str | None = None,
        main_source: str | None = None,
        *,
        report: Report | None = None,
        shelf: DiskShelf | None = None,
    ) -> None:
        self.report = report or Report()
        self._mapping = load_mapping(mapping)
        self._shelf: DiskShelf | list[Issue] = [] if shelf is None else shelf
        self._outlines: dict[int, Outline] = {}
        self._by_key: dict[str, tuple[int, ...]] = {}
        self._hosts: dict[str | None, str | None] = {}
        self.main_source = main_source
        for issue in issues:
            self._add(issue)
        if not self._outlines:
            raise HistoryError(
                "\n".join(["The sources hold no issues.", *self.report.remarks()])
                + "\nName a history file, a tracker's export or a repository that has issues, closed ones included."
            )
        for index, seen in self._outlines.items():
            if seen.source in self._hosts:
                self._outlines[index] = seen._replace(source=self._hosts[seen.source])
        self._originals: dict[int, tuple[int, Outline]] = {}
        self._moved: dict[Identity, Outline] = {}
        for live, index in list(find_migrations(self._outlines)):
            original = self._outlines.pop(index)
            self._originals[live] = index, original
            self._moved[original.source, original.key] = seen = self._outlines[live]
            self._outlines[live] = seen._replace(created_at=min(seen.created_at, original.created_at))
            self.report.note("migrated to GitHub, counted once", f"{original.key}, now {seen.key}")
        self.main_source = main_source or _likely_main_source(self._outlines.values())

    def __iter__(self) -> Iterator[Issue]:
        for index, seen in sorted(self._outlines.items(), key=lambda item: item[1].filing_order):
            issue = self._prepare(index, seen.source, home=seen.source)
            if index in self._originals:
                old, original = self._originals[index]
                issue = join(issue, self._prepare(old, original.source, home=seen.source), original.last_seen)
            yield issue

    def _add(self, issue: Issue) -> None:
        if self._mapping.source and issue.source in _VAGUE_SOURCES:
            issue = issue.replace(source=self._mapping.source)
        if self.main_source and (issue.source or "").casefold() == self.main_source.casefold():
            issue = issue.replace(source=self.main_source)  # GitHub's names ignore case.
        seen = outline(issue)
        namesakes = self._by_key.get(issue.key, ())
        index = next((index for index in namesakes if self._is_copy(issue, seen, index)), None)
        if index is None:
            index = len(self._outlines)
            self._by_key[issue.key] = (*namesakes, index)
            self._shelf.append(issue)
        else:
            self.report.skip("another copy of an issue, of which the newest is kept", issue.key)
            known = self._shelf[index]
            newer, older = (issue, known) if seen.last_seen >= self._outlines[index].last_seen else (known, issue)
            vague, named = sorted((newer.source, older.source), key=lambda s: (s is not None, s not in _VAGUE_SOURCES))
            if vague in UNNAMED_TRACKERS and named not in _VAGUE_SOURCES:
                self._hosts[vague] = named
            # A newer copy may be a poorer export. People are taken only from a copy that spells them the same way.
            blanks = ("url", "body", *(("reporter", "fixers", "events") if type(newer) is type(older) else ()))
            filled = {name: getattr(newer, name) or getattr(older, name) for name in blanks}
            self._shelf[index] = issue = newer.replace(source=named, **filled)
            seen = outline(issue)
        self._outlines[index] = seen

    def _is_copy(self, issue: Issue, other: Outline, index: int) -> bool:
        """Whether `issue`, outlined by `other`, is the one at `index`, which has the same key."""
        one = self._outlines[index]
        sources = {one.source, other.source}
        if sources.isdisjoint(_VAGUE_SOURCES):
            return len(sources) == 1
        if not sources.isdisjoint(UNNAMED_TRACKERS) and any(map(on_github, sources)):
            return False
        # A spreadsheet can lose the time zone or the time of day.
        apart = abs(one.created_at - other.created_at)
        if one.title == other.title and apart <= timedelta(days=1):
            return True
        if apart < timedelta(minutes=1) and _retitled(self._shelf[index], issue):
            return True
        if len({source or self.main_source for source in sources}) == 1:
            raise HistoryError(
                f"Two different issues have the key {one.key}: {one.title[:60]!r} of {one.created_at:%Y-%m-%d} and "
                f"{other.title[:60]!r} of {other.created_at:%Y-%m-%d}. If they come from two trackers, first import "
                "each alone with a --mapping file that says `source: NAME`, and use the results."
            )
        return False

    def _prepare(self, index: int, source: str | None, home: str | None) -> Issue:
        issue = self._shelf[index]
        if issue.source != source:
            issue = issue.replace(source=source)
        if issue.duplicate_of and self._moved:
            issue = issue.replace(duplicate_of=self._link(issue.duplicate_of, source, home))
        if on_github(source):
            return issue
        mapping = self._mapping
        # A mapping of people shows that the model is meant for GitHub, even if the old tracker is its only source.
        foreign = source is not None and (source != self.main_source or bool(mapping.people))
        if foreign or mapping.people or mapping.components or mapping.labels:
            return mapping.apply(issue, foreign)
        return issue

    def _link(self, link: str, source: str | None, home: str | None) -> str:
        """A `duplicate_of` written in `source`, as it reads from `home` now that issues have moved."""
        named, _, key = link.rpartition("#")
        target = named or source
        moved = self._moved.get((target, key))
        # A link cannot name a main source that has no name.
        if moved and (moved.source == home or moved.source or self.main_source):
            target, key = moved.source, moved.key
        return key if target == home else f"{target or self.main_source}#{key}"


def _retitled(one: Issue, other: Issue) -> bool:
    """Whether something besides key and filing time shows that these are one issue, before and after an edit."""
    renamed = any(event.field == "title" for event in one.events + other.events)
    edited = one.reporter == other.reporter and one.updated_at != other.updated_at
    return renamed or edited or bool(one.body and one.body == other.body)


def _likely_main_source(outlines: Iterable[Outline]) -> str | None:
    return max(outlines, key=lambda seen: (seen.source is None, on_github(seen.source), seen.created_at)).source
