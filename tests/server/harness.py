"""Run real servers and a real PostgreSQL on loopback, against the fake GitHub. The benchmark uses this too."""

import hmac
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import requests
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.action.act import ending_yesterday
from triagemap.history.files import read_history

SECRET, TOKEN = "the-webhook-secret", "the-api-token"
# Only ever reached when something is broken, so it can be generous to a busy machine.
PATIENCE = 240


@cache
def example_history():
    return ending_yesterday(list(read_history(Path(__file__).parents[2] / "examples" / "history.jsonl")))


@cache
def app_variables():
    key = rsa.generate_private_key(65537, 2048)
    pem = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
    )
    return {"TRIAGEMAP_APP_ID": "1", "TRIAGEMAP_PRIVATE_KEY": pem.decode(), "GITHUB_TOKEN": ""}


def open_twin(fake, repository=None, position=0):
    """Open an issue that repeats an earlier one, so that the bot is sure to comment."""
    repository = repository or fake.repository
    with fake.lock:
        earlier = [issue for issue in repository.issues.values() if not issue.author.startswith("newcomer")]
        original = earlier[-1 - position % len(earlier)]
        return repository.open_issue(original.title, original.body, by=f"newcomer-{len(repository.issues)}")


def answers(issue):
    return [comment for comment in issue.comments if comment.actor.endswith("[bot]")]


def signature(body, secret=SECRET):
    return "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    """`triagemap serve` in a process of its own. Keywords are further environment variables."""

    def __init__(self, fake, folder, **variables):
        self.fake, self.data = fake, Path(folder) / "data"
        self.log = Path(folder) / f"{uuid.uuid4().hex}.log"
        self.log.touch()
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("TRIAGEMAP_")}
        self.environment |= fake.environment() | {"TRIAGEMAP_DATA": str(self.data)}
        self.environment |= {"TRIAGEMAP_WEBHOOK_SECRET": SECRET, "TRIAGEMAP_API_TOKEN": TOKEN, **variables}
        self.command = [sys.executable, "-m", "triagemap_bot", "serve", "--port", "0"]
        self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def start(self):
        starts = len(self.events("serving"))
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(self.command, env=self.environment, stdout=log, stderr=log)
        self.url = f"http://127.0.0.1:{self.wait_for(lambda: self.events('serving')[starts:])[0]['port']}"
        self.wait_for(lambda: requests.get(f"{self.url}/healthz", timeout=PATIENCE).ok)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def events(self, name):
        lines = self.log.read_text().split("\n")[:-1]
        return [json.loads(line) for line in lines if f'"event": "{name}"' in line]

    def post(self, event, body, **headers):
        headers = {"X-GitHub-Event": event, "Content-Type": "application/json", **headers}
        if "X-Hub-Signature-256" not in headers:
            headers["X-Hub-Signature-256"] = signature(body)
        headers["X-GitHub-Delivery"] = str(uuid.uuid4())
        return requests.post(f"{self.url}/webhook", body, headers=headers, timeout=PATIENCE)

    def deliver(self, payload, event="issues"):
        reply = self.post(event, json.dumps(payload).encode())
        assert reply.status_code == 202, reply.text

    def tell(self, issue, action="opened", **details):
        with self.fake.lock:
            payload = self.fake.webhook(action, issue, **details)
        self.deliver(payload)
        return issue

    def install(self, *repositories):
        with self.fake.lock:
            installation = self.fake.install(*repositories)
        self.deliver(self.fake.installation_webhook("created", installation), "installation")
        return installation

    def api(self, path, verb="GET", **options):
        headers = {"Authorization": f"Bearer {TOKEN}"}
        return requests.request(verb, self.url + path, headers=headers, timeout=PATIENCE, **options)

    def jobs(self):
        lines = (line.split('"') for line in self.api("/metrics").text.split("\n") if line.startswith("triagemap_jobs"))
        return {state: int(float(count.split()[1])) for _, state, count in lines}

    def settle(self, patience=PATIENCE):
        """Wait until no job is left but those set aside."""
        self.wait_for(lambda: not any(count for state, count in self.jobs().items() if state != "failed"), patience)

    def wait_for(self, condition, patience=PATIENCE):
        began = time.monotonic()
        while not (result := condition()):
            waited = time.monotonic() - began
            assert self.process.poll() is None and waited < patience, self.log.read_text()[-6000:]
            time.sleep(min(0.02 + waited / 20, 1))
        return result


def postgres_programs():
    """Debian keeps them off the PATH."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    return next((Path(program).parent for program in found if program), None)


@contextmanager
def postgres():
    """Yields the URL of a new, empty cluster."""
    # PostgreSQL refuses to run as root, and its user could not enter pytest's folders.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [postgres_programs() / program, "--pgdata", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        port = free_port()
        run("initdb", "--username=triagemap", "--auth=trust", "--no-sync", "--encoding=UTF8")
        run("pg_ctl", "start", "--log", f"{folder}/log", "-o", f"-h 127.0.0.1 -p {port} -k {folder}")
        try:
            yield f"postgresql://triagemap@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "--mode=immediate")
