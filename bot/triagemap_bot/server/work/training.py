"""Train a repository's model, and start the jobs that were waiting for it."""

import logging
import time

from filelock import FileLock, Timeout

from triagemap_bot.server.logs import log
from triagemap_bot.server.queueing.jobs import Job, PostponedError
from triagemap_bot.server.work.context import Context, job_for, locate

QUOTA_SECONDS = 3600


def train(context: Context, job: Job) -> None:
    served = context.registry.get(job.repository)
    if served and served.trained_at < job.at:
        folder = context.settings.model_folder(served.id)
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(folder / "replica.lock", blocking=False):
                _train(context, job_for("train", served, rebuild=job.rebuild))
        except Timeout:
            raise PostponedError("Another replica is training this repository.", 30) from None
        finally:
            if context.registry.get(served.id) is None:  # Uninstalled meanwhile.
                context.forget(served.id)
    context.queue.release_waiting(job.repository)


def _train(context: Context, job: Job) -> None:
    began = time.time()
    with context.access.client(job.installation) as client:
        repository, _ = locate(client, job)
    job = job.model_copy(update={"name": repository.name})
    log("training begun", **job.fields)
    result = context.trainer.train(
        job, context.config_of(repository), lambda: bool(context.registry.get(job.repository))
    )
    context.registry.update(job.repository, name=repository.name, trained_at=began)
    context.shelf.drop_outdated()
    log("training done", **job.fields, seconds=round(time.time() - began, 1))
    for warning in result.warnings:
        log("training warning", logging.WARNING, **job.fields, warning=warning)
    if not result.whole:
        context.queue.add(job_for("train", job), delay=QUOTA_SECONDS)
