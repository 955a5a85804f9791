"""The Dagster assets. Each one calls its stage and reports what it did."""
