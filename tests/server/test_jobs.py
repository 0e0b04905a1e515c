"""What becomes of a delivery once it is stored."""

import json

import pytest

from tests.server.harness import SECRET, TOKEN, answers, open_twin


@pytest.fixture
def fake(app_server):
    yield app_server.fake
    app_server.fake.faults.clear()


def test_a_redelivery_changes_nothing_and_an_edit_changes_the_one_comment(app_server, fake):
    issue = open_twin(fake, position=1)
    payload = fake.webhook("opened", issue)
    app_server.deliver(payload)
    app_server.settle()
    (comment,) = answers(issue)
    first, requests = comment.body, len(fake.requests)
    assert comment.actor == "triagemap[bot]"
    app_server.deliver(payload)
    app_server.settle()
    assert len(fake.requests) == requests

    issue.edit(fake.repository.issues[2].title, fake.repository.issues[2].body)
    app_server.tell(issue, "edited")
    app_server.settle()
    assert answers(issue) == [comment] and comment.body != first


def test_events_that_arrive_together_post_one_comment(app_server, fake):
    issue = open_twin(fake, position=2)
    for action in ("edited", "opened", "reopened"):
        app_server.tell(issue, action)
    app_server.settle()
    assert sum(request.path.endswith(f"/{issue.number}/comments") for request in fake.writes) == 1


def test_an_issue_since_training_is_found_although_its_delivery_never_came(app_server, fake):
    app_server.tell(open_twin(fake, position=3))
    app_server.settle()
    text = ("Dark mode makes the printed margins purple", "With dark mode on, every printed margin comes out purple.")
    earlier = fake.repository.open_issue(*text, by="newcomer-a")
    for position in range(15):
        open_twin(fake, position=position)
    later = app_server.tell(fake.repository.open_issue(*text, by="newcomer-b"))
    app_server.settle()
    assert f"[#{earlier.number}]" in answers(later)[0].body


def test_a_failing_job_is_set_aside_holds_up_no_other_and_can_be_retried(app_server, fake):
    doomed, by_redelivery, _, same_lane = (open_twin(fake, position=position) for position in range(4, 8))
    fake.fail("forbidden", f"/({doomed.number}|{by_redelivery.number})/comments", times=4)
    payload = fake.webhook("opened", by_redelivery)
    app_server.deliver(payload)
    app_server.tell(doomed)
    app_server.tell(same_lane)
    app_server.settle()
    failed = {job["issue"]: job for job in app_server.api("/api/jobs").json()}
    assert failed.keys() == {doomed.number, by_redelivery.number}
    assert "issues: write" in failed[doomed.number]["error"]
    assert (len(answers(doomed)), len(answers(same_lane))) == (0, 1)

    assert app_server.api(f"/api/jobs/{failed[doomed.number]['id']}/retry", "POST").status_code == 202
    app_server.deliver(payload)
    app_server.settle()
    assert (len(answers(doomed)), len(answers(by_redelivery))) == (1, 1)
    assert app_server.api("/api/jobs/retry", "POST").json() == {"jobs": 1}
    app_server.settle()
    assert app_server.api("/api/jobs").json() == []


def test_a_rate_limit_is_waited_out_and_is_no_failure(app_server, fake):
    issue = open_twin(fake, position=8)
    fake.fail("secondary", "POST .*/comments", seconds=1, times=2)
    app_server.tell(issue)
    app_server.settle()
    assert len(answers(issue)) == 1


def test_a_renamed_repository_is_followed_even_if_another_takes_its_name(app_server, fake):
    issue = open_twin(fake, position=9)
    payload = fake.webhook("opened", issue)
    fake.repository.rename("example/renamed")
    namesake = fake.add_repository("example/project")
    app_server.deliver(payload)
    app_server.settle()
    fake.repositories.remove(namesake)
    assert [each["name"] for each in app_server.api("/api/repositories").json()] == ["example/renamed"]
    assert len(answers(issue)) == 1
    fake.repository.rename("example/project")
    app_server.tell(issue, "edited")
    app_server.settle()


def test_neither_logs_nor_the_queue_hold_text_or_secrets(app_server, fake):
    issue = app_server.tell(open_twin(fake, position=10))
    app_server.post("issues", json.dumps({"action": "opened", "issue": {"number": issue.title}}).encode())
    app_server.settle()
    log = app_server.log.read_text()
    assert all({"time", "level", "event"} <= json.loads(line).keys() for line in log.splitlines())
    stored = b"".join(path.read_bytes() for path in app_server.data.glob("server.sqlite*"))
    for text in (issue.title, issue.body, SECRET, TOKEN, "ghs_1_", "PRIVATE KEY"):
        assert text not in log and text.encode() not in stored
