"""Least squares with few columns: add, exchange and drop them while that pays."""

import numpy as np

from chessinterp.arrays import Floats

_COLLINEAR = 2e-4  # a column with less than this share of its own is taken to repeat the others
_KEPT_PER_PLACE = 12
_RIDGE = 1e-7
_TINY = 1e-20


def _steadied(gram: Floats) -> Floats:
    return gram + np.diag(_RIDGE * np.diag(gram) + _TINY)


def least_squares(design: Floats, target: Floats) -> Floats:
    """For a design of [columns, n]."""
    design = design.astype(np.float64)
    return np.linalg.solve(_steadied(design @ design.T), design @ target).astype(np.float32)


class Subsets:
    """Chooses among the rows of a design [columns, n], whose row 0 is the intercept.

    Only the chosen columns' products with the others are ever computed.
    """

    def __init__(self, design: Floats, target: Floats, costs: Floats) -> None:
        self._design, self._costs = design, costs
        self._norms = np.vecdot(design, design).astype(np.float64)
        self._with_target = (design @ target).astype(np.float64)
        self._products: dict[int, Floats] = {}
        self._rows = np.arange(len(design))

    def narrow(self, chosen: list[int], size: int) -> None:
        """Forget all but the first len(chosen) columns, which must be those chosen, and the best
        for each place. Every later change then reads a fraction of the memory."""
        gains = self._gains(chosen, may_grow=True)
        order = np.argsort(-gains, axis=1, kind="stable")
        adding = _KEPT_PER_PLACE * (2 + 2 * max(size + 1 - len(chosen), 0))
        kept = np.unique(np.concatenate([chosen, order[0, :adding], *order[1:, :_KEPT_PER_PLACE]]))
        self._design, self._costs = self._design[kept], self._costs[kept]
        self._norms, self._with_target = self._norms[kept], self._with_target[kept]
        self._products = {column: row[kept] for column, row in self._products.items()}
        self._rows = kept

    def improved(self, chosen: list[int], size: int, changes: int) -> list[int]:
        """Row 0 and at most `size` others. Each change is the one that most lowers the squared
        error plus the costs of the chosen columns."""
        for _ in range(changes):
            gains = self._gains(chosen, may_grow=len(chosen) <= size)
            place, column = np.unravel_index(gains.argmax(), gains.shape)
            if not gains[place, column] > 0:
                break
            chosen = [old for at, old in enumerate(chosen) if at != place or at == 0]
            chosen += [int(column)] if column else []
        return self._rows[chosen].tolist()

    def _gains(self, chosen: list[int], may_grow: bool) -> Floats:
        """[chosen, columns]. Row 0 adds a column, and row j puts it in the place of chosen[j].
        Column 0 stands for putting nothing in."""
        cross = self._cross(chosen)
        inverse = np.linalg.inv(_steadied(cross[:, chosen]))
        fitted, projected = inverse @ self._with_target[chosen], inverse @ cross
        freed = np.append(np.inf, np.abs(np.diag(inverse))[1:])[:, None]
        left = self._norms - (cross * projected).sum(axis=0) + projected**2 / freed
        pull = self._with_target - fitted @ cross + projected * fitted[:, None] / freed
        floor = _COLLINEAR * self._norms + _TINY
        gains = np.where(left > floor, pull**2 / np.maximum(left, floor), -np.inf) - self._costs
        gains[:, chosen] = -np.inf
        gains[1:, 0] = 0
        dropping = self._costs[chosen] - fitted**2 / freed[:, 0]
        dropping[0] = 0 if may_grow else -np.inf
        return gains + dropping[:, None]

    def _cross(self, chosen: list[int]) -> Floats:
        new = [column for column in chosen if column not in self._products]
        if new:
            products = (self._design @ self._design[new].T).T.astype(np.float64)
            self._products.update(zip(new, products, strict=True))
        return np.array([self._products[column] for column in chosen])
