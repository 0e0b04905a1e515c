"""Read YAML with every scalar left as text: a label may be called `1.10`, and a person `no` or `007`."""

from collections.abc import Hashable
from typing import Any

import yaml


class _Loader(yaml.BaseLoader):
    def construct_scalar(self, node: yaml.ScalarNode | yaml.MappingNode) -> Any:
        is_null = isinstance(node, yaml.ScalarNode) and not node.style and node.value in ("", "~", "null")
        return None if is_null else node.value

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        mapping = super().construct_mapping(node, deep)
        seen = set()
        for key, _ in node.value:
            # YAML would keep only the last, and so lose a setting without a word.
            if key.value.casefold() in seen:
                raise ValueError(f"line {key.start_mark.line + 1}: `{key.value}` is given twice.")
            seen.add(key.value.casefold())
        return mapping


def load(text: str | bytes) -> Any:
    """Raises ValueError, with the line where there is one."""
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        hint = "Indent with spaces, and put quotes around a value that starts with @, * or {."
        raise ValueError(f"{line}not valid YAML ({error.problem}). {hint}") from error
    except yaml.YAMLError as error:
        raise ValueError("not readable as text. Save it as UTF-8.") from error
    except RecursionError as error:
        raise ValueError("nested too deeply.") from error
