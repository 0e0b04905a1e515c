"""What a user may choose about a model."""

from dataclasses import dataclass, field

from triagemap.errors import TriagemapError

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class Precision:
    """How often each kind of confident suggestion must be right."""

    labels: float = 0.8
    assignees: float = 0.75
    duplicates: float = 0.3
    forecasts: float = 0.8

    def __post_init__(self) -> None:
        for name, target in vars(self).items():
            if not 0 <= target <= 1:
                raise TriagemapError(f"The precision for {name} must be between 0 and 1, not {target!r}.")


@dataclass(frozen=True)
class Settings:
    """The choices that shape training. A model remembers them."""

    encoder: str = DEFAULT_ENCODER
    """The name or folder of any sentence-transformers model."""
    precision: Precision = field(default_factory=Precision)
    allow_labels: tuple[str, ...] = ()
    """Patterns such as `priority/*` for labels to predict although they are workflow or judgement labels."""
    deny_labels: tuple[str, ...] = ()
    """Patterns for labels never to predict. They win over `allow_labels`."""

    def __post_init__(self) -> None:
        for patterns in (self.allow_labels, self.deny_labels):
            if isinstance(patterns, str):
                raise TriagemapError(f"Label patterns come as a tuple: write ({patterns!r},).")
