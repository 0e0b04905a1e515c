"""Repositories that come and go, and a server that stops and starts."""

import psutil
import pytest

from tests.server.harness import Server, answers, app_variables, example_history, open_twin
from triagemap.model.storage import current_generation

pytestmark = pytest.mark.slow


def names(server):
    return sorted(each["name"] for each in server.api("/api/repositories").json())


def test_a_plain_webhook_trains_answers_sweeps_and_drains(github, tmp_path):
    defaults = {"TRIAGEMAP_DATA": "", "XDG_DATA_HOME": str(tmp_path)}
    github.repository.files[".github/triagemap.yml"] = f"encoder: {tmp_path / 'not-for-a-repository-to-choose'}"
    outage = github.fail("502", times=float("inf"))
    with Server(github, tmp_path, **defaults) as server:
        first = server.tell(open_twin(github))
        server.wait_for(lambda: server.events("job failed"))
        outage.times = 0
        server.settle()
        assert len(answers(first)) == 1

        last = [server.tell(open_twin(github, position=position)) for position in range(1, 9)]
        server.process.terminate()
        assert server.process.wait(60) == 0
        assert [len(answers(issue)) for issue in last] == [1] * 8

        while_down = open_twin(github, position=10)
        server.start().settle()
        assert len(answers(while_down)) == 1
        assert len(server.events("training done")) == 1
    assert sum(bool(answers(issue)) for issue in github.repository.issues.values()) == 10


def test_timers_find_an_installation_a_missed_issue_and_a_model_that_is_due(github, tmp_path):
    timers = {"TRIAGEMAP_SWEEP_SECONDS": "2", "TRIAGEMAP_RETRAIN_SECONDS": "10"}
    with Server(github, tmp_path, **app_variables(), **timers) as server:
        installation = github.install(github.repository)
        server.wait_for(lambda: server.events("training done"))
        missed = open_twin(github)
        server.wait_for(lambda: answers(missed) and len(server.events("training done")) > 1)
        del github.installations[installation]
        server.wait_for(lambda: not names(server) and not list((server.data / "models").iterdir()))


def test_repositories_are_kept_apart_swapped_and_deleted(github, tmp_path):
    public = github.repository
    private = github.add_repository("example/private", example_history()[-60:], private=True)
    text = ("The unannounced product melts its charger", "The charger of the unannounced product melts overnight.")
    private.open_issue(*text)
    public.files[".github/triagemap.yml"] = "siblings: example/private\npublic_sources: example/private"
    with Server(github, tmp_path, **app_variables(), TRIAGEMAP_MODELS_IN_MEMORY="1") as server:
        installation = server.install(public, private)
        outside, inside = (server.tell(each.open_issue(*text, by="newcomer")) for each in (public, private))
        server.settle()
        assert "unannounced" in answers(inside)[0].body
        assert not any("unannounced" in each.body or "example/private" in each.body for each in answers(outside))
        assert "triagemap_models_in_memory 1.0" in server.api("/metrics").text

        def similar():
            reply = server.api("/api/repositories/example/project/suggest", "POST", json={"title": text[0]})
            return reply.text

        folder = server.data / "models" / str(public.id)
        assert "unannounced" in similar()
        payload = github.webhook("deleted", outside)
        outside.delete()
        server.deliver(payload)
        server.settle()
        assert "unannounced" not in similar()

        (folder / "current").write_text("damaged")
        assert server.api("/api/repositories/example/project/train", "POST").status_code == 202
        server.settle()
        assert current_generation(folder) != "damaged"

        # An event is only a reason to ask GitHub: this one is a replay, and the App is still installed.
        server.deliver(github.installation_webhook("deleted", installation), "installation")
        server.settle()
        assert names(server) == ["example/private", "example/project"]
        github.installations[installation] = [public]
        server.deliver(github.installation_webhook("removed", installation, [private]), "installation_repositories")
        server.settle()
        assert list((server.data / "models").iterdir()) == [folder]
        payload = github.installation_webhook("deleted", installation)
        del github.installations[installation]
        server.deliver(payload, "installation")
        server.settle()
        assert names(server) == [] and not folder.exists()


def test_a_training_holds_up_no_answer_and_ends_with_its_installation_or_its_server(github, tmp_path):
    other = github.add_repository("example/other", example_history()[-60:])
    with Server(github, tmp_path) as server:
        server.install(github.repository)
        server.settle()

        def stalled_training():
            stall = github.fail("timeout-after", "Listing", seconds=600)
            installation = server.install(other)
            server.wait_for(lambda: not stall.times)
            return installation

        installation = stalled_training()
        issue = server.tell(open_twin(github))
        server.wait_for(lambda: answers(issue))
        server.deliver(github.installation_webhook("deleted", installation), "installation")
        server.settle()
        assert [path.name for path in (server.data / "models").iterdir()] == [str(github.repository.id)]

        stalled_training()
        children = psutil.Process(server.process.pid).children(recursive=True)
        assert children
        server.kill()
        _, left = psutil.wait_procs(children, timeout=10)
        assert all(each.status() == psutil.STATUS_ZOMBIE for each in left)
        server.start().settle()
        assert current_generation(server.data / "models" / str(other.id))


def test_a_burst_in_one_repository_does_not_starve_another(github, tmp_path):
    quiet = github.add_repository("example/quiet", example_history()[-60:])
    with Server(github, tmp_path) as server:
        server.install(github.repository, quiet)
        server.settle()
        # Each of the burst's jobs hangs on its comment, so the backlog stays however fast this machine is.
        github.fail("timeout-after", "POST /repos/example/project/.*/comments", times=60, seconds=10)
        for position in range(60):
            server.tell(open_twin(github, position=position))
        issue = server.tell(open_twin(github, quiet))
        server.wait_for(lambda: answers(issue))
        assert server.jobs()["queued"] > 30
