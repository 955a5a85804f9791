"""What Dagster loads."""

from chessinterp.pipeline.graph import definitions

defs = definitions()
