"""Start the server's parts, keep its timers, and drain it when told to stop."""

import gc
import logging
import os
import resource
import signal
import socket
import sys
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import ExitStack, suppress

import uvicorn
from filelock import FileLock, Timeout

from triagemap.errors import EncoderError
from triagemap.text.encoders import probe_vectors
from triagemap_bot.server.access import Access, NotInstalledError
from triagemap_bot.server.database import open_database
from triagemap_bot.server.logs import describe, log, start_logging
from triagemap_bot.server.queueing.jobs import Job, Kind
from triagemap_bot.server.queueing.queue import JobQueue
from triagemap_bot.server.queueing.replicas import Replica
from triagemap_bot.server.registry import Registry
from triagemap_bot.server.settings import ServerSettings, SetupError
from triagemap_bot.server.shelf import Shelf
from triagemap_bot.server.web.app import create_app
from triagemap_bot.server.work import answering, training, upkeep
from triagemap_bot.server.work.context import Context
from triagemap_bot.server.work.trainer import Trainer

_WORK: dict[Kind, Callable[[Context, Job], None]] = {
    "answer": answering.answer,
    "train": training.train,
    "sweep": upkeep.sweep,
    "round": upkeep.run_round,
    "reconcile": upkeep.reconcile,
    "enrol": upkeep.enrol,
    "forget": upkeep.forget,
}


def serve(settings: ServerSettings, host: str, port: int) -> None:
    start_logging()
    _tune_process()
    access, shared = Access(settings), bool(settings.database_url)
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(host, port))
        _claim_folder(settings, stack, alone=not shared)
        engine = open_database(settings)
        # Alone, the server keeps one name, and DBOS resumes that name's jobs as soon as it starts.
        executor = uuid.uuid4().hex if shared else "only"
        queue = JobQueue(engine, executor, settings.attempts)
        context = Context(settings, access, Registry(engine), queue, Shelf(settings), Trainer(settings))
        app = create_app(context)
        web = uvicorn.Server(
            uvicorn.Config(app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=5)
        )
        for each in (signal.SIGTERM, signal.SIGINT):
            signal.signal(each, lambda *_: setattr(web, "should_exit", True))

        replica = Replica(engine, executor, settings.takeover_seconds) if shared else None
        if replica:
            replica.beat()
        queue.launch(lambda job: _work(context, job))
        stopping = threading.Event()
        if replica:
            _repeat(replica.interval, lambda: replica.watch(queue), threading.Event())
        queue.add(Job(kind="round"))
        _repeat(settings.sweep_seconds, lambda: _start_round(context), stopping)
        _repeat(5, context.trainer.stop_if_idle, stopping)
        threading.Thread(target=_load_encoder, args=[settings.encoder], daemon=True).start()
        # A full collection would stop every thread while it walked all that the libraries hold.
        gc.freeze()
        log("serving", host=host, port=listener.getsockname()[1], data=settings.folder, replica=executor)
        try:
            web.run([listener])
        finally:
            _drain(context, stopping)
        # A job that outlasted the drain is another process's from here on, and Python would wait for its thread.
        os._exit(0)


def _work(context: Context, job: Job) -> None:
    try:
        _WORK[job.kind](context, job)
    except NotInstalledError as error:
        log("job dropped", **job.fields, reason=str(error))


def _start_round(context: Context) -> None:
    """Every replica asks, under the same key, so one runs it and none has to lead."""
    context.shelf.drop_outdated()
    context.queue.add(Job(kind="round"), f"round:{int(time.time() // context.settings.sweep_seconds)}")


def _drain(context: Context, stopping: threading.Event) -> None:
    log("draining")
    stopping.set()
    deadline = time.monotonic() + context.settings.drain_seconds
    context.trainer.close()
    # Other replicas will take what is queued. Alone, it would wait for the next start.
    while not context.settings.database_url and context.queue.has_queued_answers() and time.monotonic() < deadline - 5:
        time.sleep(0.1)
    context.queue.close(deadline - time.monotonic())
    log("stopped")


def _repeat(seconds: float, action: Callable[[], None], stopping: threading.Event) -> None:
    def loop() -> None:
        while not stopping.wait(seconds):
            try:
                action()
            except Exception as error:
                log("timer failed", logging.WARNING, error=describe(error))

    threading.Thread(target=loop, daemon=True).start()


def _load_encoder(name: str) -> None:
    """Ahead of the first answer. If it fails, each job tries again."""
    try:
        probe_vectors(name)
    except EncoderError as error:
        log("encoder not loaded", logging.WARNING, error=describe(error))


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SetupError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _claim_folder(settings: ServerSettings, stack: ExitStack, *, alone: bool) -> None:
    try:
        # Models hold the text of private issues.
        for folder in (settings.folder, settings.folder / "models"):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if alone:
            stack.enter_context(FileLock(settings.folder / "server.lock", timeout=2))
    except Timeout:
        raise SetupError(f"Another server uses {settings.folder}. Replicas need TRIAGEMAP_DATABASE_URL.") from None
    except OSError as error:
        raise SetupError(
            f"Cannot use the data folder {settings.folder}: {error.strerror}. Set TRIAGEMAP_DATA."
        ) from None


def _tune_process() -> None:
    # Storing a delivery takes the GIL many times, and would wait 5 ms for a busy worker at each.
    sys.setswitchinterval(0.0005)
    # The usual limit of 1,024 open files would leave room for four models.
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (65_536 if hard < 0 else min(hard, 65_536), hard))
