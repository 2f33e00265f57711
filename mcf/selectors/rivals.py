"""Well-known selectors from outside the paper, to compare with."""

import numpy as np

from mcf.arrays import Flags, Floats, Ints
from mcf.selectors.design import Design, column_products, project_on_columns


def _moments(design: Design, y: Flags) -> tuple[Floats, Floats]:
    gram = column_products(design, np.arange(design.n_features + 1), np.ones(len(y), bool))
    target = np.empty(design.n_features)
    project_on_columns(design, np.arange(design.n_features), y - y.mean(), target)
    return (gram - np.outer(gram[-1], gram[-1]) / len(y))[:-1, :-1], target


def lasso_order(design: Design, y: Flags) -> Ints:
    from sklearn.linear_model import lars_path_gram

    gram, target = _moments(design, y)
    entered = lars_path_gram(target, gram, n_samples=len(y), method="lasso")[2] != 0
    return np.argsort(np.where(entered.any(axis=1), entered.argmax(axis=1), entered.shape[1]), kind="stable")


def mrmr_order(design: Design, y: Flags) -> Ints:
    gram, target = _moments(design, y)
    norm = np.sqrt(np.maximum(gram.diagonal(), 1e-12))
    share = (target / norm) ** 2 / (y.var() * len(y))
    relevance, redundancy, order = share / np.maximum(1 - share, 1e-12), np.full(len(norm), 1e-3), []
    for _ in norm:
        order.append(best := int((relevance / redundancy).argmax()))
        relevance[best] = -1
        redundancy += np.abs(gram[best]) / norm / norm[best]
    return np.array(order)
