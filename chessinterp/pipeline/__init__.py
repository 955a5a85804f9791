"""The Dagster graph, and the stages that its assets run."""
