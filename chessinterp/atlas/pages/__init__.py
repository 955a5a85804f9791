"""The pages other than those of units. Each module lists its own in `PAGES`."""
