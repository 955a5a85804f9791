import hashlib
import inspect
import time
from uuid import uuid4

import dagster as dg
from dagster._core.events import EngineEventData, StepMaterializationData
from dagster._core.storage.event_log.sqlite.sqlite_event_log import SqliteEventLogStorage

from chessinterp.pipeline.event_log import EngineReusingEventLog
from chessinterp_tests.support import wait_until


def test_the_method_that_we_override_has_not_changed():
    """If this fails, compare the new method with pipeline/event_log.py, then update the hash."""
    source = inspect.getsource(SqliteEventLogStorage._connect)
    assert hashlib.sha256(source.encode()).hexdigest()[:16] == "b8435f2665689760"


def test_a_watcher_sees_a_burst_of_events_once_it_ends(tmp_path):
    def event(kind, data):
        happened = dg.DagsterEvent(kind.value, "job", event_specific_data=data)
        return dg.EventLogEntry(None, 10, "", run_id, time.time(), dagster_event=happened)

    run_id, seen = str(uuid4()), []
    writer, reader = (EngineReusingEventLog(str(tmp_path)) for _ in range(2))
    message = event(dg.DagsterEventType.ENGINE_EVENT, EngineEventData())
    writer.store_event(message)
    reader.watch(run_id, None, lambda entry, _: seen.append(entry))
    try:
        for partition in "abc":
            made = StepMaterializationData(dg.AssetMaterialization("scores", partition=partition))
            writer.store_event(event(dg.DagsterEventType.ASSET_MATERIALIZATION, made))
        writer.store_event(message)
        wait_until(lambda: len(seen) >= 5, seconds=60)
    finally:
        reader.dispose()
    assert [entry.dagster_event.partition for entry in seen] == [None, *"abc", None]
