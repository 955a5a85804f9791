"""Which copy of each position is kept: a hash table from position id to the best rank seen.

A slot is one uint64, so that a look-up costs one cache miss: the id's high 58 bits, then the rank.
Among 100 million positions, the chance that any two are mistaken for each other is 2%.
"""

import tempfile
from pathlib import Path

import numpy as np

from chessinterp.arrays import Array, Bools
from chessinterp.boards.bits import EMPTY, popcount
from chessinterp.compiled import compiled

MAX_SLOTS_IN_MEMORY = 1 << 24  # 134 MB; a larger table is a file that the system pages in and out

_RANK_MASK = np.uint64(63)
_ABSENT, _UNRANKED = 63, 62  # worse than any real rank
_MIN_SLOTS = 1 << 12
_MAX_LOAD = 0.6
_COPY_SLOTS = 1 << 20


class Ledger:
    """Every copy of a position has a rank (uint8); the first with the lowest rank is kept."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._table = self._allocate(_MIN_SLOTS)
        self.size = 0  # distinct ids

    def enter(self, ids: Array) -> Bools:
        """Which ids are new. Entering an id gives it no rank."""
        return self._update(ids, np.full(len(ids), _UNRANKED, np.uint8)) == _ABSENT

    def offer(self, ids: Array, ranks: Array) -> Bools:
        """Which copies rank better than all before them. Of these, the last of each id wins."""
        return ranks < self._update(ids, ranks)

    def best_ranks(self, ids: Array) -> Array:
        """For ids that were entered or offered."""
        return _lower_ranks(self._table, ids, np.full(len(ids), _UNRANKED, np.uint8))

    def _update(self, ids: Array, ranks: Array) -> Array:
        self._reserve(self.size + len(ids))
        earlier = _lower_ranks(self._table, ids, ranks)
        self.size += int(np.count_nonzero(earlier == _ABSENT))
        return earlier

    def _allocate(self, slots: int) -> Array:
        if slots <= MAX_SLOTS_IN_MEMORY:
            return np.zeros(slots, np.uint64)
        with tempfile.TemporaryFile(dir=self._scratch) as file:
            # Written out now: on a full disk, a write to mapped memory would kill the process.
            for start in range(0, slots, _COPY_SLOTS):
                file.write(np.zeros(min(_COPY_SLOTS, slots - start), np.uint64).data)
            file.flush()
            return np.asarray(np.memmap(file, np.uint64, "r+", shape=slots))

    def _reserve(self, size: int) -> None:
        old, slots = self._table, len(self._table)
        while size > _MAX_LOAD * slots:
            slots *= 2
        if slots == len(old):
            return
        self._table = self._allocate(slots)
        for start in range(0, len(old), _COPY_SLOTS):
            entries = old[start : start + _COPY_SLOTS]
            entries = entries.compress(entries != EMPTY)
            _lower_ranks(self._table, entries, (entries & _RANK_MASK).astype(np.uint8))


@compiled
def _lower_ranks(table: Array, ids: Array, ranks: Array) -> Array:
    """Lower each id's rank to the given one, and return what it was. Linear probing."""
    earlier = np.empty(len(ids), np.uint8)
    last = len(table) - 1
    # Slots follow the ids' high bits, so that growing reads and writes the tables in order.
    shift = np.uint64(64 - popcount(np.uint64(last)))
    for row in range(len(ids)):
        key = max(ids[row], _RANK_MASK + _RANK_MASK) & ~_RANK_MASK  # never EMPTY
        slot = np.int64(key >> shift)
        while table[slot] != EMPTY and table[slot] & ~_RANK_MASK != key:
            slot = (slot + 1) & last
        earlier[row] = table[slot] & _RANK_MASK if table[slot] else np.uint64(_ABSENT)
        table[slot] = key | np.uint64(min(earlier[row], ranks[row]))
    return earlier
