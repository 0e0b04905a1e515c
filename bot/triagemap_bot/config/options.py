"""Every option, with its default and the description that the JSON Schema shows."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from triagemap.settings import DEFAULT_ENCODER, Precision, Settings

_LOGIN = r"[A-Za-z0-9][A-Za-z0-9_-]{0,38}"
_REPOSITORY = rf"{_LOGIN}/[A-Za-z0-9_.-]+"


def is_login(name: str) -> bool:
    """False for bots, and for an old tracker's account that no mapping made a GitHub login."""
    return re.fullmatch(_LOGIN, name) is not None and name != "ghost"


def _shaped(pattern: str, meaning: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"is not {meaning}")
        return text.removeprefix("@")

    return AfterValidator(check)


def _one_or_more(item: Any = str) -> BeforeValidator:
    return BeforeValidator(
        lambda value: [value] if isinstance(value, str) else value, json_schema_input_type=item | list[item]
    )


Name = Annotated[str, Field(min_length=1)]
LabelName = Annotated[str, Field(min_length=1, max_length=50)]
OptionalLabel = Annotated[
    LabelName | None,
    BeforeValidator(
        lambda value: None if str(value).lower() in ("false", "off", "no", "") else value,
        json_schema_input_type=LabelName | Literal[False] | None,
    ),
]
Share = Annotated[float, Field(gt=0, lt=1)]
ForecastName = Literal["priority", "severity"]
Names = Annotated[tuple[Name, ...], _one_or_more()]
LabelNames = Annotated[tuple[LabelName, ...], _one_or_more()]
Logins = Annotated[tuple[Annotated[str, _shaped(f"@?{_LOGIN}", "a GitHub login")], ...], _one_or_more()]
Owners = Annotated[
    tuple[Annotated[str, _shaped(f"@?({_LOGIN}|{_REPOSITORY})", "a GitHub login or ORG/TEAM")], ...], _one_or_more()
]
Repositories = Annotated[tuple[Annotated[str, _shaped(_REPOSITORY, "OWNER/REPO")], ...], _one_or_more()]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _empty_means_default(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {
            name: value
            for name, value in given.items()
            if value is not None or name == "accept_label" or name not in cls.model_fields
        }


class Targets(Section):
    """How often each kind of confident suggestion must be right."""

    labels: Share = Field(default=Precision.labels, description="For a label to be added.")
    assignees: Share = Field(
        default=Precision.assignees, description="For a confident assignee, and for a learned owner."
    )
    duplicates: Share = Field(default=Precision.duplicates, description='For a match to be called "possibly the same".')
    forecasts: Share = Field(default=Precision.forecasts, description="For a forecast to set a label.")


class Config(Section):
    """The settings of triagemap, in .github/triagemap.yml."""

    version: int = Field(default=1, ge=1, le=1, description="The format of this file.")
    shadow: bool = Field(default=False, description="Write only job summaries, and nothing to issues.")
    comment: bool = Field(default=True, description="Write the comment.")
    labels: bool = Field(default=True, description="Add labels.")
    assign: bool = Field(default=True, description="Assign people. Off, nothing assigns anyone.")

    owners: dict[LabelName, Owners] = Field(
        default={}, description="By label: the people or teams, of whom one is assigned."
    )
    learn_owners: bool = Field(
        default=True, description="Assign a label's learned owner when a triager adds the label."
    )
    label_rules: dict[LabelName, LabelNames] = Field(
        default={}, description="By label: further labels that go with it."
    )
    accept_label: OptionalLabel = Field(
        default="triage:accept", description="The label that assigns the top candidate."
    )
    assignee_label: OptionalLabel = Field(
        default=None, description="A label for a confident assignee. It may hold {login}."
    )
    assign_confident: bool = Field(
        default=False, description="Assign the top candidate once past the precision target."
    )
    forecast_labels: Annotated[tuple[ForecastName, ...], _one_or_more(ForecastName)] = Field(
        default=(), description="The forecasts that set their label when confident."
    )

    opt_out: Logins = Field(default=(), description="People who are never named or assigned.")
    max_open_assignments: Annotated[int, Field(ge=1)] | None = Field(
        default=None, description="Skip people who are assigned this many open issues."
    )
    mention: bool = Field(default=False, description="@-mention the people whom the comment names.")
    map_url: Annotated[str, _shaped(r"https?://[^\s#]+", "a web address without a #fragment")] | None = Field(
        default=None, description="Where the map page is published. The comment links the issue's area there."
    )

    precision: Targets = Field(default_factory=Targets)
    allow_labels: Names = Field(
        default=(), description="Patterns of workflow and judgement labels to predict all the same."
    )
    deny_labels: Names = Field(default=(), description="Patterns of labels never to predict.")
    encoder: Name = Field(default=DEFAULT_ENCODER, description="The name or folder of a sentence-transformers model.")
    sources: Names = Field(default=(), description="Further history files, exports or folders to train on.")
    mapping: Name | None = Field(default=None, description="The file that maps those sources' accounts and components.")
    public_sources: Names = Field(default=(), description="The other trackers that a comment may cite, by source name.")
    siblings: Repositories = Field(default=(), description="Public repositories that also supply similar issues.")

    def settings(self) -> Settings:
        return Settings(self.encoder, Precision(**dict(self.precision)), self.allow_labels, self.deny_labels)
