"""Games as Hugging Face holds them: Parquet, with a column per PGN tag and `movetext`."""

import datetime
from collections.abc import Iterator
from typing import Any

from chessinterp.corpus.pgn import PgnReader
from chessinterp.corpus.records import Game, Rejection
from chessinterp.corpus.text import LocalFile
from chessinterp.errors import ChessinterpError

_MAGIC = b"PAR1"
_BATCH_ROWS = 256
_BUFFER_BYTES = 1 << 20


def is_parquet(name: str) -> bool:
    return LocalFile(name).fetch(len(_MAGIC)) == _MAGIC


def parquet_games(name: str) -> Iterator[tuple[float, Game | Rejection]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(name, buffer_size=_BUFFER_BYTES, pre_buffer=False) as file:
            if "movetext" not in file.schema_arrow.names:
                raise ChessinterpError(f"{name} has no movetext column, so it holds no games")
            reader, total = PgnReader(name), file.metadata.num_rows
            batches = file.iter_batches(_BATCH_ROWS, use_threads=False)
            for index, row in enumerate(row for batch in batches for row in batch.to_pylist()):
                movetext = row.pop("movetext") or ""
                tags = {tag: _tag_value(value) for tag, value in row.items() if value is not None}
                text = movetext if isinstance(movetext, bytes) else str(movetext).encode()
                yield index / total, reader.read_movetext(tags, text)
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise ChessinterpError(f"{name} is truncated or damaged Parquet: {error}") from None


def _tag_value(value: Any) -> str:
    return value.strftime("%Y.%m.%d") if isinstance(value, datetime.date) else str(value)
