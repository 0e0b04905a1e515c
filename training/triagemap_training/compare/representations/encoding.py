"""The job that fits a representation to the training part, and encodes every issue with it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from triagemap.arrays import Floats, Ints
from triagemap.errors import EncoderError
from triagemap.text.encoders import Encoder, is_default, load_encoder
from triagemap_training.compare.datasets import Dataset
from triagemap_training.compare.representations.catalogue import Representation
from triagemap_training.compare.running.jobs import Job, Values

_PACKAGE = __name__.rpartition(".")[0]


class ReadyMadeEncoder:
    """Looks issues up by `DATASET:KEY`, or by the bare key."""

    def __init__(self, path: Path) -> None:
        from triagemap_training.compare.representations.files import read_vectors

        self._path, self._vectors = path, read_vectors(path)

    def encode(self, texts: Sequence[str]) -> Floats:
        known = self._vectors.key_to_index
        rows = [known.get(name, known.get(name.partition(":")[2])) for name in texts]
        if missing := [name for name, row in zip(texts, rows, strict=True) if row is None]:
            raise EncoderError(f"{self._path} lacks the vectors of {len(missing):,} issues, such as {missing[0]}.")
        return np.asarray(normalize(self._vectors.vectors[rows]))


def build_encoder(representation: Representation, training: Sequence[str]) -> Encoder:
    kind, origin = representation.kind, representation.origin
    if kind == "sbert":
        return load_encoder.__wrapped__(origin)  # Not the process's one copy: its memory is to be measured, and freed.
    if kind == "vectors":
        return ReadyMadeEncoder(Path(origin))
    if representation.is_transformer:
        from triagemap_training.compare.representations.bert import BertEncoder

        return BertEncoder(origin, kind == "bert-cls", training, representation.mlm_steps)
    from triagemap_training.compare.representations import files, words

    if origin:
        return words.WordVectorEncoder(files.read_vectors(Path(origin)))
    if kind == "tfidf":
        return words.TfidfEncoder(training)
    if kind == "doc2vec":
        return words.Doc2VecEncoder(training)
    return words.WordVectorEncoder.trained(training, subwords=kind == "fasttext")


def encoding_job(
    representation: Representation, dataset: Dataset, texts: Sequence[str], rows: Ints, training: Ints
) -> Job:
    """Encodes these rows of the data set. `training` counts within them."""
    if representation.kind == "vectors":
        texts = [f"{dataset.name}:{issue.key}" for issue in dataset.issues]
    # Published weights give the same vectors whatever the split, so all splits then share one job.
    learned_from = training.tolist() if representation.learns else []
    arguments = replace(representation, label=""), [texts[row] for row in rows], learned_from
    return Job(_encode, arguments, libraries=_libraries(representation), issues=len(rows))


def vectors_of(values: Values) -> Any:
    """What `encoding_job` made, as a dense or a sparse matrix."""
    if "vectors" in values:
        return values["vectors"]
    return sparse.csr_array((values["data"], values["indices"], values["indptr"]), tuple(values["shape"]))


def _encode(representation: Representation, texts: list[str], training: list[int]) -> Values:
    vectors: Any = build_encoder(representation, [texts[row] for row in training]).encode(texts)
    if sparse.issparse(vectors):
        return {part: np.asarray(getattr(vectors, part)) for part in ("data", "indices", "indptr", "shape")}
    return {"vectors": vectors.astype(np.float32)}


def _libraries(representation: Representation) -> tuple[str, ...]:
    if representation.kind == "sbert":
        return ("onnxruntime",) if is_default(representation.origin) else ("sentence_transformers",)
    if representation.is_transformer:
        return f"{_PACKAGE}.bert", "transformers.models.bert.modeling_bert"
    return (f"{_PACKAGE}.words",)
