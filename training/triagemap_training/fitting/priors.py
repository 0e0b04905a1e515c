"""The built-in networks: all that a new repository has, and where every other one starts from.

`benchmarks/fit_priors.py` fits them. They must be fitted again whenever a signal changes.
"""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

from triagemap.scoring.scorer import Network

_FILE = Path(__file__).with_name("priors.json")


def load_priors() -> dict[str, Network]:
    return {
        task: Network(**{name: np.array(values, np.float32) for name, values in arrays.items()})
        for task, arrays in json.loads(_FILE.read_bytes()).items()
    }


def save_priors(networks: dict[str, Network]) -> None:
    rounded = {
        task: {name: array.astype(float).round(3).tolist() for name, array in asdict(network).items()}
        for task, network in networks.items()
    }
    _FILE.write_text(json.dumps(rounded, separators=(",", ":")) + "\n", "ascii")
