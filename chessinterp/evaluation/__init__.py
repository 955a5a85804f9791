"""The tests that an explanation must pass."""
