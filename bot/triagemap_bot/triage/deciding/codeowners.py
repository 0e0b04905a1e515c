"""Find who, by CODEOWNERS, owns the files that a report names."""

import re
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from codeowners import CodeOwners

# A long stack trace names everybody's files. Its first few are the ones that tell.
MAX_FILES = 5
_WORD = re.compile(r"[\w./\\-]+")
_FILE = re.compile(r"\w\.[A-Za-z]\w{0,9}$")


def owned_files(codeowners: str, text: str) -> dict[str, str]:
    """A named file for each owner's login. Teams and e-mail addresses are left out."""
    if not codeowners:
        return {}
    words = (word.rstrip(".").replace("\\", "/") for word in _WORD.findall(text) if len(word) <= 300)
    files = dict.fromkeys(word for word in words if _FILE.search(word) and _may_be_ours(word))
    owners: dict[str, str] = {}
    for path, logins in islice(filter(None, (_owned(codeowners, file) for file in islice(files, 50))), MAX_FILES):
        owners = dict.fromkeys(logins, path) | owners
    return owners


def _may_be_ours(path: str) -> bool:
    is_other_link = path.startswith("//") and "/blob/" not in path
    return not is_other_link and not re.search(r"\b(?:node_modules|site-packages)/", path)


def _owned(codeowners: str, file: str) -> tuple[str, list[str]] | None:
    """A report's path may start anywhere above the repository's root, so each tail is tried."""
    parts = file.split("/")[-12:]
    best: tuple[int, str, list[str]] | None = None
    for path in ("/".join(parts[start:]) for start in range(len(parts))):
        owners, line, pattern, _ = _rules(codeowners).matching_line(path)
        # A rule such as `*` or `*.js` fits any project's file, so it is no evidence.
        if line and pattern and not re.fullmatch(r"[*/]+(\.\w+)?", pattern) and (best is None or line >= best[0]):
            best = line, path, [name.removeprefix("@") for kind, name in owners if kind == "USERNAME"]
    return best[1:] if best else None


@lru_cache(maxsize=8)
def _rules(text: str) -> "CodeOwners":
    from codeowners import CodeOwners

    # The library would read a name in a comment at the end of a line as an owner.
    return CodeOwners(re.sub(r"[ \t]#.*", "", text.removeprefix("\ufeff")))
