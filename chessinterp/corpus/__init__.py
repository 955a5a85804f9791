"""Games, puzzles and position lists in; deduplicated, split positions out."""
