"""The peer: a plain sentence-transformers and MiniSom script. It needs the `encoders` extra.

python benchmarks/peer.py answer TITLE BODY
python benchmarks/peer.py train HISTORY.jsonl.gz
"""

import gzip
import json
import sys

from sentence_transformers import SentenceTransformer

encoder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
encoder.max_seq_length = 128

if sys.argv[1] == "answer":
    print(encoder.encode("\n".join(sys.argv[2:]), normalize_embeddings=True)[:3])
else:
    from minisom import MiniSom

    with gzip.open(sys.argv[2], "rt", encoding="utf-8") as lines:
        texts = [f"{issue['title']}\n{issue['body'] or ''}" for issue in map(json.loads, lines)]
    vectors = encoder.encode(texts, normalize_embeddings=True)
    som = MiniSom(15, 15, vectors.shape[1], sigma=3, topology="hexagonal", random_seed=0)
    som.train(vectors, len(vectors), random_order=True)
    print(som.get_weights().shape)
