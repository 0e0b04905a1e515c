"""Which features a history holds examples for."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from triagemap.history.records import Issue

# Below this many examples, training has too little to replay and hold out.
FEW = 50
FEATURES: dict[str, tuple[str, Callable[[Issue], object]]] = {
    "Similar issues": ("a title or body", lambda issue: issue.title or issue.body),
    "Duplicate threshold": ("a link to their original", lambda issue: issue.duplicate_of),
    "Assignees": (
        "an assignee or fixer at close",
        lambda issue: (
            issue.state == "closed" and (issue.closed_at or issue.updated_at) and (issue.assignees or issue.fixers)
        ),
    ),
    "Labels": ("a label or component", lambda issue: issue.labels),
    "Severity forecast": ("a severity field", lambda issue: issue.severity),
    "Priority forecast": ("a priority field", lambda issue: issue.priority),
    "Time-to-fix forecast": ("a closing date", lambda issue: issue.closed_at),
    "Reopening forecast": ("a reopening", lambda issue: issue.reopened),
    "Reassignment forecast": (
        "a changed field or removed label",
        lambda issue: any(event.type in ("changed", "unlabeled") for event in issue.events),
    ),
}


class Support:
    def __init__(self) -> None:
        self.examples: Counter[str] = Counter()
        self.sources: Counter[str | None] = Counter()

    def counting(self, issues: Iterable[Issue]) -> Iterator[Issue]:
        for issue in issues:
            self.sources[issue.source] += 1
            self.examples.update(name for name, (_, is_example) in FEATURES.items() if is_example(issue))
            yield issue

    def lines(self) -> Iterator[str]:
        for name, (evidence, _) in FEATURES.items():
            count = self.examples[name]
            verdict = "no" if not count else "few" if count < FEW else "yes"
            yield f"{name:<22} {verdict:<3} {count:>9,} with {evidence}"
