"""What the server keeps in memory, until the warehouse changes."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from chessinterp.atlas.records import READS, Records, load_records
from chessinterp.nnue.kernel import Kernel
from chessinterp.nnue.net import read_net
from chessinterp.store.nets import net_path
from chessinterp.store.revisions import revision
from chessinterp.store.warehouse import Warehouse


@dataclass(frozen=True)
class State:
    kernel: Kernel
    records: Records


def current_state(warehouse: Warehouse) -> State:
    return _state(warehouse, revision(warehouse, READS))


@lru_cache(maxsize=1)
def _state(warehouse: Warehouse, revision: str) -> State:
    return State(_kernel(net_path(warehouse, warehouse.ledger())), load_records(warehouse))


@lru_cache(maxsize=1)
def _kernel(net: Path) -> Kernel:
    return Kernel(read_net(net))
