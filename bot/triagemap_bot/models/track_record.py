"""How the bot's own past suggestions fared: kept, corrected or still unknown."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from triagemap.arrays import NEVER
from triagemap.history.facts import Topic, facts_of
from triagemap_bot.github.issue_parsing import LiveIssue
from triagemap_training.summary import Section

KINDS = ("Labels added", "Labels only suggested", "People assigned", "People only suggested", "Similar issues")
VERDICTS = ("Kept", "Corrected", "Unknown")


def track_record(answered: Sequence[LiveIssue], family_of: Callable[[str], str | None]) -> Section:
    counts = Counter(verdict for live in answered for verdict in _verdicts(live, family_of))
    rows = []
    for kind in KINDS:
        kept, corrected, unknown = (counts[kind, verdict] for verdict in VERDICTS)
        if kept + corrected + unknown:
            share = f"{kept / (kept + corrected):.0%}" if kept + corrected else "-"
            rows.append([kind, f"{kept:,}", f"{corrected:,}", f"{unknown:,}", share])
    reactions = sum((Counter(live.own_comments[0].reactions) for live in answered), Counter[str]())
    listed = ", ".join(f"{count:,} {name.lower().replace('_', ' ')}" for name, count in reactions.most_common())
    notes = [
        f"The bot has commented on {len(answered):,} issue{'s' * (len(answered) != 1)}. Reactions: {listed or 'none'}.",
        "A suggestion is kept once a person confirms it, and corrected if a person removed it or chose otherwise.",
    ]
    return Section("Is it working?", notes, ["Suggestion", *VERDICTS, "Kept, of known"], rows)


def _verdicts(live: LiveIssue, family_of: Callable[[str], str | None]) -> Iterator[tuple[str, str]]:
    marker, facts = live.own_comments[0].marker, facts_of(live.issue)

    def standing(*topics: Topic) -> list[str]:
        return [fact.value for fact in facts if fact.topic in topics and fact.until == NEVER]

    labels, removed = standing(Topic.LABELED), _folded(standing(Topic.WRONG_LABEL))
    for label in dict.fromkeys(marker.applied_labels + marker.suggested_labels):
        family = family_of(label)
        rivalled = family is not None and family in map(family_of, labels)
        kind = KINDS[0] if label in marker.applied_labels else KINDS[1]
        yield kind, _verdict(label.casefold() in _folded(labels), rivalled or label.casefold() in removed)

    # The people of one comment are alternatives, and so are its similar issues: each list counts once.
    if people := _folded(marker.applied_people or marker.suggested_people):
        chosen = _folded(standing(Topic.FIXED, Topic.ASSIGNED))
        overruled = bool(chosen or people & _folded(standing(Topic.WRONG_PERSON)))
        yield KINDS[2] if marker.applied_people else KINDS[3], _verdict(bool(people & chosen), overruled)
    if marker.similar:
        original = live.issue.duplicate_of
        yield KINDS[4], _verdict(original in marker.similar, original is not None)


def _folded(names: Sequence[str]) -> set[str]:
    return {name.casefold() for name in names}


def _verdict(kept: bool, corrected: bool) -> str:
    return VERDICTS[0 if kept else 1 if corrected else 2]
