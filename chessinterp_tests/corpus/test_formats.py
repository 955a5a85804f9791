import bz2
import datetime
import gzip
import io
import lzma
import random
import zipfile

import polars as pl
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from chessinterp.boards.fen import to_fens
from chessinterp.corpus.fen_lists import read_fen_file
from chessinterp.corpus.games import read_games
from chessinterp.corpus.puzzles import read_puzzles
from chessinterp.corpus.records import Puzzle
from chessinterp.corpus.text import MAX_LINE_BYTES, Block, read_lines
from chessinterp.errors import ChessinterpError
from chessinterp_tests.corpus.helpers import CASES, CLEAN, FENS, PUZZLES, build, pgn, save

PACKERS = {
    "zstd": zstandard.ZstdCompressor(write_checksum=True).compress,
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
}
SAVED_AS = {
    **{name: lambda text, pack=pack: pack(text.encode()) for name, pack in PACKERS.items()},
    **{
        f"{name} in two parts": lambda text, pack=pack: (
            pack(text[:99].encode()) + pack(text[99:].encode())
        )
        for name, pack in PACKERS.items()
    },
    **{
        encoding: lambda text, encoding=encoding: text.encode(encoding)
        for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32")
    },
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "double spaced": lambda text: text.replace("\n", " \n\n"),
    "no last line end": str.rstrip,
    "dos end mark": lambda text: text + "\x1a",
    "code fence": lambda text: f"```text\n{text}```\n",
}
FEN_LIST = "\n".join(FENS) + "\n"


def games_of(path):
    return [(game.game_id, game.tags, game.moves) for game in read_games(str(path))]


def puzzles_of(path):
    return [
        (p.puzzle_id, p.game_id, p.fen, p.moves, p.rating, p.themes) if isinstance(p, Puzzle) else p
        for p in read_puzzles(str(path))
    ]


def fens_of(path):
    return [fen for _, boards in read_fen_file(path) for fen in to_fens(boards)]


@pytest.mark.parametrize("form", SAVED_AS)
def test_files_read_the_same_however_they_were_saved(tmp_path, form):
    for text, read in [(CLEAN, games_of), (PUZZLES, puzzles_of), (FEN_LIST, fens_of)]:
        expected = read(save(tmp_path, text))
        assert len(expected) == 3
        assert read(save(tmp_path, SAVED_AS[form](text))) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1", "utf-16"])
def test_names_keep_their_accents(tmp_path, encoding):
    (game,) = read_games(save(tmp_path, pgn("1. e4", White="Réti").encode(encoding)))
    assert game.players == ("Réti", None)


@pytest.mark.parametrize("packer", PACKERS)
def test_a_packed_file_that_is_cut_or_damaged_is_an_error(tmp_path, packer):
    packed = PACKERS[packer](CLEAN.encode())
    for size in (8, len(packed) // 2, len(packed) - 1):
        with pytest.raises(ChessinterpError, match="input is truncated"):
            games_of(save(tmp_path, packed[:size]))
    with pytest.raises(ChessinterpError, match=r"input is (damaged|truncated)"):
        games_of(save(tmp_path, packed[:200] + bytes(20) + packed[220:]))


def zipped(text):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("games.pgn", text)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (" \n\n", "holds no PGN game"),
        ("Dear all,\nthe games follow next week.\n", "holds no PGN game"),
        ("<html><body>404</body></html>", "holds no PGN game"),
        (random.Random(0).randbytes(50_000), "is not a text file"),
        (random.Random(0).randbytes(300), "is not a text file"),
        (zipped(CLEAN), "unpack"),
        (PUZZLES, "give it with --puzzles"),
        (b"PAR1 and no more", "truncated or damaged Parquet"),
    ],
    ids=range(9),
)
def test_a_wholly_unreadable_file_is_an_error_that_names_it(tmp_path, content, message):
    with pytest.raises(ChessinterpError, match=f"input.*{message}"):
        build(tmp_path, CASES / "clean.pgn", save(tmp_path, content))


def test_hugging_face_parquet_gives_the_same_corpus_as_pgn(tmp_path):
    movetexts = [line for line in CLEAN.splitlines() if line.startswith("1.")]
    table = pl.DataFrame(
        {
            "Site": [f"https://lichess.org/Sample0{number}" for number in range(1, 6)],
            "WhiteElo": pl.Series([1900, None, 1900, 1900, 1900], dtype=pl.Int16),
            "UTCDate": datetime.date(2024, 3, 1),
            "UTCTime": datetime.time(12, 30),
            "movetext": [*movetexts, "1. e4 { [%clk 0:01:00] } 1... e4 1-0", None],
        }
    )
    table.write_parquet(tmp_path / "games.parquet")
    corpus = build(tmp_path, tmp_path / "games.parquet")
    assert corpus.positions.equals(build(tmp_path, CASES / "clean.pgn").positions)
    assert corpus.games["white_elo"].to_list() == [1900, None, 1900, 1900]
    assert '"UTCDate":"2024.03.01","UTCTime":"12:30:00"' in corpus.games["tags"][0]
    assert corpus.rejected_games.drop("source").rows() == [(4, "illegal move 1... e4")]
    table.drop("movetext").write_parquet(tmp_path / "other.parquet")
    with pytest.raises(ChessinterpError, match="no movetext column"):
        games_of(tmp_path / "other.parquet")


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(",", ";"),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", " , "),
        lambda text: "Puzzles, 2024\n\n" + text.replace("PuzzleId,FEN", "Puzzle Id,fen") + ",,,\n",
        lambda text: "".join(",".join(row.split(",")[::-1]) + "\n" for row in text.splitlines()),
        lambda text: text.replace("middlegame short", '"middlegame\nshort"'),
        lambda text: text.replace(",1500,", ',"1,500",').replace(" - ", " – "),
        lambda text: text.replace(",1500,", ",1.5E+03,"),
        lambda text: text + text.splitlines()[0],
    ],
    ids=range(9),
)
def test_puzzles_that_have_been_through_a_spreadsheet(tmp_path, change):
    assert puzzles_of(save(tmp_path, change(PUZZLES))) == puzzles_of(CASES / "puzzles.csv")


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("g5f7 g8f7", "g5f7 g8g6", "illegal move 16... g8g6"),
        ("g5f7 g8f7 e2g4 c8g4", "", "needs a FEN"),
        ("r1bqr1k1", "r1bqr1k2", "not a FEN"),
        ("Smp02,", 'Smp02,"', "the row has 2 of 10 fields"),
        ("Smp02", "x" * MAX_LINE_BYTES, "the line has more than"),
    ],
    ids=range(5),
)
def test_a_bad_puzzle_is_rejected_and_the_rest_are_read(tmp_path, old, new, reason):
    first, rejection, last = puzzles_of(save(tmp_path, PUZZLES.replace(old, new)))
    assert (first[0], rejection.game_number, last[0]) == ("Smp01", 3, "Smp03")
    assert reason in rejection.reason


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN, "is not a puzzle CSV"),
        (PUZZLES.splitlines()[0], "holds no puzzle"),
        (PUZZLES[: PUZZLES.rindex(" e4f6")], "is truncated"),
    ],
    ids=range(3),
)
def test_a_file_that_is_not_a_whole_table_of_puzzles_is_an_error(tmp_path, text, message):
    with pytest.raises(ChessinterpError, match=f"input {message}"):
        puzzles_of(save(tmp_path, text))


def test_lists_of_positions_echo_each_fen_in_order(tmp_path):
    epd = FENS[1].rsplit(" ", 2)[0]
    text = f'Title\nfen,eval\n# a remark\n"{FENS[0]}",31\n'
    text += f'{epd} bm Nxf7; id "2";\n7\t{FENS[2]}\n{FENS[0]}'
    ((fens, boards),) = read_fen_file(save(tmp_path, text))
    assert fens == [FENS[0], epd, FENS[2], FENS[0]]
    assert to_fens(boards) == [FENS[0], f"{epd} 0 1", FENS[2], FENS[0]]
    corpus = build(tmp_path, save(tmp_path, text))
    assert corpus.positions["provenance"].to_list() == ["unknown"] * 3
    assert corpus.games.is_empty()


@pytest.mark.parametrize(
    "row",
    ["hello", "8/8/8/8/8/8/8/8 w - - 0 1", FENS[0].split()[0], FENS[0].replace(" w ", " x ")],
)
def test_a_bad_row_stops_a_trace_but_not_an_ingest(tmp_path, row):
    path = save(tmp_path, f"{FENS[0]}\n\n{row}\n{FENS[1]}\n")
    with pytest.raises(ChessinterpError, match="input, line 3: "):
        fens_of(path)
    corpus = build(tmp_path, path)
    assert corpus.positions["fen"].to_list() == FENS[:2]
    assert corpus.rejected_games["game_number"].to_list() == [3]


def test_a_bad_first_row_is_not_taken_for_a_header(tmp_path):
    with pytest.raises(ChessinterpError, match="input, line 1: not a FEN"):
        fens_of(save(tmp_path, f"not a fen\n{FENS[0]}\n"))


@given(st.text("ab\r\n", max_size=30), st.integers(1, 5))
def test_lines_do_not_depend_on_where_blocks_end(text, size):
    blocks = [Block(text[at : at + size].encode(), 0, 1) for at in range(0, len(text), size)]
    assert [line.text for line in read_lines(blocks)] == text.splitlines()
