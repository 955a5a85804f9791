import pickle
import tracemalloc

import numpy as np
import pytest

from chessinterp.boards.batch import Boards
from chessinterp.boards.fen import to_fens
from chessinterp.boards.frames import boards_to_frame
from chessinterp.concepts import samples as samples_module
from chessinterp.concepts.catalog import CODED
from chessinterp.concepts.engine import EngineError
from chessinterp.concepts.samples import Samples
from chessinterp.concepts.table import concept_frame
from chessinterp_tests.support import random_positions

BOARDS = Boards.from_chess(random_positions()[:2500])  # more than one chunk
WHITE = np.arange(len(BOARDS)) % 3 == 0


class Counting:
    """The real engine, counting the positions that it is asked about."""

    def __init__(self, engine):
        self.engine, self.asked = engine, 0

    def evaluate(self, boards):
        self.asked += len(boards)
        return self.engine.evaluate(boards)


DERIVATIONS = {
    "slice": lambda s: s[5:900:3],
    "indices": lambda s: s[np.array([7, 7, -1, 2100])],
    "mask": lambda s: s[WHITE],
    "nothing": lambda s: s[[]],
    "opposite": lambda s: s.opposite(),
    "concatenate": lambda s: Samples.concatenate([s[:300].opposite(), s[2200:]]),
}


@pytest.mark.parametrize("derive", DERIVATIONS.values(), ids=DERIVATIONS)
def test_derived_batches_keep_right_values_without_asking_again(engine, derive):
    counting = Counting(engine)
    samples = Samples(BOARDS, WHITE, counting)
    names = samples.available
    samples.concepts(names)
    fresh = derive(Samples(BOARDS, WHITE, engine))
    np.testing.assert_array_equal(derive(samples).concepts(names), fresh.concepts(names))
    assert counting.asked == len(set(to_fens(BOARDS)))


def test_the_engine_is_asked_only_for_what_is_needed_and_unknown(engine):
    counting = Counting(engine)
    known, unknown = (Samples(BOARDS[rows], WHITE[rows], counting) for rows in np.s_[:30, 30:50])
    known.concepts(["own_material"])
    assert counting.asked == 0
    known.concepts(["classical_eval"])
    joined = Samples.concatenate([known, unknown]).concepts(["classical_eval"])
    assert counting.asked == 50
    fresh = Samples(BOARDS[:50], WHITE[:50], engine)
    np.testing.assert_array_equal(joined, fresh.concepts(["classical_eval"]))


@pytest.mark.parametrize("stored_with_engine", [True, False])
def test_a_stored_frame_spares_the_engine(engine, stored_with_engine):
    stored = concept_frame(BOARDS, engine if stored_with_engine else None)
    counting = Counting(engine)
    samples = Samples.from_frame(boards_to_frame(BOARDS).hstack(stored), counting)
    fresh = Samples(BOARDS, ~BOARDS.white_to_move, engine)
    names = fresh.available
    np.testing.assert_array_equal(samples.opposite().concepts(names), fresh.concepts(names))
    missing = BOARDS[stored["classical_eval"].is_null().to_numpy()]
    assert counting.asked == len(set(to_fens(missing)))


def test_names_come_in_the_order_asked_and_may_repeat(engine):
    samples = pickle.loads(pickle.dumps(Samples(BOARDS[:99], WHITE[:99], engine)))
    names = ["phase", "classical_eval", "own_pawns", "classical_phase", "phase"]
    singly = np.hstack([samples.concepts([name]) for name in names])
    np.testing.assert_array_equal(samples.concepts(names), singly)
    assert samples.concepts([]).shape == (99, 0)


def test_without_an_engine_only_coded_concepts_are_available():
    samples = Samples(BOARDS, WHITE)
    assert samples.available == tuple(concept.name for concept in CODED)
    with pytest.raises(EngineError, match=r"classical_eval needs Stockfish 15\.1"):
        samples.concepts(["own_pawns", "classical_eval"])


def test_a_large_batch_gives_the_same_values_and_keeps_none(monkeypatch):
    samples = Samples(BOARDS, WHITE)
    expected = samples.concepts(samples.available)
    monkeypatch.setattr(samples_module, "MAX_CACHED_SAMPLES", 100)
    large = Samples(BOARDS, WHITE)
    tracemalloc.start()
    same = np.array_equal(large.concepts(large.available), expected)
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert same
    assert kept < expected.nbytes / 20
