import csv

import chess
import chess.pgn
import polars as pl
import pytest

from chessinterp.corpus.games import read_games
from chessinterp.corpus.records import Rejection
from chessinterp.corpus.splits import split_of
from chessinterp.errors import ChessinterpError
from chessinterp_tests.corpus.helpers import CASES, FENS, build
from chessinterp_tests.support import shared_file

EXPECTED = list(csv.DictReader((CASES / "expected.tsv").read_text().splitlines(), delimiter="\t"))


def ingest(scratch, name):
    if name.endswith(".csv"):
        return build(scratch, puzzles=[CASES / name])
    return build(scratch, CASES / name)


@pytest.mark.parametrize("case", EXPECTED, ids=lambda case: case["file"])
def test_each_case_has_its_expected_result(tmp_path, case):
    if case["accepted"] == "error":
        with pytest.raises(ChessinterpError, match=f"{case['file']} is truncated"):
            ingest(tmp_path, case["file"])
        return
    corpus = ingest(tmp_path, case["file"])
    assert len(corpus.games) + len(corpus.puzzles) == int(case["accepted"])
    assert len(corpus.rejected_games) == int(case["rejected"])
    if reference := case["note"].partition("same positions as ")[2]:
        assert corpus.positions.equals(ingest(tmp_path, reference).positions)


def test_rejections_name_the_game_and_the_cause(tmp_path):
    for name, reason in [
        ("illegal_castling.pgn", "illegal move 2. O-O"),
        ("variant.pgn", "Atomic"),
    ]:
        corpus = ingest(tmp_path, name)
        ((source, number, found),) = corpus.rejected_games.rows()
        assert (source, number) == (str(CASES / name), 2)
        assert reason in found
        assert set(corpus.positions["game_id"]) == {"Sample01", "Sample03"}


def test_an_unknown_rating_is_null(tmp_path):
    games = ingest(tmp_path, "unknown_rating.pgn").games
    assert games.select("white_elo", "black_elo").rows() == [(None, 1950)] * 3


def test_a_set_up_game_has_unknown_provenance(tmp_path):
    positions = ingest(tmp_path, "from_position.pgn").positions.filter(game_id="Sample05")
    assert positions["provenance"].to_list() == ["unknown"] * 5


def test_a_puzzle_starts_after_its_first_move_and_takes_its_games_split(tmp_path):
    corpus = ingest(tmp_path, "puzzles.csv")
    games = {game.game_id: game for game in read_games(str(CASES / "clean.pgn"))}
    for puzzle in corpus.puzzles.iter_rows(named=True):
        assert (
            list(games[puzzle["game_id"]].boards.to_chess())[puzzle["ply"]].fen() == puzzle["fen"]
        )
        assert puzzle["split"] == split_of(puzzle["game_id"])
    natural = corpus.positions.filter(pl.col("provenance") == "natural")
    assert set(corpus.puzzles["fen"]) <= set(natural["fen"])
    assert len(natural) == 12
    assert not set(FENS) & set(natural["fen"])


def test_other_libraries_files_give_what_python_chess_finds():
    paths, rejected = sorted(shared_file("pgn_format").glob("*/*.pgn")), 0
    for path in paths:
        with path.open(encoding="utf-8-sig") as file:
            expected = list(iter(lambda file=file: chess.pgn.read_game(file), None))
        for game, reference in zip(read_games(str(path)), expected, strict=True):
            moves = list(reference.mainline_moves())
            if isinstance(game, Rejection):
                rejected += 1
                is_variant = reference.headers.get("Variant", "Standard") != "Standard"
                assert is_variant or reference.errors or chess.Move.null() in moves
                assert ("variant" if is_variant else "move") in game.reason
            else:
                assert game.moves == [move.uci() for move in moves], path
    assert len(paths) > 30
    assert rejected == 10
