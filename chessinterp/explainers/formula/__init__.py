"""A deterministic search for a short formula per unit."""
