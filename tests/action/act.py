"""Run the workflows of `triagemap init` under act, in host mode, against the fake GitHub."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

from triagemap_bot.action.installation import workflows
from triagemap_bot.action.setup import PACKAGES

ROOT = Path(__file__).parents[2]
STAND_INS = Path(__file__).with_name("stand_ins")
ACTION = f"example/triagemap@{'a' * 40}"
# A step of the user's own, which shows what later steps are given.
READ_OUTPUTS = """\
        id: triagemap
      - run: echo "$OUTPUTS" > "$STAND_IN_STORE/outputs.json"
        env:
          OUTPUTS: ${{ toJSON(steps.triagemap.outputs) }}
"""


def ending_yesterday(issues):
    """The history moved in time, so that its people count as active today."""
    shift = datetime.now(UTC) - timedelta(days=1) - max(issue.updated_at or issue.created_at for issue in issues)
    dates = ("created_at", "updated_at", "closed_at")
    return [
        issue.replace(
            events=tuple(event.model_copy(update={"at": event.at + shift}) for event in issue.events),
            **{name: moment + shift for name in dates if (moment := getattr(issue, name))},
        )
        for issue in issues
    ]


@dataclass
class Run:
    passed: bool
    log: str
    records: list
    summary: str
    outputs: dict | None


class Act:
    """Every action is replaced by a local folder and every address is the fake's, so nothing reaches github.com."""

    def __init__(self, folder, fake, **options):
        self.folder, self.fake, self.store = folder, fake, folder / "store"
        self.action, self.workspace = folder / "action", folder / "workspace"
        self.store.mkdir()
        for part in (*PACKAGES, "requirements"):
            shutil.copytree(ROOT / part, self.action / part, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "action.yml", self.action)
        self.workflows = self.workspace / ".github/workflows"
        self.workflows.mkdir(parents=True)
        texts = workflows(ACTION, **options)
        texts["triagemap.yml"] += READ_OUTPUTS
        for name, text in texts.items():
            (self.workflows / name).write_text(text)
        used = re.findall(r"uses: actions/([\w-]+)[\w/]*@(\w+)", (ROOT / "action.yml").read_text() + str(texts))
        self._local = {ACTION: self.action} | {f"actions/{name}@{sha}": STAND_INS / name for name, sha in used}
        self._run_ids = count(1)

    def caches(self, kind=""):
        return sorted(self.store.glob(f"triagemap-{kind}*.tzst"))

    def train(self, event="workflow_dispatch", **inputs):
        return self.run(event, {"inputs": inputs, "repository": {"fork": False}})

    def run(self, event, payload):
        (self.folder / "event.json").write_text(json.dumps(payload))
        (self.store / "outputs.json").unlink(missing_ok=True)
        variables = self.fake.environment() | {"STAND_IN_STORE": self.store, "GITHUB_RUN_ID": next(self._run_ids)}
        command = [
            "act",
            event,
            "--json",
            "--eventpath",
            self.folder / "event.json",
            "-P",
            "ubuntu-latest=-self-hosted",
        ]
        command += ["--no-cache-server", "--cache-server-addr=127.0.0.1", "--artifact-server-addr=127.0.0.1"]
        command += ["--action-offline-mode", "--github-instance", self.fake.url.removeprefix("http://")]
        command += ["--action-cache-path", self.folder / "act", "--container-daemon-socket=-"]
        command += ["--secret", f"GITHUB_TOKEN={variables.pop('GITHUB_TOKEN')}"]
        command += [f"--env={name}={value}" for name, value in variables.items()]
        command += [f"--local-repository={name}={path}" for name, path in self._local.items()]
        # The runner has a bare Python, without the project's libraries.
        path = os.pathsep.join([str(Path(sys.base_prefix, "bin")), os.environ["PATH"]])
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GITHUB_")}
        environment |= {"PATH": path, "ACT_DISABLE_VERSION_CHECK": "1", "DOCKER_HOST": f"unix://{self.folder}/none"}
        done = subprocess.run(command, cwd=self.workspace, env=environment, capture_output=True, text=True, timeout=900)
        lines = (done.stdout + done.stderr).splitlines()
        records = [json.loads(line) if line.startswith("{") else {"msg": line} for line in lines]
        outputs = self.store / "outputs.json"
        return Run(
            done.returncode == 0,
            "\n".join(record["msg"].rstrip() for record in records),
            records,
            "".join(record["content"] for record in records if record.get("command") == "summary"),
            json.loads(outputs.read_text()) if outputs.exists() else None,
        )
