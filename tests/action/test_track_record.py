"""The training summary's account of the bot's own past suggestions."""

from tests.fake_github.state import ACTIONS_BOT
from triagemap_bot.github.marker import Marker, with_marker


def test_suggestions_are_kept_corrected_or_unknown(cli, fake_github, made_up, actions):
    fake_github.load(made_up(30))

    def answered(**marker):
        issue = fake_github.repository.open_issue("Sync hangs")
        fake_github.sleep(30)
        issue.comment(with_marker("Hello", Marker(issue=str(issue.number), **marker)), ACTIONS_BOT)
        for name in marker.get("applied_labels", ()):
            issue.label(name, ACTIONS_BOT)
        fake_github.sleep(30)
        return issue

    advice = {"applied_labels": ("area/sync",), "suggested_people": ("example-dev-1",), "similar": ("3",)}
    kept, corrected, _untouched, duplicate = (answered(**advice) for _ in range(4))
    kept.assign("example-dev-1")
    kept.react(kept.comments[0], "+1")
    corrected.unlabel("area/sync")
    corrected.close(fixed_by="example-dev-2")
    corrected.react(corrected.comments[0], "-1")
    duplicate.close(duplicate_of=fake_github.repository.issues[3])
    answered(suggested_labels=("area/sync",)).label("area/editor")

    assert "Is it working?" in cli("train", "example/project", "--model", "model").out
    summary = actions.summary.read_text("utf-8")
    assert "| Labels added | 1 | 1 | 2 | 50% |" in summary
    assert "| Labels only suggested | 0 | 1 | 0 | 0% |" in summary
    assert "| People only suggested | 1 | 1 | 2 | 50% |" in summary
    assert "| Similar issues | 1 | 0 | 3 | 100% |" in summary
    assert "1 thumbs up, 1 thumbs down" in summary
