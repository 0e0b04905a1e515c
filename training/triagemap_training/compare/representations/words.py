"""Representations made of words: TF-IDF, the mean of word vectors, and Doc2Vec."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gensim.models import Doc2Vec, FastText, KeyedVectors, Word2Vec
from gensim.models.doc2vec import TaggedDocument
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from triagemap.arrays import Floats

# Table 3.4 of the thesis. One worker keeps training repeatable, and a tracker is too small to drop its rare words.
TRAINING = {"vector_size": 300, "window": 8, "min_count": 1, "workers": 1, "seed": 0}
EPOCHS, MAX_EPOCHS = 10, 100
# After ten passes over a few thousand titles, all vectors still point the same way.
MIN_WORDS_SEEN = 300_000
# fastText's two million would take 2.4 GB, for the few n-grams that a tracker has.
NGRAM_BUCKETS = 100_000


def _settings(training: Sequence[str]) -> dict[str, int]:
    words = sum(text.count(" ") + 1 for text in training)
    return TRAINING | {"epochs": min(max(MIN_WORDS_SEEN // words, EPOCHS), MAX_EPOCHS)}


class TfidfEncoder:
    def __init__(self, training: Sequence[str]) -> None:
        self._vectorizer = TfidfVectorizer().fit(training)

    def encode(self, texts: Sequence[str]) -> Any:
        """A sparse matrix: a dense one would grow with the square of the tracker."""
        return self._vectorizer.transform(texts)


class WordVectorEncoder:
    """The mean of a text's word vectors. A text without a known word gets zeros."""

    def __init__(self, vectors: KeyedVectors) -> None:
        self._vectors = vectors

    @classmethod
    def trained(cls, training: Sequence[str], subwords: bool) -> "WordVectorEncoder":
        sentences = [text.split() for text in training]
        if subwords:
            return cls(FastText(sentences, sg=1, bucket=NGRAM_BUCKETS, **_settings(training)).wv)
        return cls(Word2Vec(sentences, sg=1, **_settings(training)).wv)

    def encode(self, texts: Sequence[str]) -> Floats:
        known: dict[str, Floats | int] = {}
        sums = np.zeros((len(texts), self._vectors.vector_size), np.float32)
        for row, text in zip(sums, texts, strict=True):
            for word in text.split():
                if word not in known:
                    # GloVe's usual files are in lower case only.
                    known[word] = next((self._vectors[w] for w in (word, word.lower()) if w in self._vectors), 0)
                row += known[word]
        return np.asarray(normalize(sums))


class Doc2VecEncoder:
    def __init__(self, training: Sequence[str]) -> None:
        documents = [TaggedDocument(text.split(), [number]) for number, text in enumerate(training)]
        self._model = Doc2Vec(documents, dm=0, dbow_words=1, **_settings(training))

    def encode(self, texts: Sequence[str]) -> Floats:
        return np.asarray(normalize([self._model.infer_vector(text.split()) for text in texts]))
