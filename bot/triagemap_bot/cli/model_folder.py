"""Where a repository's model lives when no folder is given."""

from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

if TYPE_CHECKING:
    from triagemap_bot.github.client import GitHubClient


def default_folder(client: "GitHubClient", repository: str) -> Path:
    from platformdirs import user_cache_path

    models = user_cache_path("triagemap") / "models"
    # The repository may be private.
    models.mkdir(mode=0o700, parents=True, exist_ok=True)
    return models / quote(f"{client.api_url.partition('://')[2]}/{repository.casefold()}", safe="")
