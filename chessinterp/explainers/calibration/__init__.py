"""Tests of the method itself. docs/behaviour.md describes them."""
