"""The files that install the Action in a repository."""

import json
import re
from importlib.metadata import distribution

from jinja2 import Environment, PackageLoader, StrictUndefined
from pydantic import BaseModel

from triagemap.errors import TriagemapError
from triagemap_bot.config import Config
from triagemap_bot.plain_text import plain

WORKFLOWS = ("triagemap.yml", "triagemap-train.yml")
SCHEMA_PATH = "docs/config.schema.json"
_PINNED = re.compile(r"[A-Za-z0-9][\w-]*/[\w.-]+@[0-9a-f]{40}", re.ASCII)
_ON_GITHUB = re.compile(r"(?:https|ssh)://(?:[^/@]+@)?github\.com/([^/]+/[^/]+?)(?:\.git)?/?")
# Shown where the default, being empty, would not show how the option is written.
_EXAMPLES = {
    "owners": {"area/docs": ["LOGIN", "ORG/TEAM"]},
    "label_rules": {"area/docs": ["documentation"]},
    "assignee_label": "suggested:{login}",
    "forecast_labels": ["priority"],
    "opt_out": ["LOGIN"],
    "max_open_assignments": 10,
    "allow_labels": ["priority/*"],
    "deny_labels": ["team/*"],
}


def pinned_action(given: str | None) -> str:
    """OWNER/REPO@SHA as given, or else of the repository on GitHub that this copy was installed from."""
    if given is None:
        origin = json.loads(distribution("triagemap").read_text("direct_url.json") or "{}")
        home = _ON_GITHUB.fullmatch(origin.get("url", ""))
        if not home or "vcs_info" not in origin:
            raise TriagemapError(
                "This triagemap was not installed from GitHub, so say where the Action lives: --action OWNER/REPO@SHA."
            )
        given = f"{home[1]}@{origin['vcs_info']['commit_id']}"
    if not _PINNED.fullmatch(given):
        raise TriagemapError(
            f"{plain(given, 120)!r} is not OWNER/REPO@SHA. Give all 40 digits of a commit: tags and branches can move."
        )
    return given


def workflows(action: str, *, model_copy: bool = False, map_page: str | None = None) -> dict[str, str]:
    """The text of each workflow, by file name."""
    # Square brackets, since workflows have their own use for braces.
    templates = Environment(
        *("[%", "%]", "[[", "]]"),
        loader=PackageLoader("triagemap_bot.action"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    choices = {"action": action, "model_copy": model_copy, "map": map_page}
    return {name: templates.get_template(f"{name}.jinja").render(choices) for name in WORKFLOWS}


def commented_config(action: str, *, shadow: bool = False) -> str:
    """Every option with its description, switched off by a `#` unless it was chosen."""
    repository, _, commit = action.partition("@")
    lines = [
        f"# yaml-language-server: $schema=https://raw.githubusercontent.com/{repository}/{commit}/{SCHEMA_PATH}",
        "# The settings of triagemap. Each is optional, and shown with its default or an example.",
    ]
    defaults = Config(shadow=shadow)
    for name, field in Config.model_fields.items():
        value = _EXAMPLES.get(name, getattr(defaults, name))
        description = field.description or type(value).__doc__
        shown = json.dumps(value.model_dump() if isinstance(value, BaseModel) else value)
        switch = "" if name in ("version", "shadow") else "# "
        lines += ["", f"# {description}{' For example:' * (name in _EXAMPLES)}", f"{switch}{name}: {shown}"]
    return "\n".join(lines) + "\n"
