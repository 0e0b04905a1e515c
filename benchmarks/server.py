"""Measure the webhook server against the fake GitHub with its limits off. Exits 1 if a target is missed.

python -m benchmarks.server burst             20 new issues a second for a minute
python -m benchmarks.server idle HISTORY      from a delivery to its comment, one issue at a time
python -m benchmarks.server memory            200 small repositories

The fake and the sender run on the same machine as the server, and share its cores.
"""

import argparse
import json
import multiprocessing
import shutil
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from tests.action.act import ending_yesterday
from tests.fake_github import FakeGitHub
from tests.server.harness import Server, answers, app_variables, example_history, open_twin, signature
from triagemap.history.files import read_history

HOUR = 3600


def spread(seconds: list[float]) -> str:
    p50, p95, p99, most = np.percentile(seconds, [50, 95, 99, 100]) * 1000
    return f"p50 {p50:.0f} ms, p95 {p95:.0f} ms, p99 {p99:.0f} ms, slowest {most:.0f} ms"


def processor_seconds(server: Server) -> float:
    return sum(psutil.Process(server.process.pid).cpu_times()[:2])


def train(server: Server) -> None:
    server.install(server.fake.repository)
    server.settle(HOUR)
    points = server.fake.points
    print(f"Synced and trained in {server.events('training done')[0]['seconds']} s, for {points} API points")
    # Idle means that the training process has left.
    server.wait_for(lambda: len(psutil.Process(server.process.pid).children()) < 2)
    server.fake.requests.clear()


def acknowledgement(address: str, body: bytes) -> float:
    """On a new connection, as GitHub delivers."""
    headers = {"X-GitHub-Event": "issues", "X-Hub-Signature-256": signature(body)}
    began, connection = time.perf_counter(), HTTPConnection(address, timeout=60)
    connection.request("POST", "/webhook", body, headers)
    status = connection.getresponse().status
    connection.close()
    assert status == 202, status
    return time.perf_counter() - began


def send(address: str, bodies: multiprocessing.Queue, results: multiprocessing.Queue) -> None:
    """In its own process, or the fake's hold on the GIL would be timed. A slow reply delays no later delivery."""
    results.put("ready")
    with ThreadPoolExecutor(32) as pool:
        sent = [pool.submit(acknowledgement, address, body) for body in iter(bodies.get, None)]
    results.put([each.result() for each in sent])


def burst(server: Server, options: argparse.Namespace) -> bool:
    fake, spawning = server.fake, multiprocessing.get_context("spawn")
    fake.load(example_history())
    train(server)
    bodies, results = spawning.Queue(), spawning.Queue()
    spawning.Process(target=send, args=(server.url.removeprefix("http://"), bodies, results), daemon=True).start()
    results.get()
    issues, began, used = [], time.monotonic(), processor_seconds(server)
    for position in range(20 * options.seconds):
        time.sleep(max(0, began + position / 20 - time.monotonic()))
        with fake.lock:
            issues.append(open_twin(fake, position=position))
            bodies.put(json.dumps(fake.webhook("opened", issues[-1])).encode())
    bodies.put(None)
    sent = time.monotonic() - began
    waits = results.get(timeout=120)
    server.settle(HOUR)
    counts = Counter(len(answers(issue)) for issue in issues)
    posts = sum(request.path.endswith("/comments") for request in fake.writes)
    print(f"{len(waits)} deliveries in {sent:.1f} s. Acknowledged: {spread(waits)}")
    print(f"All done after {time.monotonic() - began:.0f} s. Issues by number of answers: {dict(counts)}")
    print(f"From delivery to done: {spread([event['seconds'] for event in server.events('issue done')])}")
    print(f"An issue cost {(processor_seconds(server) - used) / len(issues) * 1000:.0f} ms of processor time")
    return np.percentile(waits, 99) < 0.05 and counts[1] == posts == len(issues)


def idle(server: Server, options: argparse.Namespace) -> bool:
    fake = server.fake
    history = sorted(read_history(options.history), key=lambda issue: issue.filing_order)
    fake.load(ending_yesterday(history[: -options.issues]))
    if options.vectors:
        shutil.copytree(options.vectors, server.data / "models" / str(fake.repository.id) / "vectors")
    train(server)
    waits, used = [], processor_seconds(server)
    for done, report in enumerate(history[-options.issues :], 1):
        with fake.lock:
            issue = fake.repository.open_issue(report.title, report.body, by=report.reporter)
            body = json.dumps(fake.webhook("opened", issue)).encode()
        began = time.time()
        acknowledgement(server.url.removeprefix("http://"), body)
        time.sleep(1)
        server.wait_for(lambda done=done: len(server.events("issue done")) >= done)
        waits += [each.at - began for each in fake.writes if each.path.endswith(f"/{issue.number}/comments")]
    count, folder = options.issues, server.data / "models"
    print(f"{len(history) - count:,} issues in the model. It commented on {len(waits)} of {count} new ones.")
    print(f"From delivery to comment: {spread(waits)}")
    print(f"An issue cost {fake.points / count:.1f} API points and {len(fake.writes) / count:.1f} writes")
    print(f"and {(processor_seconds(server) - used) / count * 1000:.0f} ms of processor time, with the idle second")
    print(f"The server holds {tree_mebibytes(server):.0f} MiB, and the repository's files {mebibytes(folder):.0f} MiB")
    return np.percentile(waits, 95) < 0.25


def mebibytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 2**20


def tree_mebibytes(server: Server) -> float:
    """Resident memory of the server and all its children. Pages that they share count once for each."""
    root, total = psutil.Process(server.process.pid), 0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 2**20


def memory(server: Server, options: argparse.Namespace) -> bool:
    fake, samples, finished = server.fake, [], threading.Event()
    history, size = example_history(), options.size
    starts = [number % (len(history) - size + 1) for number in range(options.repositories)]
    repositories = [
        fake.add_repository(f"example/small-{number}", ending_yesterday(history[start : start + size]))
        for number, start in enumerate(starts)
    ]

    def sample() -> None:
        while not finished.wait(0.2):
            samples.append(tree_mebibytes(server))

    threading.Thread(target=sample, daemon=True).start()
    began = time.monotonic()
    server.install(*repositories)
    server.settle(HOUR)
    trained = len(server.events("training done"))
    print(f"Trained {trained} repositories of {size} issues in {time.monotonic() - began:.0f} s")
    issues = [server.tell(open_twin(fake, each, position)) for position in range(2) for each in repositories]
    server.settle(HOUR)
    finished.set()
    answered, server_alone = sum(len(answers(issue)) == 1 for issue in issues), psutil.Process(server.process.pid)
    print(f"Answered {answered} of {len(issues)} issues. Peak with the training process: {max(samples):.0f} MiB")
    print(f"The server alone: {server_alone.memory_info().rss / 2**20:.0f} MiB, {server_alone.num_fds():,} open files")
    print(f"Files: {mebibytes(server.data / 'models') / len(repositories):.1f} MiB a repository")
    return max(samples) < 1024 and trained == len(repositories) and answered == len(issues)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    parsers = {each: commands.add_parser(each.__name__) for each in (burst, idle, memory)}
    for measure, each in parsers.items():
        each.set_defaults(measure=measure)
    parsers[burst].add_argument("--seconds", type=int, default=60)
    parsers[idle].add_argument("history", type=Path)
    parsers[idle].add_argument("--issues", type=int, default=100, help="how many of the newest to hold back and open")
    parsers[idle].add_argument("--vectors", type=Path, help="saved vectors of this history, to skip embedding it")
    parsers[memory].add_argument("--repositories", type=int, default=200)
    parsers[memory].add_argument("--size", type=int, default=100, help="issues in each, up to 320")
    options = parser.parse_args()
    with TemporaryDirectory() as folder, FakeGitHub(validate=False) as fake:
        fake.limits.switch_off()
        with Server(fake, folder, **app_variables()) as server:
            met = options.measure(server, options)
    print("The target is met." if met else "The target is missed.")
    sys.exit(not met)


if __name__ == "__main__":
    main()
