"""What the searches of all units of one population share."""

import numpy as np

from chessinterp.arrays import Floats
from chessinterp.evaluation.bench import Bench
from chessinterp.evaluation.pool import Pool
from chessinterp.explainers.formula.aids import fc0_slopes, sensitivity
from chessinterp.explainers.formula.columns import Columns
from chessinterp.explainers.formula.screen import Screen
from chessinterp.explainers.formula.vocabulary import CONDITION_NAMES
from chessinterp.nnue.units import ACCUMULATOR, Unit

_SURVEYED = 3_000  # samples on which the candidates' spreads are measured

# The conditions that the screen tries; a chosen term is then tried under all the others. The
# accumulator's weights depend on our king's square alone, and a stack's on both kings'.
_ZONES = ("on its back rank", "off its back rank", "on a centre file", "on a knight or rook file")
_FINER_ZONES = (
    "on its first two ranks",
    "past its second rank",
    "past its third rank",
    "on a wing",
    "on the four middle files",
    "uncastled",
    "near a home corner",
)
_QUEENS = ("we have a queen", "they have a queen", "they have no queen")
_FOR_ACCUMULATOR = (
    None,
    *(f"our king is {zone}" for zone in _ZONES + _FINER_ZONES),
    *_QUEENS,
    "few pieces remain",
)
_FOR_STACKS = (
    None,
    *(f"{side} king is {zone}" for zone in _ZONES for side in ("our", "their")),
    *_QUEENS,
    "the kings are on the same side",
    "the kings are on opposite sides",
    "we are ahead in material",
    "we are behind in material",
)


class Population:
    def __init__(self, bench: Bench, pool: Pool) -> None:
        self.bench, self.pool = bench, pool
        columns = Columns(pool.head(_SURVEYED).samples)
        names = _FOR_ACCUMULATOR if pool.population == ACCUMULATOR else _FOR_STACKS
        self.screen = Screen(columns, np.array([CONDITION_NAMES.index(name) for name in names]))
        self.games = pool.positions["game_id"].n_unique()
        self._slopes = fc0_slopes(bench.net, pool.trace)

    def sensitivity(self, unit: Unit) -> Floats:
        return sensitivity(self.bench.net, unit, self.pool, self._slopes)
