"""Splits, the one runner, and the studies built on it."""
