"""How the explainers that need more than the workers are run."""
