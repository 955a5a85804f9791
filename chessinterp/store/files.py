"""Writing files so that a reader sees each one whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from chessinterp.errors import ChessinterpError

PARTIAL_SUFFIX = ".partial"


@contextmanager
def partial_file(path: Path) -> Iterator[Path]:
    """A name beside `path` that no view reads. The file is gone afterwards."""
    partial = path.with_name(f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
    except OSError as error:
        raise ChessinterpError(f"Cannot write in {path.parent}: {error.strerror}.") from None
    finally:
        if partial.exists():
            partial.unlink()


def create_file(path: Path, content: bytes) -> bool:
    """False if the name is taken. Renaming over a Parquet file gives DuckDB's readers wrong rows
    without an error, so a name is never reused: linking fails where renaming would replace."""
    with partial_file(path) as partial:
        _write_durably(partial, content)
        return link_new(partial, path)


def link_new(existing: Path, path: Path) -> bool:
    try:
        path.hardlink_to(existing)
    except FileExistsError:
        return False
    return True


def replace_file(path: Path, content: bytes) -> None:
    """Never for Parquet that a view reads."""
    with partial_file(path) as partial:
        _write_durably(partial, content)
        partial.replace(path)


def _write_durably(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
