"""The thesis's six preprocessings, and the second paper's one."""

import re
from collections.abc import Callable
from functools import lru_cache

import simplemma
import snowballstemmer

from triagemap.text.words import STOP_WORDS

_LETTERS = re.compile(r"[^\W\d_]+")
# As in table 3.3 of the thesis, which also spells out an acronym: PHP becomes P H P.
_BEFORE_CAPITAL = re.compile(r"(?<=\w)(?=[A-Z])")
_CAMEL_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def _baseline(text: str) -> str:
    return " ".join(_LETTERS.findall(text))


def _camelcase(text: str) -> str:
    return _BEFORE_CAPITAL.sub(" ", _baseline(text))


def _without_stop_words(text: str) -> str:
    return " ".join(word for word in _camelcase(text).lower().split() if word not in STOP_WORDS)


def _lemmas(text: str) -> str:
    return " ".join(simplemma.lemmatize(word, "en").lower() for word in _without_stop_words(text).split())


@lru_cache(maxsize=100_000)
def _stems_of(token: str) -> tuple[str, ...]:
    parts = _CAMEL_JOINT.split(token)
    spellings = [spelling.lower() for spelling in ([token, *parts] if len(parts) > 1 else parts)]
    stem = snowballstemmer.stemmer("porter").stemWord
    return tuple(stem(word) for word in spellings if len(word) > 1 and word not in STOP_WORDS)


def _stems(text: str) -> str:
    return " ".join(stem for token in _LETTERS.findall(text) for stem in _stems_of(token))


PREPROCESSINGS: dict[str, Callable[[str], str]] = {
    "baseline": _baseline,
    "lowercase": lambda text: _baseline(text).lower(),
    "camelcase": _camelcase,
    "camel-lower": lambda text: _camelcase(text).lower(),
    "stopwords": _without_stop_words,
    "lemmas": _lemmas,
    "stems": _stems,
    "raw": str,
}
