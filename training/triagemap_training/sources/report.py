"""An account of what was read, what was left out and why."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Report:
    read: Counter[str] = field(default_factory=Counter)
    """Records by format."""
    skipped: Counter[str] = field(default_factory=Counter)
    """Records and files left out, by reason."""
    notes: Counter[str] = field(default_factory=Counter)
    """What was kept but had to be interpreted."""
    first_place: dict[str, str] = field(default_factory=dict)

    def skip(self, reason: str, place: str) -> None:
        self.skipped[reason] += 1
        self.first_place.setdefault(reason, place)

    def note(self, remark: str, place: str) -> None:
        self.notes[remark] += 1
        self.first_place.setdefault(remark, place)

    def remarks(self) -> list[str]:
        """A line for each kind of skip and note. They quote the input, so escape them before printing."""
        return [
            f"{heading}: {text} ({count:,}; first: {self.first_place[text]})"
            for heading, counts in (("Skipped", self.skipped), ("Note", self.notes))
            for text, count in counts.items()
        ]
