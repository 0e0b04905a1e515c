"""Count a report's terms, in channels that each give their own similarity."""

from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import chain
from zlib import crc32

import numpy as np

from triagemap.arrays import Ints
from triagemap.text.cleaning import Report
from triagemap.text.words import forms, tokens

CHANNEL_SHIFT = 29
TITLE_WEIGHT = 3
MAX_TOKENS = 400
MAX_PAIRS = 70
_GRAM = 4
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Channel(IntEnum):
    WORDS = 0
    TITLE = 1
    ANSWERS = 2
    """A form's answers, and what opens the title."""
    LETTERS = 3
    PAIRS = 4
    ERRORS = 5


@dataclass(frozen=True)
class Terms:
    ids: Ints
    """Sorted hashes, with the channel in the top bits."""
    counts: Ints


def count_terms(report: Report) -> Terms:
    title, errors = _hashes(report.title), _hashes(" ".join(report.errors))
    prose, code = _hashes(" ".join(report.prose)), _hashes(" ".join(report.code))
    answers = [crc32(answer.encode()) for answer in report.answers]
    title_words, error_words = _flat(title), _flat(errors)
    channels: dict[Channel, Ints | list[int]] = {
        Channel.WORDS: (title_words + answers) * TITLE_WEIGHT + error_words + _flat(prose + code, MAX_TOKENS),
        Channel.TITLE: title_words,
        Channel.ANSWERS: answers + word_hashes(report.prefix),
        Channel.LETTERS: letter_hashes(report.title),
        Channel.PAIRS: _runs([word[0] for word in (title + errors[:30] + prose + code)[:MAX_PAIRS]], 2),
        Channel.ERRORS: error_words[:80],
    }
    ids, counts = np.unique(np.concatenate([term_ids(*channel) for channel in channels.items()]), return_counts=True)
    return Terms(ids, np.minimum(counts, 255).astype(np.uint8))


def term_ids(channel: Channel, hashes: Ints | list[int]) -> Ints:
    return np.asarray(hashes, np.uint32) >> np.uint32(32 - CHANNEL_SHIFT) | np.uint32(channel << CHANNEL_SHIFT)


def letter_hashes(text: str) -> Ints:
    return _runs([ord(letter) for letter in f" {text[:120].lower()} "], _GRAM)


def word_hashes(text: str) -> list[int]:
    return _flat(_hashes(text))


@lru_cache(maxsize=100_000)
def _token_hashes(token: str) -> tuple[int, ...]:
    return tuple(crc32(form.encode()) for form in forms(token))


def _hashes(text: str) -> list[tuple[int, ...]]:
    return list(filter(None, map(_token_hashes, tokens(text[: MAX_TOKENS * 10]))))


def _flat(hashes: list[tuple[int, ...]], limit: int | None = None) -> list[int]:
    return list(chain.from_iterable(hashes[:limit]))


def _runs(values: list[int], length: int) -> Ints:
    """A hash for every run of so many neighbouring values."""
    count = max(len(values) - length + 1, 0)
    array, mixed = np.array(values, np.uint64), np.zeros(count, np.uint64)
    for offset in range(length):
        mixed = (mixed + array[offset : offset + count]) * _MIX
    return (mixed >> np.uint64(32)).astype(np.uint32)
