import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

import mcf
from mcf.models.panel.file import parse_model
from mcf.views.panel.model import model_section
from tests.models.printed import printed_risks


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(900, 3))
    ill = Z[:, 0] ** 2 + Z[:, 1] ** 2 + Z[:, 2] + rng.logistic(size=900) > 3
    return pd.DataFrame({"shift": 20 * Z[:, 0], "cells": np.exp(2 + Z[:, 1]), "crp": np.exp(Z[:, 2]), "ill": ill})


@pytest.fixture(scope="module")
def study(table):
    return mcf.fit_panel(table, "ill", n_features=3, folds=3)


def test_a_saved_model_scores_as_the_fitted_one_and_as_its_printed_formula(study, table):
    model = parse_model(study.model.to_json())
    shapes = {term.column: (term.log_floor > 0, term.curve is not None) for term in model.terms}
    assert shapes == {"shift": (False, True), "cells": (True, True), "crp": (True, False)}
    assert np.sort(logit(model.predict(table)["risk"])) == pytest.approx(np.sort(study.final.log_odds(study.cohort.X)))
    new = pd.concat([table, table.head(2).assign(shift=[-1e6, 1e6], cells=[-1, 1e9], crp=[0, -5])])
    assert model.predict(new)["risk"].to_numpy() == pytest.approx(printed_risks(model.formula, new), abs=0.001)
    assert "* ln([crp])\n" in model.formula


def test_the_ratios_of_logs_and_curves_are_those_that_scoring_gives(study, table):
    assert len(study.coefficients) == 5
    for row in study.coefficients.itertuples():
        values = [4.0, 2.0] if pd.isna(row.level) else list(map(float, row.level.split(" against ")))
        after, before = logit(study.model.predict(table.iloc[[0, 0]].assign(**{row.column: values}))["risk"])
        assert row.ratio == pytest.approx(np.exp(after - before))


def test_the_drawn_risk_is_u_shaped(study):
    blocks = model_section(study.model, study.features).blocks
    drawn = next(block for block in blocks if getattr(block, "name", "") == "shapes").table
    curve = drawn[drawn["feature"] == "shift"].set_index("value")["risk"]
    assert abs(curve.idxmin()) < 8 and min(curve.iloc[[0, -1]]) > 3 * curve.min()


@pytest.mark.parametrize("direction", [1, -1])
def test_knots_out_of_order_are_refused_in_any_term(study, direction):
    record = json.loads(study.model.to_json())
    record["terms"] = record["terms"][::direction]
    next(term for term in record["terms"] if term["curve"])["curve"]["knots"].reverse()
    with pytest.raises(mcf.InputError, match="knots out of order"):
        parse_model(json.dumps(record).encode())
