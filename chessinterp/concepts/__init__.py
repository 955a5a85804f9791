"""Named chess quantities, the vocabulary of baselines and scorers."""
