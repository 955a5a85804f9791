"""`chessinterp ui`: the Dagster UI and its daemon, on the warehouse's history."""

import os
import signal
import socket
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from chessinterp.cli import options
from chessinterp.cli.output import say
from chessinterp.errors import ChessinterpError

HOST = "127.0.0.1"


def ui(
    port: Annotated[int, Option(min=1, max=65535, help="The port, on this machine only.")] = 3000,
    warehouse: options.WarehouseDir = None,
) -> None:
    """Open the Dagster UI, with the command line's runs in its history."""
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, port))
        except OSError as error:
            raise ChessinterpError(f"Port {port}: {error.strerror}. Try another --port.") from None
    settings, store = options.open_warehouse(create=True, warehouse=warehouse)
    from chessinterp.pipeline.home import open_instance

    known = {result.partition.split("|")[0] for result in store.ledger().of_asset("hypotheses")}
    open_instance(store, [settings.explainer, *sorted(known - {settings.explainer})]).dispose()
    os.environ["CHESSINTERP_WAREHOUSE"] = str(store.folder)
    # The scripts beside this Python, such as the engine, serve the UI's runs too.
    os.environ["PATH"] += os.pathsep + str(Path(sys.executable).parent)
    say(f"The Dagster UI is starting at http://{HOST}:{port}. Ctrl-C stops it.")
    sys.stdout.flush()
    command = ["dagster", "dev", "-m", "chessinterp.definitions", "-h", HOST, "-p", str(port)]
    # A script's background job ignores SIGINT, and Dagster would then ignore SIGTERM as well.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execv(sys.executable, [sys.executable, "-m", *command])
