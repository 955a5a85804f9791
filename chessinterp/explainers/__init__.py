"""The writers of hypotheses."""
