"""Read a file of vectors: word2vec text or binary, GloVe text, fastText's own binary, or a NumPy archive."""

import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors

from triagemap.arrays import Floats
from triagemap.errors import EncoderError
from triagemap.history.files import open_bytes
from triagemap_training.sources.formats.text import open_text

_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
_MAX_LINE = 1 << 20
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)? *(\d+)[ \t]+(\d+)\s*")
_TEXT_LINE = re.compile(rb" *\S+[ \t][\t -~]{3,}\s*")


def read_vectors(path: Path) -> KeyedVectors:
    try:
        with warnings.catch_warnings(action="ignore"):  # Of an empty file, which is refused here.
            vectors = _read(path)
    except (ValueError, EOFError, KeyError, IndexError, AssertionError, zipfile.BadZipFile) as error:
        raise EncoderError(
            f"{path} is not a whole file of vectors. Text must be UTF-8, with one word or key a line and its numbers "
            f"after spaces; a .npz holds the arrays `keys` and `vectors`. ({str(error)[:100]})"
        ) from error
    if not vectors.vectors.size or not np.isfinite(vectors.vectors).all():
        raise EncoderError(f"{path} holds no vectors, or a value that is not a finite number.")
    return vectors


def _read(path: Path) -> KeyedVectors:
    with open_bytes(path) as file:
        first, second = file.readline(_MAX_LINE), file.readline(_MAX_LINE)
    if first.startswith(_FASTTEXT_MAGIC):
        return load_facebook_vectors(str(path))
    if first.startswith(b"PK\x03\x04"):
        with np.load(path) as archive:
            return _keyed([str(key) for key in archive["keys"]], archive["vectors"])
    header = _HEADER.fullmatch(first)
    if header and second.strip() and not _TEXT_LINE.fullmatch(second):
        return KeyedVectors.load_word2vec_format(path, binary=True)
    # Not gensim's text reader: it fails on a blank line, and silently spreads a lone number over a whole vector.
    with open_text(path, "utf-8-sig") as file:
        words: list[str] = []
        lines = islice(file, 1 if header else 0, None)
        vectors = np.loadtxt(_numbers(lines, words), np.float32, comments=None, ndmin=2)
    if header and vectors.shape != (int(header[1]), int(header[2])):
        raise ValueError("its size is not what its first line says")
    return _keyed(words, vectors)


def _numbers(lines: Iterable[str], words: list[str]) -> Iterator[str]:
    """Yields what follows the word of each line, and appends the word."""
    for line in lines:
        if line.strip():
            word, _, numbers = line.replace("\t", " ").lstrip(" ").partition(" ")
            words.append(word)
            yield numbers


def _keyed(keys: list[str], vectors: Floats) -> KeyedVectors:
    if not keys or len(keys) != len(vectors):
        raise ValueError(f"it has {len(keys):,} keys and {len(vectors):,} vectors")
    keyed = KeyedVectors(vectors.shape[1])
    keyed.add_vectors(keys, vectors)
    return keyed
