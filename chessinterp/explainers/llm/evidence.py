"""What a language model is shown of a unit. All of it comes from `train`."""

import zlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chessinterp.arrays import Floats, Ints
from chessinterp.boards.edits import random_edits
from chessinterp.boards.fen import MAX_PIECES, to_fens
from chessinterp.concepts.catalog import BY_NAME, Concept
from chessinterp.concepts.samples import Samples
from chessinterp.evaluation.bench import Bench
from chessinterp.evaluation.pool import Pool, activation_on
from chessinterp.evaluation.sets import HIGH, LOW, draw_tail
from chessinterp.explainers.llm.digest import Digest, weight_digest
from chessinterp.explainers.llm.language import View
from chessinterp.explainers.llm.neighbours import Input, inputs_of
from chessinterp.nnue.units import Unit

PERCENTILES = (1, 25, 50, 75, 99)
CONTRASTED_CONCEPTS = 12
BOARDS_PER_IMPORTANT_BOARD = 4
EDIT_DRAWS = 12  # of four edits each; only the largest rises and falls are shown
EDITS_PER_DIRECTION = 2


class Edit(NamedTuple):
    fen: str
    change: float


class Example(NamedTuple):
    view: View
    activation: float
    percentile: float  # of the samples, the share with a lower activation
    edits: list[Edit]


class Important(NamedTuple):
    view: View
    activation: float
    shift: float  # of the positional output, with the unit set to zero


class Contrast(NamedTuple):
    concept: Concept
    high: float
    low: float


@dataclass(frozen=True)
class Evidence:
    unit: Unit
    percentiles: dict[int, float]
    firing_rate: float
    examples: list[Example]  # from the highest activation to the lowest
    zeroed: Unit  # the unit, or a factor's pair
    important: list[Important]
    contrasts: list[Contrast]
    inputs: list[Input]
    digests: list[Digest]
    concepts: tuple[str, ...]  # the names that `c` offers


def gather_evidence(bench: Bench, unit: Unit, boards: int) -> Evidence:
    """The same for every model and variant, so that they can be compared."""
    generator = np.random.default_rng([bench.seed, zlib.crc32(unit.name.encode())])
    pool, smaller = bench.pool(unit, "train"), bench.calibration(unit)
    activation = pool.activation(unit)
    high = draw_tail(activation, HIGH, unit.signed, generator)
    low = draw_tail(activation, LOW, True, generator)
    rows = _example_rows(unit, pool, high, low, boards, generator)
    zeroed = _pair_of(bench, unit) if unit.kind == "factor" else unit
    factors = {"factor": (unit,), "pair": bench.net.factors(unit)}.get(unit.kind, ())
    positions = smaller.samples.boards[: len(smaller.positions)]
    return Evidence(
        unit,
        dict(zip(PERCENTILES, np.percentile(activation, PERCENTILES).tolist(), strict=True)),
        float(np.mean(activation != 0)),
        [_example(unit, pool, activation, row, generator) for row in rows.tolist()],
        zeroed,
        _important(unit, zeroed, smaller, max(1, boards // BOARDS_PER_IMPORTANT_BOARD)),
        _contrasts(pool.samples[high], pool.samples[low]),
        inputs_of(bench, unit),
        [weight_digest(bench.net, factor, positions) for factor in factors],
        pool.samples.available,
    )


def _pair_of(bench: Bench, factor: Unit) -> Unit:
    pairs = [unit for unit in bench.net.units if unit.kind == "pair"]
    return pairs[factor.index % len(pairs)]


def _example_rows(
    unit: Unit, pool: Pool, high: Ints, low: Ints, boards: int, generator: np.random.Generator
) -> Ints:
    """A third from each end and the rest evenly between; an unsigned unit's low end gets less."""
    activation = pool.activation(unit)
    at_low = max(1, boards // (3 if unit.signed else 6))
    at_high = 2 * boards // 3 - at_low
    top = _spread(pool, high[np.argsort(-activation[high], kind="stable")], at_high)
    bottom = _spread(pool, low[np.argsort(activation[low], kind="stable")], at_low)
    others = np.setdiff1d(np.arange(len(pool)), np.concatenate([top, bottom]))
    others = generator.permutation(others)
    # Evenly in value, not in rank, which would put them all at zero for a rare unit.
    steps = boards - len(top) - len(bottom) + 2
    targets = np.linspace(activation[bottom].max(), activation[top].min(), steps)[1:-1]
    middle = [others[np.abs(activation[others] - target).argmin()] for target in targets]
    rows = np.unique(np.concatenate([top, bottom, np.array(middle, np.int64)]))
    return rows[np.argsort(-activation[rows], kind="stable")]


def _spread(pool: Pool, tail: Ints, count: int) -> Ints:
    """The tail's first row and others at even steps through it, from different games."""
    rows = _one_per_game(pool, tail)
    return rows[:: max(1, len(rows) // count)][:count]


def _one_per_game(pool: Pool, rows: Ints) -> Ints:
    return rows[np.sort(np.unique(pool.game_ids[rows], return_index=True)[1])]


def _view(pool: Pool, row: int) -> View:
    return View(to_fens(pool.samples.boards[[row]])[0], bool(pool.samples.perspective[row]))


def _example(
    unit: Unit, pool: Pool, activation: Floats, row: int, generator: np.random.Generator
) -> Example:
    copies = pool.samples[[row] * EDIT_DRAWS]
    pieces = (2, MAX_PIECES) if unit.stack is None else (4 * unit.stack + 1, 4 * unit.stack + 4)
    boards, origins = random_edits(copies.boards, generator, pieces)
    edited = Samples(boards, copies.perspective[origins])
    changes = activation_on(pool.forward, unit, edited) - activation[row]
    edits = sorted(set(map(Edit, to_fens(boards), changes.tolist())), key=lambda edit: edit[::-1])
    rises = [edit for edit in edits[::-1] if edit.change > 0][:EDITS_PER_DIRECTION]
    falls = [edit for edit in edits if edit.change < 0][:EDITS_PER_DIRECTION]
    percentile = 100 * float(np.mean(activation < activation[row]))
    return Example(_view(pool, row), activation[row], percentile, rises + falls)


def _important(unit: Unit, zeroed: Unit, pool: Pool, count: int) -> list[Important]:
    """Each perspective is zeroed alone, so that a shift belongs to one sample."""
    values, positions = pool.activation(zeroed), len(pool.positions)
    shifts = []
    for view in range(pool.views):
        kept = np.where(np.arange(len(pool)) // positions == view, 0, values)
        trace = pool.forward.retrace(pool.trace, {zeroed: pool.by_position(kept)})
        for_mover = trace.positional - pool.trace.positional
        shifts.append(-for_mover if view else for_mover)
    shift, activation = np.concatenate(shifts), pool.activation(unit)
    rows = _one_per_game(pool, np.argsort(-np.abs(shift), kind="stable"))[:count].tolist()
    return [Important(_view(pool, row), activation[row], shift[row]) for row in rows if shift[row]]


def _contrasts(high: Samples, low: Samples) -> list[Contrast]:
    names = high.available
    ends = [end.concepts(names).astype(np.float64) for end in (high, low)]
    at_high, at_low = (end.mean(axis=0) for end in ends)
    spread = np.concatenate(ends).std(axis=0)
    gaps = np.abs(at_high - at_low) / np.where(spread > 0, spread, 1)
    widest = np.argsort(-gaps, kind="stable")[:CONTRASTED_CONCEPTS]
    return [Contrast(BY_NAME[names[j]], at_high[j], at_low[j]) for j in widest]
