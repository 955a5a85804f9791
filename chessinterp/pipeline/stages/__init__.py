"""The work behind the assets: read from the warehouse, call the science, and commit."""
