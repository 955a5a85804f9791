"""`Formula`: a short sum, or the product of two, in all its forms."""

import json
import math
from dataclasses import astuple, dataclass, replace
from typing import Any, get_args

import numpy as np

from chessinterp.arrays import Floats
from chessinterp.concepts.catalog import CONCEPTS
from chessinterp.concepts.samples import Samples
from chessinterp.errors import ChessinterpError
from chessinterp.hypotheses.formula.sentence import write_sentence
from chessinterp.hypotheses.formula.terms import Sum, Term, rounded
from chessinterp.hypotheses.formula.things import CONDITIONS, Measure, Thing
from chessinterp.hypotheses.formula.view import View
from chessinterp.hypotheses.geometry import SCALES, WHOLE_BOARD, parse_pieces, region_masks
from chessinterp.hypotheses.record import Hypothesis
from chessinterp.nnue.trace import CLIP

MAX_TERMS = 8
FORMAT_VERSION = 1
PRODUCT_DIVISOR = CLIP + 1  # puts a product on the scale of a pair

_FAMILY_OF = {concept.name: concept.family for concept in CONCEPTS}
_MATERIAL, _PLACEMENT = "material", "placement"


@dataclass(frozen=True)
class Formula:
    sums: tuple[Sum, ...]  # one, or the two factors of a product
    clipped: bool = False  # to the net's own range, 0 to CLIP; a product's factors always are

    def __post_init__(self) -> None:
        if len(self.sums) not in (1, 2) or (len(self.sums) == 2 and not self.clipped):
            raise ValueError("a formula is one sum, or the product of two clipped sums")

    @property
    def terms(self) -> tuple[Term, ...]:
        return tuple(term for part in self.sums for term in part.terms)

    @property
    def terms_count(self) -> int:
        return max(len(part.terms) for part in self.sums)

    @property
    def within_budget(self) -> bool:
        are_rounded = all(term.coefficient == rounded(term.coefficient) for term in self.terms)
        return are_rounded and self.terms_count <= MAX_TERMS

    def evaluate(self, samples: Samples) -> Floats:
        """What `source()` returns for each sample, to the last bit."""
        return self.evaluate_on(View(samples))

    def evaluate_on(self, view: View) -> Floats:
        return self.combine([part.evaluate(view) for part in self.sums])

    def combine(self, totals: list[Floats]) -> Floats:
        if not self.clipped:
            return totals[0]
        clipped = [np.clip(total, 0, CLIP) for total in totals]
        return clipped[0] if len(totals) == 1 else clipped[0] * clipped[1] / PRODUCT_DIVISOR

    def source(self) -> str:
        variables = ("total",) if len(self.sums) == 1 else ("first", "second")
        lines = [
            line
            for part, variable in zip(self.sums, variables, strict=True)
            for line in part.source(variable)
        ]
        results = [f"clip({name}, 0, {CLIP})" if self.clipped else name for name in variables]
        scale = f" / {PRODUCT_DIVISOR}" if len(results) == 2 else ""
        lines.append(f"return {' * '.join(results)}{scale}")
        return "def f(board, perspective, c):\n" + "".join(f"    {line}\n" for line in lines)

    def sentence(self) -> str:
        return write_sentence(self.terms)[0]

    def named_part(self) -> "Formula":
        """Only the terms that the sentence names."""
        named = write_sentence(self.terms)[1]
        return replace(self, sums=tuple(part.keeping(named) for part in self.sums))

    def category(self, samples: Samples) -> str:
        """The concept family whose terms, held at their mean, take most of the variance away."""
        view = View(samples)
        values = [[term.evaluate(view) for term in part.terms] for part in self.sums]
        whole = [part.evaluate(view) for part in self.sums]

        def variance_lost(family: str) -> float:
            without = [total.copy() for total in whole]
            for total, part, columns in zip(without, self.sums, values, strict=True):
                for term, column in zip(part.terms, columns, strict=True):
                    if _family(term) == family:
                        total -= column - column.mean()
            return float(np.var(self.combine(whole) - self.combine(without)))

        return max(sorted(set(map(_family, self.terms))), key=variance_lost, default=_PLACEMENT)

    def hypothesis(self) -> Hypothesis:
        return Hypothesis(self.sentence(), self.source(), self.to_json())

    def to_json(self) -> str:
        sums = [[part.constant, *map(astuple, part.terms)] for part in self.sums]
        record = {"version": FORMAT_VERSION, "clipped": self.clipped, "sums": sums}
        return json.dumps(record, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> "Formula":
        try:
            record = json.loads(text)
            if record["version"] != FORMAT_VERSION:
                raise ValueError(f"its version is {record['version']!r}, not {FORMAT_VERSION}")
            sums = [Sum(_number(part[0]), tuple(map(_term, part[1:]))) for part in record["sums"]]
            return cls(tuple(sums), bool(record["clipped"]))
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise ChessinterpError(f"Cannot read a stored formula: {error}") from None


def _family(term: Term) -> str:
    thing = term.thing
    if thing is None and term.condition is not None:
        thing = CONDITIONS[term.condition].thing
    if thing is None:
        return _PLACEMENT
    if thing.measure == "concept":
        return _FAMILY_OF[thing.subject]
    return _MATERIAL if thing.region == WHOLE_BOARD else _PLACEMENT


def _number(value: Any) -> float:
    if not math.isfinite(value):
        raise ValueError(f"{value} is not a finite number")
    return float(value)


def _term(fields: list[Any]) -> Term:
    """Every name is checked against the language, because names become Python source."""
    coefficient, names, condition, *notes = fields
    if condition is not None and condition not in CONDITIONS:
        raise ValueError(f"{condition!r} is not a condition")
    thing = None if names is None else Thing(*names)
    if thing is not None:
        _check_thing(thing)
    return Term(_number(coefficient), thing, condition, *map(_number, notes))


def _check_thing(thing: Thing) -> None:
    if thing.measure not in get_args(Measure):
        raise ValueError(f"{thing.measure!r} is not a measure")
    if thing.measure == "concept":
        if thing.subject not in _FAMILY_OF:
            raise ValueError(f"{thing.subject!r} is not a concept")
        return
    parse_pieces(thing.subject)
    region_masks(thing.region, thing.king)
    if (thing.measure == "graded") != (thing.region in SCALES):
        raise ValueError(f"{thing.measure} cannot take {thing.region!r}")
