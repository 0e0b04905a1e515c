"""Backtest the benchmark histories through the command line, and score them with the benchmark's own scorer.

    python -m benchmarks.accuracy WORK_FOLDER [CORPUS...] [--no-peers]

Embeddings are kept in the work folder, so a second run times the backtest alone.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from benchmarks.measuring import SHARED, TRIAGEMAP, run_measured

FAMILIES = {
    "bitcoin": r"^(GUI|Wallet|Tests|Build system|RPC/REST/ZMQ|P2P|Docs|Mining|Validation|Mempool|Consensus)$",
    "eclipse-jdt": "^component:",
    "hive": "^component:",
    "keycloak": "^team/",
    "rust": "^A-",
    "titanium": "^component:",
    "xamarin-studio": "^component:",
    "activemq": "^component:",
    "bitcoin-gui": "^(Bug|Feature)$",
    "junit": "^component:",
    "spring-boot": "^type:",
}


def backtest(corpus: str, work: Path, options: list[str]) -> dict:
    history, folder = SHARED / "corpora" / f"{corpus}.jsonl.gz", work / corpus
    folder.mkdir(parents=True, exist_ok=True)
    predictions = folder / "predictions.jsonl"
    outputs = ["--model", folder, "--predictions", predictions, "--html", folder / "report.html", "--json"]
    run = run_measured([*TRIAGEMAP, "backtest", history, *outputs, *options])
    (folder / "report.json").write_text(run.output)
    scorer = [sys.executable, SHARED / "bench" / "score.py", history, predictions, "--family", FAMILIES[corpus]]
    scores = json.loads(subprocess.check_output(scorer))
    return {"corpus": corpus, "seconds": round(run.seconds), "peak_mib": round(run.peak_mib), **scores}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("corpora", nargs="*", default=list(FAMILIES))
    arguments, passed_on = parser.parse_known_args()
    for name in arguments.corpora:
        print(json.dumps(backtest(name, arguments.work, passed_on)), flush=True)
