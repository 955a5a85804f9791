"""Running the command line as a user does."""

import os
import subprocess
import sys
import tempfile

SMALL_UNITS = "factor_a00,factor_b00,pair_00,s5_fc0_14,s5_skip,s5_fc1_0[01]"
SMALL_RUN = ("run", "--max-positions", "40000", "--units", SMALL_UNITS)


def command_line(*arguments, warehouse=None):
    flags = ["--warehouse", warehouse] if warehouse else []
    return [sys.executable, "-m", "chessinterp", *map(str, [*arguments, *flags])]


def chessinterp(*arguments, warehouse=None, succeeds=True, env=None, cwd=None):
    """Whether it succeeds or not, it must show no traceback."""
    with tempfile.TemporaryDirectory() as empty:
        done = subprocess.run(
            command_line(*arguments, warehouse=warehouse),
            capture_output=True,
            text=True,
            env=os.environ | (env or {}),
            cwd=cwd or empty,
        )
    assert "Traceback" not in done.stderr, done.stderr
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done
