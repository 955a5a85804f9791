import random

import chess
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chessinterp.boards.batch import Boards
from chessinterp.boards.fen import to_fens
from chessinterp.corpus import notation
from chessinterp.corpus.games import parse_game, read_games
from chessinterp.corpus.pgn import MAX_GAME_BYTES, MAX_TAG_BYTES, PgnReader
from chessinterp.corpus.pgn_scanner import MAX_NESTING, MAX_PLIES
from chessinterp.corpus.records import Game, RecordError
from chessinterp.corpus.text import Block
from chessinterp.errors import ChessinterpError
from chessinterp_tests.corpus.helpers import CLEAN, pgn, random_game, save
from chessinterp_tests.support import random_positions

OPENING = ["e2e4", "e7e5", "g1f3"]


def outcomes(text, block_bytes=None):
    """Each game's moves, or the reason for its rejection."""
    data, size = text.encode(), block_bytes or len(text) * 4
    blocks = [Block(data[at : at + size], 0, 1) for at in range(0, len(data), size)]
    records = [record for _, record in PgnReader("input").read(blocks)]
    return [record.moves if isinstance(record, Game) else record.reason for record in records]


@pytest.mark.parametrize("form", [chess.Board.san, chess.Board.uci])
@pytest.mark.parametrize("seed", range(12))
def test_compiled_code_alone_replays_well_formed_games(monkeypatch, seed, form):
    monkeypatch.setattr(notation, "replay_plainly", None)
    board, words, fens = chess.Board(), [], [chess.STARTING_FEN]
    for move in random_game(seed, 300).move_stack:
        words.append(form(board, move))
        board.push(move)
        fens.append(board.fen())
    game = parse_game(" ".join(words))
    assert to_fens(game.boards) == fens
    assert game.moves == [move.uci() for move in board.move_stack]


def test_compiled_code_accepts_no_word_that_python_chess_reads_otherwise(monkeypatch):
    plainly, generator, accepted = notation.replay_plainly, random.Random(0), 0
    monkeypatch.setattr(notation, "replay_plainly", lambda *_: None)
    for board in generator.sample(random_positions(), 500):
        start, moves = Boards.from_chess([board]), list(board.pseudo_legal_moves)
        for move in generator.choices(moves, k=20):
            origin = chess.square_name(move.from_square)
            word = (
                generator.choice(["", "", board.piece_at(move.from_square).symbol().upper()])
                + generator.choice(["", "", origin, *origin, "b"])
                + generator.choice(["", "x"])
                + chess.square_name(generator.choice([move.to_square, generator.randrange(64)]))
                + generator.choice(["", "", "", "", "", "", "=Q", "n", "=K", "=", "+"])
            )
            for text in (word, generator.choice(["O-O", "O-O-O"])):
                if fast := notation.replay_words(start, [text]):
                    accepted += 1
                    boards, codes = plainly(start, [text])
                    assert np.array_equal(codes, fast[1]), (board.fen(), text)
                    assert to_fens(boards) == to_fens(fast[0])
    assert accepted > 500


@pytest.mark.parametrize(
    "movetext",
    [
        "1.e4 1...e5 2.Nf3",
        "1. e4 {a (comment [Event 1-0} e5 $14 (1... c5 {)} (1... e6 *) 2. d4) 2. Nf3!? ; Nc6\n",
        "1 e4 e5\n\n\n2 Nf3 +- 1/2-1/2 {after the result}",
        "1. e4\n\n1... e5 2. Nf3 N ½-½",
        "1. e2-e4 1…e7–e5 2. ♘g1-f3 ± 1–0",
        "```pgn\n1. Pe4\xa0e5 2. Nf3 +/=\n```",
        "% an escaped line\n1. e4 { over\n\ntwo lines\n[%clk 0:01] } e5 2. Nf3 0-1",
    ],
)
def test_movetext_as_people_write_it(movetext):
    assert parse_game(movetext).moves == OPENING


def test_castling_with_zeros_and_en_passant_remarks():
    game = parse_game("1. e4 Nf6 2. e5 d5 3. exd6 e.p. e6 4. Nf3 Bxd6 5. Be2 0-0 6. o-o")
    assert game.moves[4] == "e5d6"
    assert game.moves[-2:] == ["e8g8", "e1g1"]


def test_awkward_tags():
    text = '[Event "a \\"b\\" ]"] [Site "x"]\n\n[ White "Jo "K" Li" ]\n[Black "end \\"]\n1. e4 *'
    assert parse_game(text).tags == {
        "Event": 'a "b" ]',
        "Site": "x",
        "White": 'Jo "K" Li',
        "Black": "end \\",
    }
    assert parse_game('[Event "x"] [Round "1"] 1. e4 e5 2. Nf3 *').tags["Round"] == "1"
    assert parse_game('[Event "\\"x\\""] [Variant "Chess"] 1. e4 *').tags["Variant"] == "Chess"


def test_games_without_results_or_tags_stay_apart():
    assert outcomes("1. e4 e5 2. Nf3\n\n1. d4\n") == [OPENING, ["d2d4"]]
    assert outcomes('[Event "a"]\n[Event "b"]\n1. d4\n[Event "c"]\n') == [[], ["d2d4"], []]


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        (pgn("1. e4 e5 2. Ke3"), "illegal move 2. Ke3"),
        (pgn("1. e4 e5 2. Sf3"), "unreadable move 2. Sf3"),
        (pgn("1. e4 -- 2. d4"), "null move 1... --"),
        (pgn("1. Nf3 a6 2. d3 a5 3. Nd2"), "ambiguous move 3. Nd2"),
        (pgn("1. e4 { never closed"), "comment is never closed"),
        (pgn("1. e4 ( 1. d4"), "variation is never closed"),
        (pgn("1. e4", FEN="8/8/8/8/8/8/8/8 w - - 0 1"), "bad FEN tag: a side has no king"),
        (pgn("1. e4", Variant="Chess960"), "variant Chess960"),
        (pgn("1. e4" + "(" * (MAX_NESTING + 1) + ")" * (MAX_NESTING + 1)), "nested more than"),
        (pgn("Nf3 Nf6 Ng1 Ng8 " * (MAX_PLIES // 4) + "e4"), "half-moves"),
        (pgn("1. e4", Annotator="x" * MAX_TAG_BYTES), "tags have more than"),
        (pgn("1. e4 {" + "x" * 3 * MAX_GAME_BYTES + "}"), "bytes of text"),
    ],
    ids=lambda value: value[:24],
)
@pytest.mark.parametrize("block_bytes", [None, 1 << 18])
def test_a_bad_game_is_rejected_and_its_neighbours_are_read(game, reason, block_bytes):
    first, rejected, last = outcomes(pgn("1. d4") + game + pgn("1. e4 e5 2. Nf3"), block_bytes)
    assert (first, last) == (["d2d4"], OPENING)
    assert reason in rejected


def test_games_at_the_limits_are_read():
    text = pgn("Nf3 Nf6 Ng1 Ng8 " * (MAX_PLIES // 4) + "(" * MAX_NESTING + ")" * MAX_NESTING)
    assert len(parse_game(text).moves) == MAX_PLIES


@pytest.mark.parametrize("cut", ['[Site "https://lichess.org/Sample03', "22. Rg1", "22. Rg"])
def test_plain_text_that_is_cut_off_is_an_error(tmp_path, cut):
    path = save(tmp_path, CLEAN[: CLEAN.index(cut) + len(cut)])
    with pytest.raises(ChessinterpError, match="input is truncated: it ends in game 3"):
        list(read_games(path))


def test_ids_come_from_lichess_or_else_from_the_moves():
    def game_id(moves="1. e4", **tags):
        return parse_game(pgn(moves, **tags)).game_id

    assert game_id(Site="https://lichess.org/abcdEFGH/black#3") == "abcdEFGH"
    assert game_id(LichessURL="https://lichess.org/abcdEFGHwxyz") == "abcdEFGH"
    assert game_id(GameId="abcdEFGH") == "abcdEFGH"
    for site in ("https://lichess.org/analysis", "https://lichess.org/study/abcdEFGH", "Helsinki"):
        assert game_id(Site=site) == game_id("e2e4 {the same}")
    assert game_id(FEN=chess.STARTING_FEN) == game_id() != game_id("1. d4")
    assert game_id(FEN="4k3/8/8/8/8/8/4P3/4K3 w - - 0 1") != game_id()


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "no game"), (CLEAN, "more than one game"), ("1. e5", "illegal move 1. e5")],
    ids=["none", "several", "illegal"],
)
def test_a_pasted_game_must_be_one_legal_game(text, message):
    with pytest.raises(ChessinterpError, match=message):
        parse_game(text)


PIECES_OF_PGN = st.sampled_from(
    [*'{}()[];%*"\\$.\r\n\n ', "\ufeff", "\xa0", "½", "1.", "1-0", '[Event "x"]', "e4", "e5", "Nf3"]
)


@given(st.lists(PIECES_OF_PGN, max_size=60), st.integers(1, 40))
def test_where_blocks_end_makes_no_difference(pieces, block_bytes):
    text = CLEAN + "".join(pieces) + "\n"
    assert outcomes(text, block_bytes) == outcomes(text)


@given(st.text(max_size=12))
def test_any_word_is_a_move_a_remark_or_a_named_fault(word):
    try:
        boards, codes = notation.replay_words(notation.STANDARD_START, word.split())
    except RecordError as error:
        assert "move" in str(error)
    else:
        assert len(boards) == len(codes) + 1
