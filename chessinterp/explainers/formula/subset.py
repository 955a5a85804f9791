"""Least squares with few columns: add, exchange and drop them while that pays."""

import numpy as np

from chessinterp.arrays import Floats

_COLLINEAR = 2e-4  # a column with less than this share of its own is taken to repeat the others
_MAX_STEPS = 12
_RIDGE = 1e-7


def choose_columns(
    design: Floats,
    target: Floats,
    costs: Floats,
    chosen: list[int],
    size: int,
    steps: int = _MAX_STEPS,
) -> list[int]:
    """At most `size` rows of `design` [columns, n], besides row 0, the intercept.

    Starting from `chosen`, each step makes the change that most lowers the squared error plus the
    costs of the chosen columns. Only the chosen columns' products with the others are computed.
    """
    chosen = [0, *chosen]
    norms = np.einsum("ij,ij->i", design, design).astype(np.float64)
    first = (design @ np.vstack([target, design[chosen]]).T).T.astype(np.float64)
    with_target, products = first[0], dict(zip(chosen, first[1:], strict=True))
    floor = _COLLINEAR * norms + np.finfo(np.float32).tiny
    for _ in range(steps):
        for column in chosen:
            if column not in products:
                products[column] = (design @ design[column]).astype(np.float64)
        cross = np.array([products[column] for column in chosen])  # [chosen, columns]
        inverse = np.linalg.inv(cross[:, chosen] + np.diag(_RIDGE * norms[chosen] + 1e-30))
        fitted, projected = inverse @ with_target[chosen], inverse @ cross
        left = norms - (cross * projected).sum(axis=0)
        pull = with_target - fitted @ cross
        # Row 0 adds a column; row j puts it in the place of chosen[j].
        freed = np.abs(np.diag(inverse))[:, None].copy()
        freed[0] = np.inf
        left = left + projected**2 / freed
        pull = pull + projected * fitted[:, None] / freed
        dropping = costs[chosen] - fitted**2 / freed[:, 0]
        dropping[0] = 0 if len(chosen) <= size else -np.inf
        gains = np.where(left > floor, pull**2 / np.maximum(left, floor), -np.inf) - costs
        gains[:, chosen] = -np.inf
        gains[1:, 0] = 0  # the intercept's place stands for putting nothing in
        gains += dropping[:, None]
        place, column = np.unravel_index(gains.argmax(), gains.shape)
        if not gains[place, column] > 0:
            break
        chosen = [old for at, old in enumerate(chosen) if at != place or at == 0]
        chosen += [int(column)] if column else []
    return chosen[1:]
