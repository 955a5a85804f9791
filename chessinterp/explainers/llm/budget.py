"""The caps on one run's calls and dollars."""

import threading

from chessinterp.explainers.llm.calls import CapReachedError


class Budget:
    """A call reserves the most that it could cost, so calls in flight cannot pass the cap."""

    def __init__(self, max_calls: int, max_dollars: float, spent: tuple[int, float]) -> None:
        self.calls, self.dollars = spent
        self._max_calls, self._max_dollars = max_calls, max_dollars
        self._reserved: list[float] = []
        self._changed = threading.Condition()

    def reserve(self, dollars: float) -> None:
        with self._changed:
            # Calls in flight usually cost less than they reserved, which may leave room.
            self._changed.wait_for(lambda: self._fits(dollars) or not self._reserved)
            if self.calls >= self._max_calls:
                raise CapReachedError(f"Stopped at the cap of {self._max_calls:,} calls.")
            if not self._fits(dollars):
                raise CapReachedError(
                    f"Stopped at the cap of ${self._max_dollars:g}: ${self.dollars:.4f} is spent, "
                    f"and the next call could cost ${dollars:.4f}."
                )
            self.calls += 1
            self._reserved.append(dollars)

    def settle(self, reserved: float, cost: float) -> None:
        with self._changed:
            self._reserved.remove(reserved)
            self.dollars += cost
            self._changed.notify_all()

    def _fits(self, dollars: float) -> bool:
        return self.dollars + sum(self._reserved) + dollars <= self._max_dollars
