"""Tell the other replicas that this one lives, and take over the jobs of those that went quiet."""

import logging
import math
import time
from datetime import timedelta

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from triagemap_bot.server.database import REPLICAS
from triagemap_bot.server.logs import log
from triagemap_bot.server.queueing.queue import JobQueue


class Replica:
    """For PostgreSQL only. All times in the table are the database's, so the machines' clocks need not agree."""

    def __init__(self, engine: sa.Engine, executor: str, takeover_seconds: float) -> None:
        self._engine, self._executor, self._patience = engine, executor, takeover_seconds
        self.interval = takeover_seconds / 6
        self._last_beat = self._connected_since = -math.inf

    def beat(self) -> None:
        row = insert(REPLICAS).values(id=self._executor, seen_at=sa.func.now())
        with self._engine.begin() as connection:
            connection.execute(row.on_conflict_do_update(index_elements=["id"], set_={"seen_at": sa.func.now()}))
        if (now := time.monotonic()) - self._last_beat > self._patience / 2:
            self._connected_since = now
        self._last_beat = now

    def watch(self, queue: JobQueue) -> None:
        self.beat()
        # After an outage of the database every replica looks dead, until each has had time to say otherwise.
        if self._last_beat - self._connected_since < self._patience:
            return
        busy = queue.busy_executors()
        with self._engine.begin() as connection:
            quiet = REPLICAS.c.seen_at < sa.func.now() - timedelta(seconds=self._patience)
            connection.execute(REPLICAS.delete().where(quiet))
            dead = busy - set(connection.scalars(sa.select(REPLICAS.c.id)))
        if dead:
            log("jobs taken over", logging.WARNING, replicas=sorted(dead), jobs=queue.take_over(dead))
