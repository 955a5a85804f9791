"""All the sources of a request as one stream of records."""

import heapq
from collections.abc import Generator, Iterator
from operator import itemgetter

from chessinterp.corpus.downloads import open_source
from chessinterp.corpus.games import game_records
from chessinterp.corpus.puzzles import puzzle_records
from chessinterp.corpus.records import Record
from chessinterp.corpus.request import CorpusRequest, game_files, puzzle_files
from chessinterp.corpus.text import BLOCK_BYTES, read_blocks

# The share of all the sources that has been read, the source's name, and the record.
Reading = tuple[float, str, Record]

_TEXT_IN_MEMORY = 1 << 24  # shared among the sources that are read side by side


def read_sources(request: CorpusRequest) -> Generator[Reading, None, None]:
    """Under a cap, each source is as far advanced as the others, wherever the reader stops."""
    games, puzzles = game_files(request.games), puzzle_files(request.puzzles)
    block_bytes = min(BLOCK_BYTES, _TEXT_IN_MEMORY // max(len(games) + len(puzzles), 1))
    streams = [_named(name, game_records(name, request, block_bytes)) for name in games]
    for name in puzzles:
        blocks = read_blocks(open_source(name, request), block_bytes)
        streams.append(_named(name, puzzle_records(name, blocks)))
    if request.max_positions or request.max_games:
        yield from heapq.merge(*streams, key=itemgetter(0))
        return
    for index, stream in enumerate(streams):
        for share, name, record in stream:
            yield (index + share) / len(streams), name, record


def _named(name: str, records: Iterator[tuple[float, Record]]) -> Iterator[Reading]:
    return ((share, name, record) for share, record in records)
