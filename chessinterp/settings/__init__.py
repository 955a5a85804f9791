"""Settings: flags first, then CHESSINTERP_* variables, then chessinterp.toml."""
