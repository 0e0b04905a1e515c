"""Train in another process, of lower priority, so that answers wait for neither the processor nor the GIL."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from triagemap.errors import OutOfTimeError, TriagemapError
from triagemap_bot.config import Config
from triagemap_bot.github.errors import RateLimitError
from triagemap_bot.server.access import Access, NotInstalledError
from triagemap_bot.server.logs import describe, start_logging
from triagemap_bot.server.queueing.jobs import Job, PostponedError
from triagemap_bot.server.settings import ServerSettings

# The process outlives a job, since importing its libraries takes longer than training a small repository.
IDLE_SECONDS = 20
# A huge repository then makes way for the others, and goes on later from where it was.
TIME_BUDGET = 1800


@dataclass(frozen=True)
class Result:
    warnings: tuple[str, ...] = ()
    whole: bool = True
    """False where the quota or the time ran out before every issue was fetched."""
    error: str | None = None
    wait: float | None = None
    """With an error that is no failure: the seconds until it is worth going on."""


class Trainer:
    def __init__(self, settings: ServerSettings) -> None:
        self._settings = settings
        self._running: tuple[BaseProcess, Connection] | None = None
        self._lock = threading.Lock()
        self._used_at = 0.0
        self._closed = False

    def train(self, job: Job, config: Config, still_wanted: Callable[[], bool]) -> Result:
        with self._lock:
            try:
                result = self._exchange(job, config, still_wanted)
            except BaseException:
                self._stop()
                raise
            self._used_at = time.monotonic()
        if result.error:
            raise TriagemapError(result.error) if result.wait is None else PostponedError(result.error, result.wait)
        return result

    def stop_if_idle(self) -> None:
        if self._lock.acquire(blocking=False):
            if time.monotonic() - self._used_at > IDLE_SECONDS:
                self._stop()
            self._lock.release()

    def close(self) -> None:
        """A training that is cut short goes back to the queue. What it fetched and embedded is kept."""
        self._closed = True
        with self._lock:
            self._stop()

    def _exchange(self, job: Job, config: Config, still_wanted: Callable[[], bool]) -> Result:
        with suppress(EOFError, ConnectionError):
            process, pipe = self._running = self._running or self._start()
            pipe.send((job, config))
            while process.is_alive():
                if pipe.poll(0.5):
                    result: Result = pipe.recv()
                    return result
                if self._closed:
                    raise PostponedError("The server is stopping.", 1)
                if not still_wanted():
                    raise NotInstalledError("The repository was removed during its training.")
        raise TriagemapError("The training process died. The machine may have too little memory for this repository.")

    def _start(self) -> tuple[BaseProcess, Connection]:
        if self._closed:
            raise PostponedError("The server is stopping.", self._settings.drain_seconds)
        spawning = multiprocessing.get_context("spawn")
        ours, theirs = spawning.Pipe()
        # A daemon could have no workers of its own.
        process = spawning.Process(target=_serve, args=(self._settings, theirs), daemon=False)
        process.start()
        theirs.close()
        return process, ours

    def _stop(self) -> None:
        if self._running:
            (process, pipe), self._running = self._running, None
            process.terminate()
            process.join()
            with suppress(ProcessLookupError, PermissionError):
                assert process.pid
                os.killpg(process.pid, signal.SIGTERM)
            pipe.close()


def _serve(settings: ServerSettings, pipe: Connection) -> None:
    # A group of its own, so that its workers can be ended with it.
    os.setpgid(0, 0)
    os.nice(10)
    threading.Thread(target=_end_with_server, daemon=True).start()
    start_logging()
    access = Access(settings)
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(_train(settings, access, *pipe.recv()))


def _end_with_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os.killpg(os.getpid(), signal.SIGTERM)


def _train(settings: ServerSettings, access: Access, job: Job, config: Config) -> Result:
    from triagemap_bot.github.store import IssueStore
    from triagemap_bot.models import store_path
    from triagemap_bot.models.gathering import Budget
    from triagemap_bot.models.training import train_repository

    folder, budget = settings.model_folder(job.repository), Budget(deadline=time.monotonic() + TIME_BUDGET)
    try:
        with access.client(job.installation, max_wait=65) as client:
            trained = train_repository(client, job.name, folder, config, budget=budget, rebuild=job.rebuild)
        with IssueStore(store_path(folder)) as store:
            return Result(tuple(trained.warnings), store.state.backfilled)
    except RateLimitError as error:
        return Result(error=str(error), wait=error.wait)
    except OutOfTimeError as error:
        return Result(error=str(error), wait=1)
    except Exception as error:
        return Result(error=describe(error))
