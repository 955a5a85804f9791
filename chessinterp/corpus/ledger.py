"""Which copy of each position is kept: a hash table from position id to the best rank seen."""

import tempfile
from pathlib import Path

import numpy as np

from chessinterp.arrays import Array, Bools, Ints
from chessinterp.compiled import compiled

MAX_SLOTS_IN_MEMORY = 1 << 24  # 151 MB; a larger table is a file that the system pages in and out

_MIN_SLOTS = 1 << 12
_MAX_LOAD = 0.7
_COPY_SLOTS = 1 << 20


class Ledger:
    """Every copy of a position has a rank; the first copy with the lowest rank is kept.

    All copies are `offer`ed first. Then, in the same order, they are `claim`ed.
    """

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._entries = 0
        self._ids, self._ranks = self._allocate(_MIN_SLOTS)

    def enter(self, ids: Array) -> tuple[Ints, Bools]:
        """Each id's slot, valid until the next call, and whether the id is new."""
        self._reserve(self._entries + len(ids))
        slots, is_new = _find_slots(self._ids, ids)
        self._entries += int(is_new.sum())
        return slots, is_new

    def offer(self, slots: Ints, ranks: Array) -> Bools:
        """False for the copies that have lost already."""
        return _lower_ranks(self._ranks, slots, ranks)

    def claim(self, ids: Array, ranks: Array) -> Bools:
        """Which of the copies that `offer` let through are kept."""
        return self._ranks[_find_slots(self._ids, ids)[0]] == ranks

    def _allocate(self, slots: int) -> tuple[Array, Array]:
        if slots <= MAX_SLOTS_IN_MEMORY:
            ids, ranks = np.zeros(slots, np.uint64), np.empty(slots, np.uint8)
        else:
            with tempfile.TemporaryFile(dir=self._scratch) as file:
                # Written out now: a full disk would end a write to mapped memory with a signal.
                for _ in range(0, 9 * slots, _COPY_SLOTS):
                    file.write(bytes(_COPY_SLOTS))
                table = np.asarray(np.memmap(file, np.uint8, "r+", shape=9 * slots))
            ids, ranks = table[: 8 * slots].view(np.uint64), table[8 * slots :]
        ranks[:] = np.iinfo(np.uint8).max
        return ids, ranks

    def _reserve(self, entries: int) -> None:
        slots = len(self._ids)
        while entries > _MAX_LOAD * slots:
            slots *= 2
        if slots == len(self._ids):
            return
        old_ids, old_ranks = self._ids, self._ranks
        self._ids, self._ranks = self._allocate(slots)
        for start in range(0, len(old_ids), _COPY_SLOTS):
            used = start + np.flatnonzero(old_ids[start : start + _COPY_SLOTS])
            self._ranks[_find_slots(self._ids, old_ids[used])[0]] = old_ranks[used]


@compiled
def _find_slots(table: Array, ids: Array) -> tuple[Ints, Bools]:
    """Open addressing, with 0 for an empty slot. Ids that are not in the table are put there."""
    slots, is_new = np.empty(len(ids), np.int64), np.empty(len(ids), np.bool_)
    mask = len(table) - 1
    for row in range(len(ids)):
        key = ids[row] if ids[row] else np.uint64(1)
        slot = np.int64(key) & mask
        while table[slot] and table[slot] != key:
            slot = (slot + 1) & mask
        slots[row], is_new[row] = slot, not table[slot]
        table[slot] = key
    return slots, is_new


@compiled
def _lower_ranks(best: Array, slots: Ints, ranks: Array) -> Bools:
    lowered = np.empty(len(slots), np.bool_)
    for row in range(len(slots)):
        lowered[row] = ranks[row] < best[slots[row]]
        best[slots[row]] = min(ranks[row], best[slots[row]])
    return lowered
