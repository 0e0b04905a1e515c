"""A repository's model through its life: synced, trained, and recovered when it is lost."""

from pathlib import Path


def store_path(folder: Path) -> Path:
    """Where a model's folder keeps its repository's synced issues."""
    return folder / "github" / "issues.sqlite"
