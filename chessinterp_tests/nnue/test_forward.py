from dataclasses import fields

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from chessinterp.boards.batch import Boards
from chessinterp.boards.fen import boards_from_fens
from chessinterp.nnue.kernel import Kernel
from chessinterp.nnue.net import default_net
from chessinterp.nnue.replica import Replica
from chessinterp.nnue.trace_table import trace_table
from chessinterp_tests.support import random_positions, shared_file


@pytest.fixture(scope="module")
def boards():
    return Boards.from_chess(random_positions())


def assert_same(left, right):
    for field in fields(left):
        np.testing.assert_array_equal(
            getattr(left, field.name), getattr(right, field.name), field.name, strict=True
        )


@pytest.mark.parametrize("forward", [Kernel, Replica])
def test_every_value_equals_stockfish(forward):
    reference = pl.read_parquet(shared_file("reference/sf17_1_small_net.parquet"))
    positions = boards_from_fens(reference["fen"])
    table = trace_table(positions, forward(default_net()).trace(positions))
    assert len(table) == 10_000
    assert_frame_equal(table, reference.drop("fen", "source"), check_column_order=False)


def test_threads_change_nothing(boards):
    assert_same(Kernel(default_net(), threads=3).trace(boards), Kernel(default_net()).trace(boards))


@pytest.mark.parametrize("size", [0, 1, 1500])
def test_kernel_equals_replica_on_another_net(boards, size):
    net = default_net().shuffled(1)
    assert_same(Kernel(net).trace(boards[:size]), Replica(net).trace(boards[:size]))


@pytest.mark.parametrize("name", ["factor_b07", "pair_11", "s5_fc0_03", "s5_skip", "s5_fc1_09"])
def test_replacing_a_unit(boards, name):
    net = default_net()
    unit, kernel = net.unit(name), Kernel(net)
    whole = kernel.trace(boards)
    assert_same(kernel.retrace(whole, {unit: whole.values(unit)}), whole)

    noise = np.random.default_rng(0).integers(0, 127, whole.values(unit).shape)
    replaced = kernel.retrace(whole, {unit: noise})
    assert_same(replaced, Replica(net).trace(boards, {unit: noise}))
    assert_same(whole, kernel.trace(boards))
    inside = whole.stack == 5 if unit.stack else np.full(len(boards), True)
    np.testing.assert_array_equal(replaced.values(unit)[inside], noise[inside])
    changed = replaced.positional != whole.positional
    assert changed[inside].any()
    assert not changed[~inside].any()


def test_zeroing_a_factor_zeroes_its_pair(boards):
    net = default_net()
    pair = net.unit("pair_20")
    by_factor = Kernel(net).trace(boards, {net.factors(pair)[1]: 0})
    by_pair = Kernel(net).trace(boards, {pair: 0})
    np.testing.assert_array_equal(by_factor.positional, by_pair.positional)
