"""Read a config, and name each mistake with the nearest valid key or value."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from triagemap.errors import TriagemapError
from triagemap_bot.config.options import Config, Targets
from triagemap_bot.plain_text import plain

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

CONFIG_PATH = ".github/triagemap.yml"
MAX_SIZE = 200_000


class ConfigError(TriagemapError):
    """The config cannot be read, or holds a mistake."""


def read_config(path: Path) -> Config:
    try:
        with path.open("rb") as file:
            return parse_config(file.read(MAX_SIZE + 1), str(path))
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from error


def parse_config(text: str | bytes | None, origin: str = CONFIG_PATH) -> Config:
    """No text gives the defaults."""
    if not text:
        return Config()
    if len(text) > MAX_SIZE:
        raise ConfigError(f"{origin} is larger than {MAX_SIZE // 1000} kB.")
    from triagemap_bot.config.yaml_text import load

    try:
        return Config.model_validate(load(text) or {})
    except ValidationError as error:
        raise ConfigError("\n".join(f"{origin}: {_describe(each)}" for each in error.errors()[:10])) from error
    except ValueError as error:
        raise ConfigError(f"{origin}: {error}") from error


def _describe(problem: "ErrorDetails") -> str:
    path = [part for part in problem["loc"] if isinstance(part, str) and part != "[key]"]
    key, value, limits = plain(".".join(path), 80), problem["input"], problem.get("ctx", {})
    if not path:
        return "expected lines of `key: value`."
    if problem["type"] == "extra_forbidden":
        keys = [*Config.model_fields, *(f"precision.{name}" for name in Targets.model_fields)]
        return f"unknown key `{key}`.{_nearest(key, keys)}"
    given = f"`{key}`: {plain(value, 60)!r}" if isinstance(value, str) else f"`{key}`"
    match problem["type"]:
        case "bool_parsing" | "bool_type":
            return f"{given} must be true or false.{_nearest(value, ('true', 'false'))}"
        case "literal_error":
            choices = re.findall(r"'(\w+)'", limits["expected"])
            return f"{given} must be {limits['expected']}.{_nearest(value, choices)}"
        case "value_error":
            return f"{given} {limits['error']}."
        case "tuple_type":
            return f"{given} must be a name or a list of names."
        case "dict_type" | "model_type":
            return f"{given} must hold indented lines of `key: value`."
    if path[0] == "precision":
        number = re.fullmatch(r"(?:0,)?([1-9]\d?) ?%?", value) if isinstance(value, str) else None
        return f"{given} must be a number between 0 and 1." + (f" Did you mean `0.{number[1]}`?" if number else "")
    return f"{given} {problem['msg'].removeprefix('Input ').removeprefix('String ')}."


def _nearest(given: object, valid: Iterable[str]) -> str:
    nearest = get_close_matches(given.lower(), list(valid), 1, cutoff=0) if isinstance(given, str) else []
    return f" Did you mean `{nearest[0]}`?" if nearest else ""
