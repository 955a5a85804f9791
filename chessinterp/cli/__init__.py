"""The command line. Each command imports what it needs when it runs, so that --help is quick."""

import atexit
import logging
import os
import sys
from gc import freeze, set_threshold  # `gc` is a command of this package

INTERRUPTED = 130
_OBJECTS_BETWEEN_SWEEPS = 50_000


def main() -> None:
    # Dagster, torch and numba make millions of lasting objects, which take seconds to sweep.
    set_threshold(_OBJECTS_BETWEEN_SWEEPS)
    atexit.register(freeze)
    from chessinterp.cli.app import app
    from chessinterp.cli.output import printable
    from chessinterp.errors import ChessinterpError

    logging.getLogger("chessinterp").addHandler(logging.StreamHandler())
    try:
        app()
    except ChessinterpError as error:
        sys.exit(f"Error: {printable(str(error))}")
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would complain again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        sys.exit(f"Error: {error.strerror or error}{printable(where)}")
    except SystemExit as exit_request:
        if exit_request.code == INTERRUPTED:
            print("Stopped. Finished work is kept, and the same command resumes.", file=sys.stderr)
        raise
