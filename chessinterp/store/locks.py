"""Runs share a warehouse; `gc` needs it alone. The system drops a lock when its process dies."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from chessinterp.errors import ChessinterpError
from chessinterp.store.warehouse import Warehouse

_LOCK_FILE = "lock"


@contextmanager
def in_use(warehouse: Warehouse) -> Iterator[None]:
    with (warehouse.folder / _LOCK_FILE).open("a+") as file:
        fcntl.flock(file, fcntl.LOCK_SH)
        yield


@contextmanager
def alone(warehouse: Warehouse) -> Iterator[None]:
    with (warehouse.folder / _LOCK_FILE).open("a+") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ChessinterpError(
                f"A run is writing to {warehouse.folder}. Try again when it has ended."
            ) from None
        yield
