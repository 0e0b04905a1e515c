"""`triagemap run`: answer the event of a GitHub Actions run."""

import json
import os
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from triagemap.errors import TriagemapError
from triagemap_bot.action import runner

if TYPE_CHECKING:
    from concurrent.futures import Future

    from triagemap import Model
    from triagemap_bot.config import Config
    from triagemap_bot.github.client import GitHubClient
    from triagemap_bot.github.repository import Repository
    from triagemap_bot.triage.events import Trigger
    from triagemap_bot.triage.flow import ChooseConfig

SCHEDULED_EVENTS = ("schedule", "workflow_dispatch")
NO_OUTPUTS: dict[str, object] = {"assignees": [], "labels": [], "similar": [], "area": None}


@click.command("run")
@click.option(
    "--model",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="The model's folder. Default: one in your cache.",
)
@click.option("--config", "config_file", type=click.Path(path_type=Path), help="Default: the repository's own config.")
@click.option("--dry-run", is_flag=True, help="Print the plan, and write nothing to GitHub.")
def command(folder: Path | None, config_file: Path | None, dry_run: bool) -> None:
    """Answer the issue of a workflow's event, or on a schedule the issues that were missed.

    Reads GITHUB_EVENT_NAME, GITHUB_EVENT_PATH, GITHUB_REPOSITORY and GITHUB_TOKEN.
    """
    event, repository = _variable("GITHUB_EVENT_NAME"), _variable("GITHUB_REPOSITORY")
    trigger = _trigger(event) if event in ("issues", "issue_comment") else None
    if trigger is None and event not in SCHEDULED_EVENTS:
        runner.set_outputs(NO_OUTPUTS)
        click.echo("This event needs no answer.")
        return
    from triagemap_bot.cli.model_folder import default_folder
    from triagemap_bot.config import read_config
    from triagemap_bot.github.client import GitHubClient

    choose_config = partial(_config, read_config(config_file) if config_file else None)
    with GitHubClient.from_environment() as client:
        folder = folder or default_folder(client, repository)
        if trigger:
            _answer(client, repository, trigger, folder, choose_config, dry_run)
        else:
            _answer_missed(client, repository, folder, choose_config, dry_run)


def _answer(
    client: "GitHubClient", repository: str, trigger: "Trigger", folder: Path, choose: "ChooseConfig", dry_run: bool
) -> None:
    from triagemap_bot.triage import report
    from triagemap_bot.triage.flow import Outcome, triage_issue

    with ThreadPoolExecutor(1) as pool:
        # The model loads while GitHub answers. Other events mostly turn out to need none.
        warming = [pool.submit(_warm_up, folder)] if trigger.reason == "opened" else []
        load_model = partial(_model, client, repository, folder, warming)
        try:
            outcome = triage_issue(client, repository, trigger, load_model, choose_config=choose, dry_run=dry_run)
        except TriagemapError as error:
            if dry_run:
                raise
            # A failed run mails the reporter, who can do nothing about it.
            outcome = Outcome(trigger.number, "It could not be answered.", warnings=[str(error)])
    for warning in outcome.warnings:
        runner.warn(warning)
    click.echo(report.as_text(outcome))
    runner.add_summary(report.as_summary(outcome))
    runner.set_outputs(report.as_outputs(outcome))


def _answer_missed(client: "GitHubClient", name: str, folder: Path, choose: "ChooseConfig", dry_run: bool) -> None:
    from triagemap_bot.github.errors import RateLimitError
    from triagemap_bot.github.reader import IssueReader
    from triagemap_bot.github.repository import read_repository
    from triagemap_bot.triage import report
    from triagemap_bot.triage.flow import LowQuotaError, Triage
    from triagemap_bot.triage.missed import answer_missed, installed_by

    runner.set_outputs(NO_OUTPUTS)
    count = 0
    try:
        repository = read_repository(IssueReader(client, name))
        load_model = partial(_model, client, name, folder, [])
        triage = Triage(client, repository, choose(repository), load_model, dry_run=dry_run, catch_up_limit=500)
        for outcome in answer_missed(triage, installed_by(folder)):
            for warning in outcome.warnings:
                runner.warn(warning)
            if report.has_news(outcome):
                count += 1
                click.echo(report.as_text(outcome))
                runner.add_summary(report.as_summary(outcome, rankings=False))
    except (LowQuotaError, RateLimitError) as error:
        runner.warn(f"{error} The next scheduled run answers the rest.")
    click.echo(f"{count} missed issue{'s' * (count != 1)} needed an answer.")


def _variable(name: str) -> str:
    if not (value := os.environ.get(name)):
        raise TriagemapError(f"Set {name}, as GitHub Actions does. To try a text by hand, use `triagemap suggest`.")
    return value


def _trigger(event: str) -> "Trigger | None":
    from triagemap_bot.triage.events import EventError, trigger_of

    path = Path(_variable("GITHUB_EVENT_PATH"))
    try:
        return trigger_of(event, json.loads(path.read_bytes()))
    except OSError as error:
        raise EventError(f"Cannot read the event {path}: {error.strerror}. Check GITHUB_EVENT_PATH.") from error
    except (ValueError, RecursionError) as error:
        raise EventError(f"The event {path} is not JSON: {error}.") from error


def _config(given: "Config | None", repository: "Repository") -> "Config":
    from triagemap_bot.config import CONFIG_PATH, Config, read_config

    if config := given or repository.config():
        return config
    # In a workflow, a file that the default branch lacks came from another branch, perhaps a fork's.
    return read_config(Path(CONFIG_PATH)) if not runner.in_actions() and Path(CONFIG_PATH).is_file() else Config()


def _warm_up(folder: Path) -> None:
    """The imports and the encoder are what take time, and they are kept. An error shows again in `_model`."""
    from triagemap import Model

    Model.load(folder)


def _model(
    client: "GitHubClient", repository: str, folder: Path, warming: "list[Future[None]]", config: "Config"
) -> "Model":
    wait(warming)
    from triagemap_bot.models.recovery import load_or_recover

    return load_or_recover(client, repository, folder, config)
