import numpy as np
import pandas as pd
import pytest

import mcf
from mcf.views.selectors import selector_report


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.normal(size=(200, 8)), columns=list("abcdefgh"))
    event, leaving = rng.exponential(100 * np.exp(-table["a"] - table["b"])), rng.exponential(150, 200)
    return table.assign(days=np.minimum(event, leaving).round(), died=(event <= leaving).astype(int))


def compare(table, **more):
    return mcf.compare_selectors(table, "died", 1, time="days", horizon=60, folds=3, sizes=(1, 2), **more)


def harrell(fold):
    time, event, score = (fold[name].to_numpy() for name in ("time", "event", "score"))
    pairs = (event[:, None] == 1) & ((time[:, None] < time) | ((time[:, None] == time) & (event == 0)))
    return ((np.sign(score[:, None] - score) + 1) / 2)[pairs].mean()


def test_one_cox_model_is_judged_by_the_c_index_of_its_predictions(table):
    study = compare(table, selectors=("mcf-rfe", "lasso"))
    assert set(study.summary["classifier"]) == {"cox"}
    assert not {"precision", "recall", "f1", "accuracy"} & set(study.summary)
    scored = study.predictions.query("method == 'mcf-rfe' and n_features == 2")
    assert scored["time"].tolist() == table["days"][scored["row"] - 1].tolist()
    row = study.at("cox", 2).iloc[0]
    assert row["c_index"] == pytest.approx(np.mean([harrell(fold) for _, fold in scored.groupby("fold")]))
    assert 0.6 < row["c_index_low"] < row["c_index"] < row["c_index_high"]
    assert set(study.top("mcf-rfe", 2)["feature"]) == {"a", "b"}
    report = selector_report(study)
    assert f"C-index {row['c_index']:.3f}" in report.verdict
    assert "extend it to censored times" in report.methods[1]
    assert "Logistic" not in " ".join(report.methods)


def test_selectors_add_to_a_baseline(table):
    study = compare(table, selectors=("mcf-rfe",), baseline=("a",), show_size=1)
    assert study.top("mcf-rfe", 1)["feature"].tolist() == ["b"]
    assert study.added_value["difference"].iloc[0] > 0.03
