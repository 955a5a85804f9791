"""A warehouse keeps a copy of its net, so that it can be moved and shared with workers."""

import filecmp
from pathlib import Path

from chessinterp.errors import ChessinterpError
from chessinterp.nnue.net_file import DEFAULT_NET, NetFile
from chessinterp.store.files import create_file
from chessinterp.store.lineage import SETTINGS, Ledger, Result, setting
from chessinterp.store.warehouse import Warehouse

NET = "net"


def keep_net(warehouse: Warehouse, file: NetFile) -> Result:
    net = setting(NET, {"sha256": file.sha256})
    path = kept_path(warehouse, net)
    if not path.exists():
        create_file(path, file.path.read_bytes())
    return net


def kept_path(warehouse: Warehouse, net: Result) -> Path:
    return warehouse.folder / "nets" / f"nn-{net.details['sha256'][:12]}.nnue"


def net_path(warehouse: Warehouse, ledger: Ledger) -> Path:
    """The net that the warehouse remembers, else the packaged one."""
    net = ledger.get(SETTINGS, NET)
    return kept_path(warehouse, net) if net else DEFAULT_NET


def check_same_net(warehouse: Warehouse, asked: Path | None) -> None:
    """For commands that read a net's results and cannot make them."""
    if asked and not filecmp.cmp(asked, net_path(warehouse, warehouse.ledger())):
        raise ChessinterpError(
            f"The warehouse holds another net's units. Run `chessinterp run --net {asked}`."
        )
