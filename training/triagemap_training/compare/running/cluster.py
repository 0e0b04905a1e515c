"""Run jobs on a Dask cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

from distributed import Client, KilledWorker
from joblib import parallel_config
from joblib._dask import DaskDistributedBackend

from triagemap.errors import TriagemapError
from triagemap_training.compare.running.jobs import WORKER_DIED, Result

CONNECT_SECONDS = 10


class _Backend(DaskDistributedBackend):  # type: ignore[misc]
    """joblib's own waits for ever on a task that the cluster gave up on. This reports it as a failed job."""

    def submit(self, batch: Any, callback: Callable[[Any], None]) -> Future[Any]:
        def report_failure(finished: Future[Any]) -> None:
            if error := finished.exception():
                reason = WORKER_DIED if isinstance(error, KilledWorker) else f"The cluster could not run it: {error!r}"
                callback([(key, Result(error=reason)) for _, (key, *_), _ in batch.items])

        future: Future[Any] = super().submit(batch, callback)
        future.add_done_callback(report_failure)
        return future


@contextmanager
def on_cluster(scheduler: str) -> Iterator[None]:
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise TriagemapError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from error
    with client:
        if not client.nthreads():
            raise TriagemapError(f"The Dask scheduler at {scheduler} has no workers. Start some, and run again.")
        with parallel_config(_Backend(client=client), n_jobs=-1):
            yield
