"""Games from any source, whose format is known by its content."""

import re
from collections.abc import Generator, Iterator
from itertools import chain, islice

from chessinterp.corpus.downloads import open_source
from chessinterp.corpus.fen_lists import listed_positions
from chessinterp.corpus.parquet_games import is_parquet, parquet_games
from chessinterp.corpus.pgn import PgnReader
from chessinterp.corpus.puzzles import is_puzzle_table
from chessinterp.corpus.records import Game, ListedPosition, Rejection
from chessinterp.corpus.request import CorpusRequest, game_files, is_download
from chessinterp.corpus.text import BLOCK_BYTES, Block, read_blocks, read_lines
from chessinterp.errors import ChessinterpError

_SNIFFED_LINES = 200
_PGN_LINE = re.compile(r'\s*(\[\s*\w+\s*"|\{|1\.+\s*[a-hN][a-h1-8])')
_LIST_LINE = re.compile(r"(?:[pnbrqkPNBRQK1-8]{1,8}/){7}")

GameRecords = Generator[tuple[float, Game | ListedPosition | Rejection], None, None]


def read_games(source: str, request: CorpusRequest | None = None) -> Iterator[Game | Rejection]:
    """The games of a file, a folder or lichess:YYYY-MM, in order, repeats included.

    `request` says where downloads come from. Lists of positions hold no games.
    """
    for name in game_files((source,)):
        for _, record in game_records(name, request):
            if not isinstance(record, ListedPosition):
                yield record


def parse_game(text: str) -> Game:
    """One game, with or without tags, in SAN or UCI."""
    block = Block(text.encode(errors="replace") + b"\n", 0.0, 1.0)
    records = [record for _, record in islice(PgnReader("the game").read([block]), 2)]
    for record in records:
        if isinstance(record, Rejection):
            raise ChessinterpError(f"cannot read the game: {record.reason}")
    games = [record for record in records if isinstance(record, Game)]
    if len(games) != 1:
        raise ChessinterpError(f"the text holds {'more than one' if games else 'no'} game")
    return games[0]


def game_records(
    name: str, request: CorpusRequest | None = None, block_bytes: int = BLOCK_BYTES
) -> GameRecords:
    """The records of one file or download, each after the share of it that lies before."""
    if not is_download(name) and is_parquet(name):
        yield from parquet_games(name)
        return
    with open_source(name, request) as source:
        blocks = read_blocks(source, block_bytes)
        first = next(blocks)
        if _is_list(name, first):
            yield from listed_positions(chain([first], blocks))
        else:
            yield from _pgn_games(name, chain([first], blocks))


def _is_list(name: str, first: Block) -> bool:
    for _, _, line, _ in islice(read_lines([first]), _SNIFFED_LINES):
        if line is None or _PGN_LINE.match(line):
            break
        if is_puzzle_table(line):
            raise ChessinterpError(f"{name} holds puzzles: give it with --puzzles")
        if _LIST_LINE.search(line):
            return True
    return False


def _pgn_games(name: str, blocks: Iterator[Block]) -> GameRecords:
    """Text in which no tag and no legal game turns up is not PGN at all."""
    reader, held = PgnReader(name), []
    records = reader.read(blocks)
    for share, record in islice(records, _SNIFFED_LINES):
        held.append((share, record))
        if reader.found_tags or isinstance(record, Game):
            yield from chain(held, records)
            return
    cause = f" ({held[0][1].reason})" if held and isinstance(held[0][1], Rejection) else ""
    raise ChessinterpError(f"{name} holds no PGN game and no FEN{cause}")
