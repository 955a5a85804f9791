"""All the sources of a request as one stream of records."""

import heapq
import os
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from operator import itemgetter

from chessinterp.corpus.games import game_records
from chessinterp.corpus.puzzles import puzzle_records
from chessinterp.corpus.records import Record
from chessinterp.corpus.request import CorpusRequest, game_files, puzzle_files
from chessinterp.corpus.text import BLOCK_BYTES

# The share of all the sources that has been read, the source's name, and the record.
Reading = tuple[float, str, Record]
_Reader = Callable[[str, CorpusRequest, int], Generator[tuple[float, Record], None, None]]

_TEXT_IN_MEMORY = 1 << 24  # shared among the sources that are read side by side


def read_sources(request: CorpusRequest) -> Generator[Reading, None, None]:
    """Under a cap, each source is as far advanced as the others, wherever the reader stops."""
    files: list[tuple[str, _Reader]] = [(name, game_records) for name in game_files(request.games)]
    files += [(name, puzzle_records) for name in puzzle_files(request.puzzles)]
    block_bytes = min(BLOCK_BYTES, _TEXT_IN_MEMORY // max(len(files), 1))
    with ExitStack() as stack:
        streams = [
            _named(name, stack.enter_context(closing(read(name, request, block_bytes))))
            for name, read in files
        ]
        if request.max_positions or request.max_games:
            yield from heapq.merge(*streams, key=itemgetter(0))
            return
        for index, stream in enumerate(streams):
            for share, name, record in stream:
                yield (index + share) / len(streams), name, record


def _named(name: str, records: Iterator[tuple[float, Record]]) -> Iterator[Reading]:
    name = os.fsencode(name).decode(errors="replace")  # a file name need not be UTF-8
    return ((share, name, record) for share, record in records)
