"""What the pages say about the net, against plain computations."""

import re

import chess
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chessinterp.atlas import charts
from chessinterp.atlas.attribution import piece_effects
from chessinterp.atlas.site import Site
from chessinterp.atlas.units.evidence import _occupancy, read_evidence
from chessinterp.atlas.workbench.effects import unit_effects
from chessinterp.boards.batch import Boards
from chessinterp.boards.fen import boards_from_fens
from chessinterp.concepts.samples import Samples
from chessinterp.evaluation.pool import activation_on
from chessinterp.nnue.kernel import Kernel
from chessinterp.nnue.net import default_net
from chessinterp.nnue.regime import evaluation
from chessinterp_tests.support import random_positions

POSITIONS = random_positions()[::701]


@pytest.fixture(scope="module")
def kernel():
    return Kernel(default_net())


@pytest.mark.parametrize("zeroed", [(), ("factor_b03", "pair_07", "s6_fc0_02", "s6_fc1_08")])
def test_effects_equal_zeroing_one_unit_at_a_time(kernel, zeroed):
    boards = boards_from_fens(["r4rk1/pp3ppp/2n1b3/q1pp4/8/P1Q2NP1/1PP1PPBP/2KR3R b - - 0 15"])
    zeroed = [kernel.net.unit(name) for name in zeroed]

    def evaluated(units):
        return evaluation(kernel.trace(boards, dict.fromkeys(units, 0)))[0]

    effects = unit_effects(kernel, kernel.trace(boards), zeroed)
    assert len(effects) == 128 + 64 + 48
    assert np.count_nonzero(list(effects.values())) > 50
    for unit, effect in effects.items():
        assert effect == evaluated(set(zeroed) - {unit}) - evaluated({*zeroed, unit})


@pytest.mark.parametrize("name", ["factor_a07", "pair_07", "s6_fc0_03", "s6_skip"])
def test_a_pieces_effect_is_what_removing_it_changes(kernel, name):
    unit = kernel.net.unit(name)
    board = next(b for b in random_positions() if len(b.piece_map()) == 27 and not b.turn)

    def sample(position):
        return Samples(Boards.from_chess([position]), [unit.stack is None])

    def activation(position):
        return activation_on(kernel, unit, sample(position))[0]

    (effects,) = piece_effects(kernel, unit, sample(board))
    for square in chess.SQUARES:
        fewer = board.copy()
        if board.piece_type_at(square) != chess.KING:
            fewer.remove_piece_at(square)
        assert effects[square] == activation(board) - activation(fewer)


def test_a_piece_is_removed_within_the_units_stack(kernel):
    board = next(b for b in random_positions() if len(b.piece_map()) == 25)
    boards, square = Boards.from_chess([board]), chess.lsb(board.pawns)
    (effects,) = piece_effects(kernel, kernel.net.unit("s6_fc0_03"), Samples(boards, [board.turn]))
    fewer = board.copy()
    fewer.remove_piece_at(square)
    pairs = kernel.trace(Boards.from_chess([board, fewer])).pairs.reshape(2, -1).astype(int)
    assert effects[square] == (pairs[0] - pairs[1]) @ kernel.net.fc0_weights[6, 3] != 0


@pytest.mark.parametrize("white", [True, False])
def test_occupancy_is_in_the_nets_frame(white):
    occupancy = _occupancy(Samples(Boards.from_chess(POSITIONS), np.full(len(POSITIONS), white)))
    for board, planes in zip(POSITIONS, occupancy, strict=True):
        seen = board if white else board.mirror()
        if chess.square_file(seen.king(chess.WHITE)) < 4:
            seen = seen.transform(chess.flip_horizontal)
        pieces = {(not p.color, p.piece_type - 1, at) for at, p in seen.piece_map().items()}
        assert set(map(tuple, np.argwhere(planes))) == pieces


@pytest.mark.parametrize("name", ["factor_a07", "pair_07", "s5_fc1_00"])
def test_examples_span_the_activation(rich_warehouse, stored_bench, kernel, name):
    unit = kernel.net.unit(name)
    evidence = read_evidence(Site(rich_warehouse.atlas), unit.population)["units"][name]
    activation = stored_bench.pool(unit, "train").activation(unit)
    assert evidence["counts"] == np.histogram(activation, evidence["edges"])[0].tolist()
    highest, between, lowest = evidence["boards"].values()
    assert highest[0]["activation"] == activation.max()
    assert lowest[0]["activation"] == activation.min()
    assert len({board["game_id"] for board in highest}) == 6
    shown = highest + between + lowest
    samples = Samples(boards_from_fens(b["fen"] for b in shown), [b["white"] for b in shown])
    assert activation_on(kernel, unit, samples).tolist() == [b["activation"] for b in shown]


def test_links_carry_the_nets_weights(rich_warehouse, kernel):
    net, links = kernel.net, read_evidence(Site(rich_warehouse.atlas), "s5")["links"]
    offsets = {"our view": 0, "their view": 64, "squared": 0, "clipped": 15}
    assert {route for link in links for route in link[2]} == set(offsets)
    for source, target, routes, _ in links:
        layer = net.fc1_weights if "fc1" in target else net.fc0_weights
        weights = layer[5, net.unit(target).index, net.unit(source).index :]
        assert routes == {route: weights[offsets[route]] for route in routes}


@given(st.lists(st.floats(-1e150, 1e150) | st.none() | st.just(float("nan")), max_size=8))
def test_any_values_are_plotted_inside_the_picture(values):
    chart = charts.plot([charts.Series("<b>", values, values, "points")], "<x>", "y")
    assert "<b>" not in chart and "<x>" not in chart
    spots = re.findall(r"M(-?\d+) (-?\d+)h0", chart)
    assert bool(spots) == any(value is not None and value == value for value in values)
    assert all(0 < int(x) < charts.WIDTH and 0 < int(y) < charts.HEIGHT for x, y in spots)
