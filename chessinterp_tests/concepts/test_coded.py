import random
from functools import cache

import chess
import numpy as np
import polars as pl
import pytest

from chessinterp.boards.batch import Boards
from chessinterp.concepts.catalog import CODED
from chessinterp.concepts.samples import Samples
from chessinterp_tests.concepts.plain import FAMILIES, plain_concepts
from chessinterp_tests.support import random_positions, shared_file

NAMES = [concept.name for concept in CODED]
by_family = pytest.mark.parametrize("family", [family.__name__ for family in FAMILIES])


def scattered(generator):
    """Kings and a few kinds of men on random squares: promoted pieces and endings of every sort."""
    kinds = generator.sample("ppnbrq", generator.randint(1, 6))
    board = chess.Board(None)
    squares = generator.sample(chess.SQUARES, generator.randint(2, 32))
    men = generator.choices([*kinds, *map(str.upper, kinds)], k=len(squares))
    for square, man in zip(squares, ["K", "k", *men], strict=False):
        if man not in "Pp" or 0 < chess.square_rank(square) < 7:
            board.set_piece_at(square, chess.Piece.from_symbol(man))
    return board


def as_samples(positions):
    return Samples(Boards.from_chess(positions), np.arange(len(positions)) % 2 == 0)


@cache
def varied_positions():
    generator = random.Random(0)
    return (*random_positions()[::7], *(scattered(generator) for _ in range(1200)))


@cache
def plain_values():
    return np.array([plain_concepts(b, row % 2 == 0) for row, b in enumerate(varied_positions())])


def differing(names, found, expected):
    return [name for name, a, b in zip(names, found.T, expected.T, strict=True) if (a != b).any()]


def names_of(family):
    return [concept.name for concept in CODED if concept.family == family]


@by_family
def test_family_equals_its_plain_version(family):
    names = names_of(family)
    expected = plain_values()[:, [NAMES.index(name) for name in names]]
    assert np.ptp(expected, axis=0).all(), "the positions leave a concept untested"
    assert not differing(names, as_samples(varied_positions()).concepts(names), expected)


@by_family
def test_family_ignores_colour_swap_and_mirroring(family):
    names, positions = names_of(family), varied_positions()
    samples = as_samples(positions)
    swapped = Samples(Boards.from_chess(b.mirror() for b in positions), ~samples.perspective)
    mirrored = as_samples([board.transform(chess.flip_horizontal) for board in positions])
    for twin in (swapped, samples.colour_swapped(), mirrored):
        assert not differing(names, twin.concepts(names), samples.concepts(names))


def test_no_concept_is_constant_or_a_duplicate_in_real_games():
    reference = pl.read_parquet(shared_file("reference/sf17_1_small_net.parquet"))
    fens = reference.filter(pl.col("source") == "real_game")["fen"]
    values = as_samples([chess.Board(fen) for fen in fens]).concepts(NAMES)
    seen = {}
    for name, column in zip(NAMES, values.T, strict=True):
        distinct, order = np.unique(column, return_inverse=True)
        assert len(distinct) > 1, name
        # A rising or falling function of another concept counts as a duplicate too.
        for ranks in (order, order.max() - order):
            assert seen.setdefault(ranks.tobytes(), name) == name


@pytest.mark.parametrize(
    ("fen", "expected"),
    [
        (chess.STARTING_FEN, {"own_material": 39, "own_mobility": 4, "phase": 24, "own_holes": 0}),
        ("r3k3/2N5/8/8/8/8/8/4K3 b - - 0 1", {"own_forks": 1, "their_material_en_prise": 5}),
        ("4k3/8/2n5/1B6/8/8/8/4K3 w - - 0 1", {"their_pinned_men": 1, "own_skewers": 1}),
        ("4k3/8/8/8/4N3/8/8/4R1K1 w - - 0 1", {"own_discovered_checks": 1, "own_castled_king": 1}),
        ("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", {"their_weak_back_rank": 1, "their_pawn_shield": 3}),
        ("8/8/8/5k2/P7/8/8/K7 w - - 0 1", {"own_runaway_passers": 0, "own_passed_pawns": 1}),
        ("8/8/8/6k1/P7/8/8/K7 w - - 0 1", {"own_runaway_passers": 1, "pawn_endgame": 1}),
        (
            "4k3/8/3p4/3Np3/4P3/8/8/4K3 w - - 0 1",
            {"own_knight_outposts": 1, "their_backward_pawns": 1, "own_isolated_pawns": 1},
        ),
    ],
)
def test_textbook_positions(fen, expected):
    values = as_samples([chess.Board(fen)]).concepts(list(expected))[0]
    assert dict(zip(expected, values.tolist(), strict=True)) == expected
