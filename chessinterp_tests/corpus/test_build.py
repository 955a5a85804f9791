import json
from collections import Counter

import chess
import polars as pl
import pytest
import zstandard

from chessinterp.boards.frames import BOARD_COLUMNS, boards_from_frame
from chessinterp.boards.identity import position_ids
from chessinterp.corpus import build as build_module
from chessinterp.corpus import ledger
from chessinterp.corpus.request import CorpusRequest, Filters, source_fingerprints
from chessinterp.corpus.schema import FRAMES, POSITIONS, polars_schema
from chessinterp.corpus.splits import SPLITS, split_of
from chessinterp.errors import ChessinterpError
from chessinterp_tests.corpus.helpers import CASES, CLEAN, build, pgn, random_pgn, save


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    return save(tmp_path_factory.mktemp("games"), random_pgn(0, 120))


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, games):
    return build(tmp_path_factory.mktemp("scratch"), games)


def id_in(split):
    return next(name for n in range(100) if split_of(name := f"Game{n:04}") == split)


def lichess_game(moves, split):
    return pgn(moves, Site=f"https://lichess.org/{id_in(split)}")


def likeness(board):
    """What the net sees of a position, worked out plainly."""
    board = board if board.turn == chess.WHITE else board.mirror()
    return min(board.board_fen(), board.transform(chess.flip_horizontal).board_fen())


def test_splits_have_their_shares_and_never_change():
    counts = Counter(split_of(f"game {number}") for number in range(20_000))
    assert [counts[split] / 20_000 for split in SPLITS] == pytest.approx(
        [0.7, 0.1, 0.1, 0.1], abs=0.01
    )
    assert "".join(split_of(str(number))[0] for number in range(20)) == "atttttttcttcsttactsc"


def test_frames_have_their_documented_columns(corpus):
    for name, columns in FRAMES.items():
        assert getattr(corpus, name).schema == polars_schema(columns)
    assert tuple(POSITIONS)[-len(BOARD_COLUMNS) :] == BOARD_COLUMNS
    assert json.loads(corpus.games["tags"][0]) == {"Event": "test"}


def test_natural_positions_are_those_of_a_plain_replay(corpus):
    expected = {}
    by_split = sorted(corpus.games.iter_rows(named=True), key=lambda g: SPLITS.index(g["split"]))
    for game in by_split:
        board = chess.Board()
        for move in game["moves"].split():
            board.push_uci(move)
            row = game["game_id"], board.ply(), board.fen(), game["split"], board.is_check()
            expected.setdefault(likeness(board), row)
    for fen, split in corpus.positions.filter(provenance="synthetic")["fen", "split"].rows():
        if displaced := expected.pop(likeness(chess.Board(fen)), None):
            assert SPLITS.index(split) < SPLITS.index(displaced[3])
    natural = corpus.positions.filter(provenance="natural")
    found = natural.select("game_id", "ply", "fen", "split", "in_check").rows()
    assert sorted(found) == sorted(expected.values())


def test_columns_agree_with_each_other(corpus):
    positions = corpus.positions
    boards = boards_from_frame(positions)
    assert positions["position_id"].to_list() == position_ids(boards).tolist()
    assert positions["position_id"].is_unique().all()
    assert positions["split"].to_list() == [split_of(name) for name in positions["game_id"]]


def test_synthetic_positions_are_a_valid_tenth_near_their_parents(corpus):
    synthetic = corpus.positions.filter(provenance="synthetic")
    assert len(synthetic) / len(corpus.positions) == pytest.approx(0.1, abs=0.02)
    assert set(synthetic["origin"]) == {"random_moves", "pieces_removed"}
    pairs = synthetic.join(corpus.positions.filter(provenance="natural"), on=["game_id", "ply"])
    for origin, fen, parent_fen in pairs["origin", "fen", "fen_right"].rows():
        board, parent = chess.Board(fen), chess.Board(parent_fen)
        assert board.is_valid(), fen
        if origin == "pieces_removed":
            assert board.piece_map().items() < parent.piece_map().items()
        else:
            assert 1 <= board.ply() - parent.ply() <= 4
            if board.ply() - parent.ply() == 1:
                assert fen in {after(parent, move) for move in parent.legal_moves}


def after(board, move):
    board = board.copy()
    board.push(move)
    return board.fen()


def test_a_shared_position_goes_to_the_first_split_whichever_game_comes_first(tmp_path):
    late, early = lichess_game("1. e4 e5 2. a3", "audit"), lichess_game("1. e3 e5 2. e4", "train")
    for text in (late + early, early + late):
        natural = build(tmp_path, save(tmp_path, text)).positions.filter(provenance="natural")
        # After 1. e4 e5, and after 1. e3 e5 2. e4, the colours are swapped.
        assert dict(natural["split"].value_counts().rows()) == {"train": 3, "audit": 2}


def test_batches_chunks_and_a_ledger_on_disk_change_nothing(tmp_path, monkeypatch, games, corpus):
    monkeypatch.setattr(build_module, "_BATCH_POSITIONS", 700)
    monkeypatch.setattr(build_module, "MAX_CHUNK_POSITIONS", 300)
    monkeypatch.setattr(ledger, "MAX_SLOTS_IN_MEMORY", 0)
    reports = []
    request = CorpusRequest(games=[games])
    chunks = list(build_module.build_corpus(request, tmp_path, lambda *at: reports.append(at)))
    assert max(len(chunk.positions) for chunk in chunks) == 300
    positions = pl.concat(chunk.positions for chunk in chunks)
    assert positions.sort("position_id").equals(corpus.positions.sort("position_id"))
    assert reports == sorted(reports)
    assert reports[-1] == (1000, 1000)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("cap", [100, 1234, 5000])
def test_a_cap_takes_as_many_whole_games_as_fit(tmp_path, games, cap):
    capped = build(tmp_path, games, max_positions=cap)
    assert capped.positions.equals(build(tmp_path, games, max_games=len(capped.games)).positions)
    one_more = build(tmp_path, games, max_games=len(capped.games) + 1)
    assert len(capped.positions) <= cap < len(one_more.positions)
    exact = build(tmp_path, games, max_positions=len(one_more.positions))
    assert exact.games.equals(one_more.games)


def test_a_cap_below_one_game_is_an_error(tmp_path, games):
    with pytest.raises(ChessinterpError, match="cap of 5 positions"):
        build(tmp_path, games, max_positions=5)


def test_a_cap_draws_on_sources_in_proportion_to_their_games_not_their_bytes(tmp_path):
    large = save(tmp_path, zstandard.compress(random_pgn(0, 120).encode()), "large")
    small = save(tmp_path, random_pgn(120, 40).replace(". ", ". {padding} "), "small")
    for cap in ({"max_games": 40}, {"max_positions": 2600}):
        taken = dict(build(tmp_path, large, small, **cap).sources["source", "accepted"].rows())
        assert (taken[large], taken[small]) == pytest.approx((30, 10), abs=1)


def test_a_game_given_twice_counts_once(tmp_path):
    save(tmp_path, CLEAN + pgn("1. d4 d5"), "folder/a.pgn")
    save(tmp_path, pgn("d2d4 d7d5", Round=2) + CLEAN, "folder/deeper/b.PGN")
    save(tmp_path, "not read", "folder/notes.txt")
    save(tmp_path, "not read", "folder/._a.pgn")
    puzzles = [CASES / "puzzles.csv", CASES / "puzzles_no_header.csv"]
    corpus = build(tmp_path, tmp_path / "folder", tmp_path / "folder/a.pgn", puzzles=puzzles)
    assert (len(corpus.games), len(corpus.puzzles)) == (4, 3)
    assert corpus.sources["accepted", "duplicates"].rows() == [(4, 0), (0, 4), (3, 0), (0, 3)]


@pytest.mark.parametrize(
    ("filters", "kept"),
    [
        ({"min_rating": 1500}, [2, 4]),
        ({"max_rating": 1500}, [1, 4]),
        ({"min_plies": 2}, [2, 3, 4]),
        ({"max_plies": 2}, [1, 2, 4]),
        ({"max_games_per_player": 1}, [1, 3, 4]),
    ],
)
def test_filters(tmp_path, filters, kept):
    text = (
        pgn("1. a3", White="a", Black="?", WhiteElo=1500, BlackElo=1499)
        + pgn("1. b3 b6", White="b", Black="a", WhiteElo=1500, BlackElo=2000)
        + pgn("1. c3 c6 2. c4", White="b", Black="?", WhiteElo=1500, BlackElo="?")
        + pgn("1. d3 d6", White="a", RandomOpeningPlies=1)
    )
    corpus = build(tmp_path, save(tmp_path, text), filters=Filters(**filters))
    assert corpus.games["game_number"].to_list() == kept
    assert corpus.sources["filtered"].item() == 4 - len(kept)


def test_an_empty_range_is_refused():
    with pytest.raises(ValueError, match="min_rating"):
        Filters(min_rating=2000, max_rating=1000)


def test_fingerprints_follow_content(tmp_path):
    path = save(tmp_path, CLEAN, "folder/a.pgn")
    request = CorpusRequest(games=[str(tmp_path / "folder"), "lichess:2013-01"])
    before = source_fingerprints(request)
    assert list(before) == [path, "lichess:2013-01"]
    save(tmp_path, CLEAN, "folder/a.pgn")
    assert source_fingerprints(request) == before
    save(tmp_path, CLEAN.replace("1900", "1901"), "folder/a.pgn")
    assert source_fingerprints(request)[path] != before[path]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("missing.pgn", "missing.pgn: no such file"),
        (".", "holds no .pgn"),
        ("lichess:2013-13", "written like"),
        ("lichess", "name a month"),
    ],
)
def test_a_source_that_is_not_there_is_named(tmp_path, monkeypatch, source, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ChessinterpError, match=message):
        source_fingerprints(CorpusRequest(games=[source]))
