"""Dagster's SQLite event log, five times faster for runs with thousands of events.

Dagster builds a new SQLAlchemy engine for every event, and so compiles every statement afresh.
This overrides a private method to keep the engines; a test fails when Dagster changes it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import sqlalchemy
from dagster._core.storage.event_log.sqlite.sqlite_event_log import SqliteEventLogStorage
from dagster._core.storage.sqlite import SQLITE_BUSY_TIMEOUT_SECONDS


class EngineReusingEventLog(SqliteEventLogStorage):
    def __init__(self, base_dir: str, inst_data: Any = None):
        self._engine = lru_cache(maxsize=8)(self._new_engine)
        super().__init__(base_dir, inst_data)

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> "EngineReusingEventLog":
        return cls(inst_data=inst_data, **config_value)

    def _new_engine(self, shard: str) -> sqlalchemy.Engine:
        return sqlalchemy.create_engine(
            self.conn_string_for_shard(shard),
            # The UI follows a run by watching its file, which changes when a connection closes.
            poolclass=sqlalchemy.NullPool,
            connect_args={"timeout": SQLITE_BUSY_TIMEOUT_SECONDS},
        )

    @contextmanager
    def _connect(self, shard: str) -> Iterator[sqlalchemy.Connection]:
        with self._db_lock:
            engine = self._engine(shard)
            if shard not in self._initialized_dbs:
                self._initdb(engine)
                self._initialized_dbs.add(shard)
            with engine.connect() as connection, connection.begin():
                yield connection
