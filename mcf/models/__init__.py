"""Classifiers, imbalance treatments and the final panel."""
