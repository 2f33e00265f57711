"""A finished column seen as numbers or as labels."""

import pandas as pd


def as_numbers(column: pd.Series) -> pd.Series:
    return pd.to_numeric(column, errors="coerce").astype(float)


def as_labels(column: pd.Series) -> pd.Series:
    labels = column.astype("str").str.strip()
    return labels.str.removesuffix(".0") if column.dtype.kind == "f" else labels
