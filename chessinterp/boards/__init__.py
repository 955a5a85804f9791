"""Batches of chess positions as arrays, and the rules of chess in compiled code."""
