"""A warehouse's results as tables and as one Markdown document."""
