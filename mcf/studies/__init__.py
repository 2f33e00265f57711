"""Splits, folds, and the studies built on them."""
