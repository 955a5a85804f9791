"""Random formulas over the whole language, and samples to run them on."""

from functools import cache

import numpy as np
from hypothesis import strategies as st

from chessinterp.boards.batch import Boards
from chessinterp.concepts.catalog import CODED
from chessinterp.concepts.samples import Samples
from chessinterp.hypotheses.formula.model import MAX_TERMS, Formula
from chessinterp.hypotheses.formula.terms import Sum, Term, rounded
from chessinterp.hypotheses.formula.things import CONDITIONS, Thing
from chessinterp.hypotheses.geometry import FIXED, KINDS, KING_RELATIVE, SCALES, rectangle_name
from chessinterp_tests.support import random_positions

_spans = st.tuples(st.integers(0, 7), st.integers(0, 7)).map(lambda s: range(min(s), max(s) + 1))
_regions = st.builds(rectangle_name, _spans, _spans) | st.sampled_from(
    [region for region in (*FIXED, *KING_RELATIVE) if region not in SCALES]
)
_sides, _kings = st.sampled_from(["our", "their", "all"]), st.sampled_from(["our", "their"])
_pieces = st.builds("{} {}".format, _sides, st.sampled_from(list(KINDS)))
_valued = st.builds("{} {}".format, _sides, st.sampled_from(["pieces", "men"]))
things = st.one_of(
    st.builds(Thing, st.just("count"), _pieces, _regions, _kings),
    st.builds(Thing, st.just("material"), _valued, _regions, _kings),
    st.builds(Thing, st.just("graded"), _pieces, st.sampled_from(SCALES), _kings),
    st.builds(Thing, st.just("concept"), st.sampled_from([concept.name for concept in CODED])),
)
_numbers = st.floats(-60, 60).map(rounded).filter(bool)
_conditions, _shares = st.sampled_from(list(CONDITIONS)), st.floats(0, 1)
terms = st.one_of(
    st.builds(Term, _numbers, things, st.none() | _conditions, _shares, _numbers),
    st.builds(Term, _numbers, st.none(), _conditions, _shares, _numbers),
)
_sums = st.builds(Sum, _numbers, st.lists(terms, min_size=1, max_size=MAX_TERMS).map(tuple))
formulas = st.builds(Formula, st.tuples(_sums), st.booleans()) | st.builds(
    Formula, st.tuples(_sums, _sums), st.just(True)
)


@cache
def some_samples():
    boards = Boards.from_chess(random_positions(8)[::11])
    return Samples(boards, np.arange(len(boards)) % 3 == 0)
