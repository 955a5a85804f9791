"""A unit's example boards, from the whole range of its activation."""

from collections.abc import Iterable
from typing import Any

import chess
import numpy as np

from chessinterp.arrays import Floats, Ints
from chessinterp.atlas.attribution import piece_effects
from chessinterp.boards.fen import to_fens
from chessinterp.evaluation.pool import Pool
from chessinterp.nnue.units import Unit

BOARDS_PER_ROW = 6
PERCENTILES = (99, 90, 70, 30, 10, 1)
MOST_MARKS = 7
FAINTEST_MARK = 0.15
_FULL_COLOUR_PERCENTILE = 97  # of the pieces' effects, so that one outlier does not fade the rest


def example_boards(pool: Pool, unit: Unit, activation: Floats) -> dict[str, list[dict[str, Any]]]:
    """By row of the page: highest, between and lowest."""
    chosen = _choose(pool, unit, activation)
    rows = np.array([row for group in chosen.values() for row, _ in group])
    samples = pool.samples[rows]
    effects = piece_effects(pool.forward, unit, samples)
    games = pool.positions["game_id"].gather(rows % len(pool.positions))
    boards = (
        {"fen": fen, "white": white, "activation": int(value), "game_id": game, "marks": marks}
        for fen, white, value, game, marks in zip(
            to_fens(samples.boards),
            samples.perspective.tolist(),
            activation[rows],
            games,
            _marks(effects),
            strict=True,
        )
    )
    return {
        name: [next(boards) | {"percentile": percentile} for _, percentile in group]
        for name, group in chosen.items()
    }


def _choose(pool: Pool, unit: Unit, activation: Floats) -> dict[str, list[tuple[int, int | None]]]:
    """Samples, each with its percentile if it was chosen by one."""
    # The pool is in random order, which so breaks ties. NumPy sorts 16-bit keys in linear time.
    small = np.abs(activation).max() <= np.iinfo(np.int16).max
    order = np.argsort(activation.astype(np.int16 if small else np.int32), kind="stable")
    firing = order if unit.signed else order[activation[order] > 0]
    between = {int(firing[len(firing) * p // 100]): p for p in PERCENTILES if len(firing)}
    return {
        "highest": [(row, None) for row in _one_per_game(firing[::-1], pool.game_ids)],
        "between": list(between.items()),
        "lowest": [(row, None) for row in _one_per_game(order, pool.game_ids)],
    }


def _one_per_game(rows: Iterable[int], games: Ints) -> list[int]:
    """Neighbouring positions of a game would show the same thing six times."""
    firsts: dict[int, int] = {}
    for row in rows:
        firsts.setdefault(games[row], int(row))
        if len(firsts) == BOARDS_PER_ROW:
            break
    return list(firsts.values())


def _marks(effects: Floats) -> list[dict[str, float]]:
    """On one scale for all of a unit's boards."""
    sizes = np.abs(effects)
    scale = np.percentile(sizes[sizes > 0], _FULL_COLOUR_PERCENTILE) if sizes.any() else 1.0
    strengths = np.clip(effects / scale, -1, 1).round(2).tolist()
    strongest = np.argsort(-sizes, axis=1, kind="stable")[:, :MOST_MARKS].tolist()
    return [
        {chess.SQUARE_NAMES[at]: board[at] for at in squares if abs(board[at]) >= FAINTEST_MARK}
        for board, squares in zip(strengths, strongest, strict=True)
    ]
