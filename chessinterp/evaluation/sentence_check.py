"""The audit's check of a sentence against the code and the data. docs/formulas.md has the rules."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from chessinterp.arrays import Array, Floats, Ints
from chessinterp.boards.batch import Boards
from chessinterp.concepts.samples import Samples
from chessinterp.evaluation.bench import Bench
from chessinterp.evaluation.claims import Claim, read_claims
from chessinterp.evaluation.judge import outputs_of
from chessinterp.evaluation.pool import activation_on
from chessinterp.evaluation.verdicts import MIN_SAMPLES
from chessinterp.hypotheses.formula.terms import Term
from chessinterp.hypotheses.formula.view import View
from chessinterp.hypotheses.record import Hypothesis, ScorerError
from chessinterp.hypotheses.scorers import fast_scorer
from chessinterp.nnue.trace import stacks_of
from chessinterp.nnue.units import Unit

Outcome = Literal["agrees", "contradicted", "undecided"]

CLEAR = 4.0  # standard errors from zero, for evidence to count either way
MAX_CLAIMS = 8
_RANDOM_SAMPLES = 2_000
_TAIL = 200
_REMOVALS = 120  # per claim: half from the highest activations, half at random
_MIN_REMOVALS = 20


@dataclass(frozen=True)
class SentenceCheck:
    outcome: Outcome
    detail: str


@dataclass(frozen=True)
class _Removal:
    """Some samples with the pieces that a claim names taken off."""

    rows: Ints
    without_all: Samples
    without_one: Samples


def check_sentence(hypothesis: Hypothesis, unit: Unit, bench: Bench) -> SentenceCheck:
    """Only the sentence's words are read, never the formula behind it. Uses `train`."""
    claims = read_claims(hypothesis.description)[:MAX_CLAIMS]
    if not claims:
        return SentenceCheck("undecided", "No claim about a side's pieces or a concept was read.")
    if len(bench.calibration(unit)) < MIN_SAMPLES:
        return SentenceCheck("undecided", "There are too few positions.")
    try:
        verdicts = _verdicts(claims, hypothesis, unit, bench)
    except ScorerError as error:
        return SentenceCheck("undecided", f"f could not be run: {error}")
    faults = [detail for outcome, detail in verdicts if outcome == "contradicted"]
    if faults:
        return SentenceCheck("contradicted", " ".join(faults))
    agreed = sum(outcome == "agrees" for outcome, _ in verdicts)
    summary = f"Claims that agree with f and the unit: {agreed} of the {len(claims)} read."
    detail = " ".join([summary, *(text for outcome, text in verdicts if outcome == "undecided")])
    return SentenceCheck("agrees" if agreed == len(claims) else "undecided", detail)


def _verdicts(
    claims: list[Claim], hypothesis: Hypothesis, unit: Unit, bench: Bench
) -> list[tuple[Outcome, str]]:
    samples, activation = _evidence_samples(unit, bench)
    view = View(samples)
    values = np.stack([Term(1.0, c.thing, c.condition).evaluate(view) for c in claims])
    removals = [_removal(claim, view, activation) for claim in claims]
    batches = [samples, *(removal.without_all for removal in removals)]
    outputs, *stripped = np.split(
        outputs_of(fast_scorer(hypothesis), Samples.concatenate(batches)),
        np.cumsum([len(batch) for batch in batches])[:-1],
    )
    in_f, in_unit = _associations(values, outputs), _associations(values, activation)
    verdicts = []
    for index, (claim, removal) in enumerate(zip(claims, removals, strict=True)):
        before = outputs[removal.rows]
        # Where f is at its floor, a clip may hide what it reads.
        f_losses = (before - stripped[index])[np.maximum(before, stripped[index]) > outputs.min()]
        unit_losses = _unit_losses(unit, bench, removal, activation)
        verdicts.append(_verdict(claim, (in_f[index], f_losses), (in_unit[index], unit_losses)))
    return verdicts


def _evidence_samples(unit: Unit, bench: Bench) -> tuple[Samples, Floats]:
    """Random samples, then the tails, without which a rare unit would show nothing."""
    pool = bench.calibration(unit)
    activation = pool.activation(unit)
    order = np.argsort(activation, kind="stable")
    tails = [order[-_TAIL:], order[: _TAIL * unit.signed]]
    spaced = np.arange(0, len(pool), max(len(pool) // _RANDOM_SAMPLES, 1))
    rows = np.concatenate([spaced, *(np.setdiff1d(tail, spaced) for tail in tails)])
    return pool.samples[rows], activation[rows]


def _verdict(claim: Claim, *evidence: tuple[Floats, Floats]) -> tuple[Outcome, str]:
    f_losses = evidence[0][1]
    if len(f_losses) >= _MIN_REMOVALS and not f_losses.any():
        return "contradicted", f'f does not read "{claim.words}".'
    leanings = [claim.direction * _leaning(*each) for each in evidence]
    for name, leaning in zip(("f", "The unit"), leanings, strict=True):
        if leaning < 0:
            verb = "falls" if claim.direction > 0 else "rises"
            return "contradicted", f'{name} {verb} with "{claim.words}".'
    if min(leanings) > 0:
        return "agrees", ""
    return "undecided", f'Undecided: "{claim.words}".'


def _leaning(associations: Floats, losses: Floats) -> int:
    """1 or -1 where the witnesses clearly point one way, else 0.

    The positions are asked twice, alone and beside the other claims. Removing the pieces is the
    third witness, and the weakest, since it changes the material too: it can cancel one of the
    others, and decides only where they are silent but lean its way.
    """
    removed = losses.sum() / (np.linalg.norm(losses) or 1)
    scores = np.append(associations, removed)
    alone, beside, removal = (np.sign(scores) * (np.abs(scores) > CLEAR)).astype(int).tolist()
    if not alone and not beside:
        return removal if (removal * associations > 0).all() else 0
    together = int(np.sign(alone + beside))
    return together if alone == beside or removal != -together else 0


def _associations(values: Floats, response: Floats) -> Floats:
    """[claims, 2], in standard errors: each claim's slope alone, and beside the other claims."""
    values = values - values.mean(axis=1, keepdims=True)
    response = response - response.mean()
    response /= np.abs(response).max() or 1
    scores = np.zeros((len(values), 2))
    for index, own in enumerate(values):
        others = np.delete(values, index, axis=0).T
        both = np.stack([own, response], axis=1)
        beside = both - others @ np.linalg.lstsq(others, both)[0]
        for column, pair in enumerate((both, beside)):
            products = pair.prod(axis=1)
            if np.linalg.norm(pair[:, 0]) > 1e-6 * np.linalg.norm(own):
                scores[index, column] = products.sum() / (np.linalg.norm(products) or 1)
    return scores


def _removal(claim: Claim, view: View, activation: Floats) -> _Removal:
    thing = claim.thing
    squares = np.zeros(len(view), np.uint64)
    if thing is not None and thing.measure != "concept" and not thing.subject.endswith("king"):
        squares = view.squares(thing)
        if claim.condition is not None:
            squares *= view.holds(claim.condition)
    rows = np.flatnonzero(squares)
    half = _REMOVALS // 2
    rows = np.union1d(rows[:half], rows[np.argsort(-activation[rows], kind="stable")[:half]])
    samples, squares = view.samples[rows], squares[rows]
    lowest = squares & ~(squares - np.uint64(1))
    return _Removal(rows, _without(samples, squares), _without(samples, lowest))


def _without(samples: Samples, squares: Array) -> Samples:
    boards = Boards(samples.boards.bitboards & ~squares[:, None], samples.boards.state)
    return Samples(boards, samples.perspective, samples.engine)


def _unit_losses(unit: Unit, bench: Bench, removal: _Removal, activation: Floats) -> Floats:
    edited = removal.without_one
    kept = np.ones(len(edited), np.bool_)
    if unit.stack is not None:
        kept = stacks_of(edited.boards) == unit.stack
    if not kept.any():
        return np.zeros(0)
    return activation[removal.rows[kept]] - activation_on(bench.kernel, unit, edited[kept])
