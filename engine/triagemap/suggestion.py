"""What the model says about one issue. Plain data, cheap to import."""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any, Literal

Ending = Literal["open", "fixed", "completed", "duplicate", "declined"]
"""`fixed` means that a change is linked; `completed` is any other close that does not turn the issue down."""

Kind = Literal["work", "question", "junk", "empty"]


@dataclass(frozen=True)
class PastIssue:
    """An earlier issue, as it stood at the moment of the suggestion."""

    key: str
    title: str
    created_at: datetime
    ending: Ending = "open"
    resolution: str | None = None
    """The tracker's own word for why it closed."""
    fixers: tuple[str, ...] = ()
    reporter: str | None = None
    source: str | None = None
    """None for the model's main source."""
    url: str | None = None


@dataclass(frozen=True)
class Person:
    name: str
    confidence: float
    confident: bool = False
    """The precision target is met. Only the first of a ranking can be confident."""
    relevant: bool = False
    """Likely enough, and active lately enough, to be named in public."""
    evidence: tuple[PastIssue, ...] = ()
    """Their fixes that are most like this issue."""


@dataclass(frozen=True)
class Match:
    issue: PastIssue
    confidence: float
    """The chance that the new issue will be marked as a duplicate of this one."""
    confident: bool = False
    """Past the threshold for "possibly the same"."""
    relevant: bool = False
    """Alike enough to be worth a reader's click, and not an issue that the report already links."""
    similarity: float = 0.0
    """How alike the two texts are, from 0 to 1. From 0.95 they are nearly identical."""
    original: PastIssue | None = None
    """Where the match was closed as a duplicate: the issue at the end of that chain."""


@dataclass(frozen=True)
class Label:
    name: str
    confidence: float
    confident: bool = False
    family: str | None = None
    """Shared by labels that answer the same question, such as `area/`."""
    evidence: tuple[PastIssue, ...] = ()


@dataclass(frozen=True)
class Area:
    """The region of the map in which the issue lands."""

    unit: int
    """The best matching unit."""
    name: str
    familiar: bool = True
    """False where the issue is unlike any area. Then no label or person is confident."""
    people: tuple[str, ...] = ()
    """Who has lately fixed most around that unit."""


@dataclass(frozen=True)
class Forecast:
    name: str
    confidence: float
    confident: bool = False
    shown: bool = False
    """On this history's newest issues the forecast beat the commonest class."""
    label: str | None = None
    """The repository's own label for this class, where it has one."""


@dataclass(frozen=True)
class Suggestion:
    """Rankings are best first and run on past what is worth showing: see `relevant` and `confident`."""

    key: str | None = None
    kind: Kind = "work"
    """For junk and empty issues nothing is relevant or confident; for a question, no person is."""
    area: Area | None = None
    assignees: tuple[Person, ...] = ()
    similar: tuple[Match, ...] = ()
    labels: tuple[Label, ...] = ()
    forecasts: dict[str, Forecast] = field(default_factory=dict)

    def as_json(self) -> dict[str, Any]:
        """The predictions format of `docs/api.md`."""
        fields = asdict(self, dict_factory=_with_iso_times)
        fields["similar"] = [match.pop("issue") | match for match in fields["similar"]]
        return fields


def _with_iso_times(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: value.isoformat() if isinstance(value, datetime) else value for name, value in pairs}
