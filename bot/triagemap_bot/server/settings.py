"""The server's settings, all from environment variables."""

from pathlib import Path
from typing import Self
from urllib.parse import quote

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from triagemap.errors import TriagemapError
from triagemap.settings import DEFAULT_ENCODER
from triagemap_bot.github.client import DEFAULT_API_URL


class SetupError(TriagemapError):
    """The server cannot start as it is set up."""


class ServerSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TRIAGEMAP_", env_ignore_empty=True, str_strip_whitespace=True)

    webhook_secret: SecretStr = SecretStr("")
    api_token: SecretStr = SecretStr("")
    app_id: str = ""
    private_key: SecretStr = SecretStr("")
    private_key_file: Path | None = None
    github_token: SecretStr = Field(default=SecretStr(""), validation_alias="GITHUB_TOKEN")
    api_url: str = Field(default=DEFAULT_API_URL, validation_alias="GITHUB_API_URL")
    graphql_url: str | None = Field(default=None, validation_alias="GITHUB_GRAPHQL_URL")

    data: Path | None = None
    database_url: SecretStr = SecretStr("")
    encoder: str = DEFAULT_ENCODER
    models_in_memory: int = Field(default=50, ge=1)
    attempts: int = Field(default=10, ge=1, le=20)
    sweep_seconds: float = Field(default=900, ge=1, le=10**7)
    retrain_seconds: float = Field(default=86_400, ge=1, le=10**9)
    takeover_seconds: float = Field(default=30, ge=1, le=10**5)
    drain_seconds: float = Field(default=20, ge=1, le=10**5)

    @classmethod
    def from_environment(cls) -> Self:
        try:
            settings = cls()
        except ValidationError as error:
            problems = (f"TRIAGEMAP_{str(each['loc'][0]).upper()}: {each['msg']}." for each in error.errors())
            raise SetupError("\n".join(problems)) from None
        has_key = bool(settings.private_key or settings.private_key_file)
        if not settings.webhook_secret.get_secret_value().strip():
            raise SetupError("Set TRIAGEMAP_WEBHOOK_SECRET to the webhook's secret. Unsigned events are not accepted.")
        if bool(settings.app_id) != has_key:
            raise SetupError("An App needs both TRIAGEMAP_APP_ID and TRIAGEMAP_PRIVATE_KEY_FILE.")
        if not (has_key or settings.github_token.get_secret_value().strip()):
            raise SetupError("Set TRIAGEMAP_APP_ID and TRIAGEMAP_PRIVATE_KEY_FILE for an App, or else GITHUB_TOKEN.")
        return settings

    @property
    def folder(self) -> Path:
        # Repository ids are unique only within one GitHub.
        host = quote(self.api_url.partition("://")[2].rstrip("/"), safe="")
        return self.data or user_data_path("triagemap") / "server" / host

    def model_folder(self, repository: int) -> Path:
        return self.folder / "models" / str(repository)
