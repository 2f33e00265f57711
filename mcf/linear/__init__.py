"""Penalised linear models, solved fast: the design, the solver and least squares."""
