"""Serve a history file as the repository example/project, for any token."""

import argparse
import contextlib
import threading

from tests.fake_github import FakeGitHub
from triagemap.errors import TriagemapError

parser = argparse.ArgumentParser(prog="python -m tests.fake_github", description=__doc__)
parser.add_argument("history")
parser.add_argument("--port", type=int, default=0)
parser.add_argument("--no-validation", action="store_true", help="skip the checks against GitHub's specs")
parser.add_argument("--no-limits", action="store_true", help="switch off the hourly quotas and the write limits")
parser.add_argument("--enterprise", action="store_true", help="use Enterprise Server's paths and older schema")
options = parser.parse_args()
try:
    fake = FakeGitHub(
        options.history, port=options.port, validate=not options.no_validation, enterprise=options.enterprise
    )
except (TriagemapError, OSError) as error:
    parser.exit(2, f"{error}\n")
if options.no_limits:
    fake.limits.switch_off()
with fake, contextlib.suppress(KeyboardInterrupt):
    issues = f"{fake.api_url}/repos/example/project/issues"
    print("export", *(f"{name}={value}" for name, value in fake.environment().items()))
    print(f"""# Open an issue:   curl -H 'Authorization: token user:alice' {issues} -d '{{"title": "It crashes"}}'""")
    print(f"# Its event:       curl {fake.url}/_fake/webhook/example/project/NUMBER/opened")
    print(f"# Read results:    curl -H 'Authorization: token any' {issues}/NUMBER/comments")
    print(f"# Requests so far: curl {fake.url}/_fake/requests", flush=True)
    threading.Event().wait()
