"""ChessGPT: a move-sequence transformer, its probes and interventions."""
