"""What the queue stores: ids and names, and never an issue's text."""

import time
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from triagemap.errors import TriagemapError
from triagemap_bot.triage.events import Trigger

Kind = Literal["answer", "train", "sweep", "round", "reconcile", "enrol", "forget"]


class Job(BaseModel):
    model_config = ConfigDict(frozen=True)

    kind: Kind
    repository: int = 0
    name: str = ""
    installation: int | None = None
    trigger: Trigger | None = None
    at: float = Field(default_factory=time.time)
    """When it was asked for. It is about the world as of then, however late it runs."""
    urgent: bool = False
    """A training that an issue or a person is waiting for."""
    rebuild: bool = False
    failures: int = 0
    origin: str = ""
    """The id of the first attempt."""

    @property
    def fields(self) -> dict[str, object]:
        """For logs and listings."""
        issue = self.trigger and self.trigger.number
        fields = {"kind": self.kind, "repository": self.name, "installation": self.installation, "issue": issue}
        return {name: value for name, value in fields.items() if value}


class PostponedError(TriagemapError):
    """The job cannot run yet, which is no failure. `for_model` ones start as soon as their model is trained."""

    def __init__(self, reason: str, seconds: float, *, for_model: bool = False) -> None:
        super().__init__(reason)
        self.seconds, self.for_model = seconds, for_model
