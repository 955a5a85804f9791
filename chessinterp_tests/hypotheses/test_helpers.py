import chess
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chessinterp.hypotheses.geometry import FIXED, KINDS, KING_RELATIVE, SCALES, SIDES
from chessinterp.hypotheses.helpers import clip, count, graded, material
from chessinterp_tests.support import random_positions

# White's king is on the queenside, so White's squares are mirrored; Black's are only flipped.
BOARD = chess.Board("5rk1/1q3ppp/8/3N4/8/1P6/P1P3r1/1K1R4 w - - 0 1")


@pytest.mark.parametrize(
    ("perspective", "arguments", "expected"),
    [
        (chess.WHITE, ("our king", "g1"), 1),
        (chess.WHITE, ("our pawns", "f2-h3"), 3),
        (chess.WHITE, ("their rooks", "b2"), 1),
        (chess.WHITE, ("their rooks", "g2", "their"), 1),
        (chess.WHITE, ("our pawns", "just before king"), 2),
        (chess.WHITE, ("their pawns", "king's shield", "their"), 3),
        (chess.WHITE, ("their majors", "king's file"), 1),
        (chess.WHITE, ("all pieces",), 5),
        (chess.BLACK, ("our pawns", "f2-h2"), 3),
        (chess.BLACK, ("our rook", "g7"), 1),
        (chess.BLACK, ("their knights", "d4"), 1),
        (chess.BLACK, ("their men", "next to king", "their"), 2),
    ],
)
def test_squares_are_named_as_for_white_with_the_king_on_the_kingside(
    perspective, arguments, expected
):
    assert count(BOARD, perspective, *arguments) == expected


def test_material_scales_and_clip():
    assert material(BOARD, chess.WHITE, "their men") == 3 + 5 + 5 + 9
    assert material(BOARD, chess.WHITE, "our pieces", "a1-h4") == 5
    assert graded(BOARD, chess.WHITE, "our pawns", "height") == 1 + 2 + 1
    assert graded(BOARD, chess.BLACK, "their pawns", "depth") == 1 + 2 + 1
    assert graded(BOARD, chess.WHITE, "our knights", "king distance", king="their") == 3
    assert [clip(value, 0, 5) for value in (-1, 3, 9)] == [0, 3, 5]


@given(
    st.integers(0, 500),
    st.booleans(),
    st.sampled_from([f"{side} {kind}" for side in SIDES for kind in KINDS]),
    st.sampled_from([*FIXED, *KING_RELATIVE, "a1-c3", "g2", "e5-h8"]),
    st.sampled_from(SIDES[:2]),
)
def test_neither_colours_nor_a_mirror_change_an_answer(index, perspective, pieces, region, king):
    board = random_positions(4)[index % len(random_positions(4))]
    helper = graded if region in SCALES else count
    answer = helper(board, perspective, pieces, region, king)
    assert helper(board.mirror(), not perspective, pieces, region, king) == answer
    assert (
        helper(board.transform(chess.flip_horizontal), perspective, pieces, region, king) == answer
    )


@pytest.mark.parametrize(
    ("helper", "arguments", "message"),
    [
        (count, ("white rooks",), "white rooks"),
        (count, ("our rooks", "i9"), "not a square"),
        (count, ("our rooks", "a1", "enemy"), "king must be"),
        (count, ("our rooks", "height"), "graded"),
        (graded, ("our rooks", "a1-h4"), "graded"),
    ],
)
def test_a_wrong_name_is_named(helper, arguments, message):
    with pytest.raises(ValueError, match=message):
        helper(BOARD, chess.WHITE, *arguments)
