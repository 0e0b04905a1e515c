"""A scored issue: what we said, what the simple methods said, and how it really ended."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from triagemap import Issue, Label, Match, Model, Suggestion
from triagemap.arrays import NEVER
from triagemap.history.facts import FORECASTS, Topic, facts_of, holdings
from triagemap.history.moments import timeline
from triagemap.history.records import Identity
from triagemap.index.columns import other_source
from triagemap_training.fitting.truth import duplicate_groups

OURS = "triagemap"


@dataclass(frozen=True)
class Guesses:
    """One method's rankings. None where it has no opinion on that task."""

    people: Sequence[str] | None = None
    labels: Sequence[str] | None = None
    similar: Sequence[Identity] | None = None
    forecasts: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, suggestion: Suggestion) -> "Guesses":
        return cls(
            [person.name for person in suggestion.assignees],
            [label.name for label in suggestion.labels],
            [(match.issue.source, match.issue.key) for match in suggestion.similar],
            {topic: forecast.name for topic, forecast in suggestion.forecasts.items()},
        )


@dataclass(frozen=True)
class Case:
    issue: Issue
    block: int
    suggestion: Suggestion
    guesses: dict[str, Guesses]
    fixers: frozenset[str]
    labels: frozenset[str]
    """In lower case, and without those that a bot added and nobody confirmed."""
    rejected_labels: frozenset[str]
    originals: frozenset[Identity]
    """The older issues that duplicate links join it to."""
    classes: dict[str, str]
    family_of: Callable[[str], str | None]
    """A label's family as the model knew it then, if most issues get one of that family."""

    def has_label(self, name: str) -> bool:
        return name.lower() in self.labels

    def label_verdict(self, label: Label) -> bool | None:
        """None where nobody answered the label's question for this issue."""
        family = self.family_of(label.name)
        answered = any(family is None or self.family_of(name) == family for name in self.kept_labels)
        return self.has_label(label.name) if answered or label.name.lower() in self.rejected_labels else None

    def person_verdict(self, name: str) -> bool | None:
        return name in self.fixers if self.fixers else None

    def match_verdict(self, match: Match) -> bool | None:
        """None unless the issue was marked as a duplicate or fixed in its own right: many are never marked."""
        if (match.issue.source, match.issue.key) in self.originals:
            return True
        return False if self.originals or self.fixers else None

    @property
    def kept_labels(self) -> list[str]:
        return [name for name in self.issue.labels if self.has_label(name)]


def originals_by_row(history: Sequence[Issue], model: Model) -> list[frozenset[Identity]]:
    """`model` has caught up on the whole history."""
    members: dict[int, list[Identity]] = {}
    originals = []
    for issue, group in zip(history, duplicate_groups(model.index).tolist(), strict=True):
        originals.append(frozenset(members.setdefault(group, [])))
        members[group].append((other_source(issue.source, model.main_source), issue.key))
    return originals


def case_of(
    issue: Issue,
    block: int,
    suggestion: Suggestion,
    peers: dict[str, Guesses],
    originals: frozenset[Identity],
    family_of: Callable[[str], str | None],
) -> Case:
    lasting = [fact for fact in facts_of(issue) if fact.until == NEVER]
    labels = holdings(issue, timeline(issue))[0]
    vouched = {fact.value for fact in lasting if fact.topic is Topic.LABELED}
    unconfirmed = {label.value for label in labels if label.by_machine and label.removed == NEVER} - vouched
    return Case(
        issue,
        block,
        suggestion,
        {OURS: Guesses.of(suggestion), **peers},
        fixers=frozenset(fact.value for fact in lasting if fact.topic is Topic.FIXED),
        labels=frozenset(name.lower() for name in issue.labels if name not in unconfirmed),
        rejected_labels=frozenset(fact.value.lower() for fact in lasting if fact.topic is Topic.WRONG_LABEL),
        originals=originals,
        classes={fact.topic.value: fact.value for fact in lasting if fact.topic in FORECASTS and issue.closed_at},
        family_of=family_of,
    )
