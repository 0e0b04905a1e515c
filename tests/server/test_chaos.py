"""500 deliveries, with repeats, reordering, GitHub's faults and ten kills: nothing is lost, and nothing doubled."""

import random
from collections import Counter
from contextlib import ExitStack, suppress
from subprocess import TimeoutExpired

import pytest

from tests.server.harness import Server, answers, app_variables, example_history, open_twin
from triagemap_bot.github.marker import read_marker

pytestmark = pytest.mark.slow
ISSUES, DELIVERIES, KILLS, FAULTS = 200, 500, 10, 40
TROUBLES = [
    ("502", "", {}),
    ("504", "graphql", {"times": 3}),
    ("502-after", "POST .*/comments", {}),
    ("502-after", "POST .*/labels", {}),
    ("timeout-after", "POST .*/comments", {"seconds": 0.3}),
    ("secondary", "POST /repos", {"seconds": 1}),
    ("primary", "graphql", {"seconds": 1}),
    ("partial", "Start", {}),
]


def chaos(github, servers, doomed_to_stay_down=None):
    chance = random.Random(5)
    repositories = [github.repository, github.add_repository("example/other", example_history()[-100:])]
    # These are filed before the installation, so no sweep can cover up for a delivery that the queue lost.
    github.sleep(-60)
    issues = [open_twin(github, repositories[number % 2], number // 2) for number in range(ISSUES)]
    github.sleep(60)
    servers[0].install(*repositories)
    servers[0].settle()
    assert not any(map(answers, issues))

    payloads = [github.webhook("opened", issue) for issue in issues]
    payloads += [github.webhook("edited", issue) for issue in chance.sample(issues, 100)]
    payloads += chance.choices(payloads, k=DELIVERIES - len(payloads))
    chance.shuffle(payloads)
    kills, faults = sorted(chance.sample(range(20, DELIVERIES), KILLS)), chance.sample(range(DELIVERIES), FAULTS)
    for position, payload in enumerate(payloads):
        if position in faults:
            kind, on, options = chance.choice(TROUBLES)
            with github.lock:
                github.fail(kind, on, **options)
        chance.choice(servers).deliver(payload)
        if position in kills:
            for_good = doomed_to_stay_down and position == kills[KILLS // 2]
            victim = doomed_to_stay_down if for_good else chance.choice(servers)
            kill_at_work(github, victim, chance.choice(["Checks", "POST .*/comments", "POST .*/labels"]))
            servers.remove(victim) if for_good else victim.start()

    servers[0].settle()
    assert servers[0].api("/api/jobs").json() == []
    assert Counter(len(answers(issue)) for issue in issues) == {1: len(issues)}
    # A second comment would delete itself, so the timeline must show that there never was one.
    assert not any(item.kind == "CommentDeletedEvent" for issue in issues for item in issue.timeline)
    for issue in issues:
        (comment,) = answers(issue)
        promised = read_marker(comment.body, issue=str(issue.number), viewer_did_author=True, author_is_bot=True)
        assert sorted(issue.labels) == sorted(promised.applied_labels)
    assert any(issue.labels for issue in issues)


def kill_at_work(github, victim, request):
    """At a request of that kind, where one comes soon. GitHub then makes the write, and nobody hears of it."""
    with github.lock:
        trap = github.fail("none", request, before=victim.process.kill)
    with suppress(TimeoutExpired):
        victim.process.wait(3)
    with github.lock:
        trap.times = 0
        victim.kill()


def test_on_sqlite(github, tmp_path):
    with Server(github, tmp_path, **app_variables()) as server:
        chaos(github, [server])


def test_on_two_postgres_replicas_of_which_one_never_returns(github, tmp_path, database_url):
    variables = app_variables() | {"TRIAGEMAP_DATABASE_URL": database_url, "TRIAGEMAP_TAKEOVER_SECONDS": "15"}
    with ExitStack() as stack:
        replicas = [stack.enter_context(Server(github, tmp_path, **variables)) for _ in range(2)]
        chaos(github, list(replicas), doomed_to_stay_down=replicas[1])
        assert all(replica.events("issue done") for replica in replicas)
        assert any(replica.events("jobs taken over") for replica in replicas)
