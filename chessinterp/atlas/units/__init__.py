"""The page of one unit, and what goes on it."""
