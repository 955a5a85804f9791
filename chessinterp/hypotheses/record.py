"""What an explainer hands in."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from chessinterp.arrays import Floats
from chessinterp.errors import ChessinterpError

if TYPE_CHECKING:
    from chessinterp.concepts.samples import Samples

MAX_SENTENCE_WORDS = 60

# Any stand-in for a unit: a hypothesis's `f`, a concept, a probe. Returns float64[len(samples)].
Scorer = Callable[["Samples"], Floats]


class ScorerError(ChessinterpError):
    """A scorer's source was refused, crashed, ran out of time or memory, or returned no number."""


@dataclass(frozen=True)
class Hypothesis:
    description: str  # one sentence
    code: str  # Python source that defines f(board, perspective, c)
    formula: str | None = None  # JSON of the formula that yielded both, if one did
