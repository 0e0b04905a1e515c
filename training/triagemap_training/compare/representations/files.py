"""Read a file of vectors: word2vec text or binary, GloVe text, fastText's own binary, or a NumPy archive."""

import zipfile
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors

from triagemap.errors import EncoderError
from triagemap.history.files import open_bytes

_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
_MAX_LINE = 1 << 20


def read_vectors(path: Path) -> KeyedVectors:
    try:
        vectors = _read(path)
    except (ValueError, EOFError, KeyError, IndexError, AssertionError, zipfile.BadZipFile) as error:
        raise EncoderError(
            f"{path} is not a whole file of vectors. Text must be UTF-8, with one word or key a line and its numbers "
            f"after single spaces; a .npz holds the arrays `keys` and `vectors`. ({str(error)[:100]})"
        ) from error
    if not vectors.vectors.size or not np.isfinite(vectors.vectors).all():
        raise EncoderError(f"{path} holds no vectors, or a value that is not a finite number.")
    return vectors


def _read(path: Path) -> KeyedVectors:
    with open_bytes(path) as file:
        first, second = file.readline(_MAX_LINE).removeprefix(b"\xef\xbb\xbf"), file.readline(_MAX_LINE)
    if first.startswith(_FASTTEXT_MAGIC):
        return load_facebook_vectors(str(path))
    if first.startswith(b"PK\x03\x04"):
        with np.load(path) as archive:
            vectors = KeyedVectors(archive["vectors"].shape[1])
            vectors.add_vectors([str(key) for key in archive["keys"]], archive["vectors"])
        return vectors
    has_header = len(first.split()) == 2 and all(field.isdigit() for field in first.split())
    numbers = second.partition(b" ")[2]
    binary = has_header and (len(numbers.split()) != int(first.split()[1]) or not numbers.isascii())
    return KeyedVectors.load_word2vec_format(path, binary=binary, no_header=not has_header, encoding="utf-8-sig")
