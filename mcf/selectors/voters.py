"""The three voters, refitted on each call."""

import numpy as np

from mcf.arrays import Flags, Floats, Ints, Matrix
from mcf.selectors.design import Design, column_products
from mcf.selectors.solver import solve


class SvmVoter:
    def __init__(self, design: Design, y: Flags, C: float) -> None:
        self.design, self.y, self.C = design, y, C

    def scores(self, survivors: Ints) -> Floats:
        columns = np.append(survivors, self.design.n_features)
        costs = np.full(len(self.y), self.C)
        return np.abs(solve(self.design, columns, self.y, costs, "svm", np.zeros(len(columns)))[:-1])


class RegressionVoter:
    def __init__(self, design: Design, y: Flags, alpha: float) -> None:
        from mcf.selectors.design import project_on_columns

        gram = column_products(design, np.arange(design.n_features + 1), np.ones(len(y), bool))
        self.gram = gram - np.outer(gram[-1], gram[-1]) / len(y) + (alpha + 1e-6) * np.eye(len(gram))
        self.target = np.empty(len(gram))
        project_on_columns(design, np.arange(len(gram)), y - y.mean(), self.target)

    def scores(self, survivors: Ints) -> Floats:
        return np.abs(np.linalg.solve(self.gram[np.ix_(survivors, survivors)], self.target[survivors]))


class TreeVoter:
    def __init__(self, X: Matrix, y: Flags) -> None:
        self.X, self.y = X, y

    def scores(self, survivors: Ints) -> Floats:
        from sklearn.tree import DecisionTreeClassifier

        from mcf.arrays import dense

        tree = DecisionTreeClassifier(criterion="entropy", random_state=0)
        return tree.fit(dense(self.X[:, survivors]), self.y).feature_importances_
