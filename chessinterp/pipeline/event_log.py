"""Dagster's SQLite event log, much faster for runs with thousands of events.

Dagster builds a new SQLAlchemy engine for every event, and so compiles every statement afresh. It
also closes the file each time, which waits for the disk. This overrides a private method to keep
engines and connections; a test fails when Dagster changes it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import dagster as dg
import sqlalchemy
from dagster._core.storage.event_log.sqlite.sqlite_event_log import SqliteEventLogStorage
from dagster._core.storage.sqlite import SQLITE_BUSY_TIMEOUT_SECONDS

# These come once per partition, in a burst that some other event always ends.
_BURSTS = (
    dg.DagsterEventType.ASSET_MATERIALIZATION_PLANNED,
    dg.DagsterEventType.ASSET_MATERIALIZATION,
)


def _sync_on_close(connection: Any, _: Any) -> None:
    # With a write-ahead log, a power cut can then lose the last events but not damage the file.
    connection.execute("PRAGMA synchronous = NORMAL")


class EngineReusingEventLog(SqliteEventLogStorage):
    def __init__(self, base_dir: str, inst_data: Any = None):
        self._engine = lru_cache(maxsize=8)(self._new_engine)
        self._connected: set[sqlalchemy.Engine] = set()
        self._in_burst = False
        super().__init__(base_dir, inst_data)

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> "EngineReusingEventLog":
        return cls(inst_data=inst_data, **config_value)

    def store_event(self, event: dg.EventLogEntry) -> None:
        self._in_burst = event.dagster_event_type in _BURSTS
        super().store_event(event)

    def _new_engine(self, shard: str) -> sqlalchemy.Engine:
        engine = sqlalchemy.create_engine(
            self.conn_string_for_shard(shard), connect_args={"timeout": SQLITE_BUSY_TIMEOUT_SECONDS}
        )
        sqlalchemy.event.listen(engine, "connect", _sync_on_close)
        return engine

    @contextmanager
    def _connect(self, shard: str) -> Iterator[sqlalchemy.Connection]:
        with self._db_lock:
            engine = self._engine(shard)
            self._connected.add(engine)
            try:
                if shard not in self._initialized_dbs:
                    self._initdb(engine)
                    self._initialized_dbs.add(shard)
                with engine.connect() as connection, connection.begin():
                    yield connection
            finally:
                # The UI follows a run by watching its file, which changes only when it is closed.
                while self._connected and not self._in_burst:
                    self._connected.pop().dispose()
