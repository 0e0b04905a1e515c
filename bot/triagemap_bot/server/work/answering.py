"""Answer an issue by the Action's flow, with a model that stays in memory between issues."""

import logging
import time
from functools import cached_property

from triagemap import Model
from triagemap_bot.github.client import GitHubClient
from triagemap_bot.github.repository import Repository
from triagemap_bot.server import metrics
from triagemap_bot.server.logs import log
from triagemap_bot.server.queueing.jobs import Job, PostponedError
from triagemap_bot.server.shelf import NoModelError
from triagemap_bot.server.work.context import Context, locate
from triagemap_bot.triage.adviser import Adviser
from triagemap_bot.triage.flow import LowQuotaError, Triage
from triagemap_bot.triage.report import headline

LOW_QUOTA_WAIT = 600


class _WarmTriage(Triage):
    def __init__(self, context: Context, job: Job, client: GitHubClient, repository: Repository) -> None:
        super().__init__(client, repository, context.config_of(repository), lambda _: self._model())
        self._context, self._job = context, job

    @cached_property
    def adviser(self) -> Adviser:
        return Adviser(self._load_model(self.config), self.repository, self.config)

    def _model(self) -> Model:
        shelved = self._context.shelf.get(self.repository.id)
        model = shelved.caught_up(self.reader, self._job.at)
        if shelved.outgrown:
            self._context.request_training(self.repository.id)
        return model


def answer(context: Context, job: Job) -> None:
    assert job.trigger
    with context.access.client(job.installation) as client:
        repository, live = locate(client, job)
        context.registry.add(repository.id, repository.name, job.installation, job.at)
        if live is None:
            log("issue gone", **job.fields)
            return
        try:
            outcome = _WarmTriage(context, job, client, repository).answer(job.trigger, live)
        except LowQuotaError as error:
            raise PostponedError(str(error), LOW_QUOTA_WAIT) from error
        except NoModelError as error:
            context.request_training(repository.id, urgent=True)
            # The training's end starts the job. This delay matters only if that moment is missed.
            raise PostponedError(str(error), min(max(time.time() - job.at, 10), 600), for_model=True) from error
    seconds = time.time() - job.at
    metrics.ANSWER_SECONDS.observe(seconds)
    log("issue done", **job.fields, result=headline(outcome), seconds=round(seconds, 3))
    for warning in outcome.warnings:
        log("issue warning", logging.WARNING, **job.fields, warning=warning)
