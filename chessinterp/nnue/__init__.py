"""Stockfish's small NNUE net: its file, its units and two implementations of its arithmetic."""
