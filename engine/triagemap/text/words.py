"""Split text into the words that reports are matched by."""

import re
import unicodedata
from functools import lru_cache

# Thai, Lao, Burmese, Khmer, kana, Chinese characters and Hangul: matched by pairs of letters.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# The vowel signs of Indic scripts are no word characters to `re`, which would cut words apart at them.
_LETTER = rf"(?:[^\W{_UNSPACED}]|[\u0900-\u0963\u0970-\u0dff])"
_TOKEN = re.compile(rf"[{_UNSPACED}]+|{_LETTER}+(?:(?:[.-]|::){_LETTER}+)*[#+]{{0,2}}")
_ASCII_TOKEN = re.compile(r"\w+(?:(?:[.-]|::)\w+)*[#+]{0,2}", re.ASCII)
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_JOINTS = re.compile(r"[.:-]+")
_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W_]+")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|es|e|(?<!s)s)$")
MAX_WORD_LENGTH = 80

_COMMON = """a about after all also am an and any are as at be because been but by can could d did do does for from had
has have he here how i if in into is it its just ll m me my of on or our re s she should so some such t than that the
their them then there these they this those to too us ve very was we were what when where which while who why will with
would you your"""
STOP_WORDS = frozenset(_COMMON.split())


def tokens(text: str) -> list[str]:
    """The words and identifiers of a text, as written."""
    if text.isascii():
        return _ASCII_TOKEN.findall(text)
    return _TOKEN.findall(unicodedata.normalize("NFKC", text))


@lru_cache(maxsize=100_000)
def forms(token: str) -> tuple[str, ...]:
    """What a token is matched as: itself first, and then the parts of an identifier."""
    if _IS_UNSPACED.match(token):
        return tuple(token[start : start + 2] for start in range(max(len(token) - 1, 1)))
    token = token[:MAX_WORD_LENGTH]
    spellings = [token]
    if token.isascii():
        spellings += _JOINTS.split(token) + [part for part in _PARTS.findall(token) if len(part) > 1]
    lowered = dict.fromkeys(spelling.lower() for spelling in spellings)
    return tuple(_ENDING.sub("", word) for word in lowered if word not in STOP_WORDS and word.strip("_"))


def words(text: str) -> list[str]:
    return [form for token in tokens(text) for form in forms(token)]
