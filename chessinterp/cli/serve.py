"""`chessinterp serve`: the atlas and the workbench, on this machine only."""

import socket
import sys
from typing import Annotated

from typer import Option

from chessinterp.cli import options
from chessinterp.cli.output import say
from chessinterp.errors import ChessinterpError

HOST, DEFAULT_PORT = "127.0.0.1", 8765


def serve(
    port: Annotated[
        int, Option(min=0, max=65535, help="The port, on this machine only; 0 takes a free one.")
    ] = DEFAULT_PORT,
    net: options.NetPath = None,
    engine: options.EnginePath = None,
    warehouse: options.WarehouseDir = None,
) -> None:
    """Serve the atlas, and a workbench in which to try positions and scorers."""
    settings, store = options.open_warehouse(warehouse=warehouse, net=net, engine=engine)
    with _bound(port) as listener:
        import uvicorn

        from chessinterp.atlas.workbench.app import create_app, prepare

        say("Bringing the atlas up to date and loading the net...")
        sys.stdout.flush()
        prepare(settings, store)
        listener.listen()
        address = f"http://{HOST}:{listener.getsockname()[1]}"
        say(f"Atlas:      {address}/\nWorkbench:  {address}/workbench.html\nCtrl-C stops it.")
        sys.stdout.flush()
        config = uvicorn.Config(create_app(settings, store), log_level="warning", ws="none")
        try:
            uvicorn.Server(config).run([listener])
        except KeyboardInterrupt:
            return


def _bound(port: int) -> socket.socket:
    listener = socket.socket(proto=socket.IPPROTO_TCP)  # else asyncio leaves Nagle's delay on
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((HOST, port))
    except OSError as error:
        listener.close()
        raise ChessinterpError(f"Port {port}: {error.strerror}. Try another --port.") from None
    return listener
