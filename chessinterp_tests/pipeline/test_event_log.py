import hashlib
import inspect

from dagster._core.storage.event_log.sqlite.sqlite_event_log import SqliteEventLogStorage


def test_the_method_that_we_override_has_not_changed():
    """If this fails, compare the new method with pipeline/event_log.py, then update the hash."""
    source = inspect.getsource(SqliteEventLogStorage._connect)
    assert hashlib.sha256(source.encode()).hexdigest()[:16] == "b8435f2665689760"
