"""What a user may choose about a model."""

from dataclasses import dataclass, field

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class Precision:
    """How often each kind of confident suggestion must be right."""

    labels: float = 0.8
    assignees: float = 0.75
    duplicates: float = 0.3
    forecasts: float = 0.8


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
