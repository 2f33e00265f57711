import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mcf
from mcf.cohort.building import build_cohort
from mcf.cohort.question import Question
from mcf.errors import InputError
from mcf.models.panel.file import parse_model
from mcf.report.calculator import calculator
from mcf.settings.panel import PanelSettings
from mcf.settings.selection import SelectorStudySettings
from mcf.studies.panel.external import validate_panel
from mcf.studies.panel.study import plan_panel
from mcf.studies.selectors import plan_selectors

NAMES = [f"m{number}" for number in range(8)]
WAYS = [{"normalise": "total"}, {"normalise": "quotient"}, {"normalise_by": "creatinine"}]


def urine(seed=0, n=60):
    rng = np.random.default_rng(seed)
    ill, dilution = np.arange(n) % 2, rng.lognormal(0, 0.7, n)
    table = pd.DataFrame(rng.lognormal(3, 0.3, (n, 8)) * dilution[:, None], columns=NAMES)
    table["m0"] *= 1 + 0.6 * ill
    return table.assign(creatinine=dilution * rng.lognormal(0, 0.1, n), age=rng.uniform(30, 80, n).round(), ill=ill)


def with_rows(column, labels, usual, ill=np.nan):
    """Only m1 is unsteady in the first six. The rest are nearly empty."""
    extra = pd.DataFrame(20.0, range(len(labels)), NAMES).assign(ill=ill, **{column: labels})
    extra.loc[:5, "m1"], extra.loc[6:, NAMES] = [10, 30, 10, 30, 10, 30], 0.1
    return pd.concat([urine().assign(**{column: usual}), extra], ignore_index=True)


@pytest.mark.parametrize(
    ("column", "labels", "usual", "ill"),
    [
        ("Sample type", ["Pooled QC"] * 6 + ["Blank", "Calibrator"], "Sample", 0),
        ("SampleType", ["SAMPLE_CONTROL"] * 6 + ["NEGATIVE_CONTROL", "PLATE_CONTROL"], "SAMPLE", 0),
        ("Sample ID", [f"run_QC{n}" for n in range(6)] + ["QC_blank", "blk2"], [f"Control {n}" for n in range(60)], 0),
        ("ID", [f"pool{n}" for n in range(6)] + ["blank1", "blank2"], [f"S{n}" for n in range(60)], np.nan),
    ],
)
def test_technical_rows_are_left_out_and_only_pooled_ones_filter(column, labels, usual, ill):
    table = with_rows(column, labels, usual, ill)
    cohort = build_cohort(table, Question("ill"))
    assert cohort.rows_left_out == {"quality-control sample": 8} and cohort.qc.pooled.tolist() == [1] * 6 + [0] * 2
    assert set(cohort.columns) == {*NAMES, "age", "creatinine"} - {"m1"}
    for lifted in ({"max_rsd": 0}, {"max_rsd": 0.6}, {"keep": "m1"}, {"find_qc": False}):
        assert "m1" in build_cohort(table, Question("ill", **lifted)).columns


@pytest.mark.parametrize(
    "labels",
    [
        {"Sample type": ["Control", "Case"] * 30},
        {"Group": ["Negative control", "Case", "Case"] * 20},
        {"Patient ID": [f"{'QC' if n < 9 else 'ON'}-{n}" for n in range(60)]},
        {"Sample": [f"Pool{n % 3}_S{n}" for n in range(60)]},
    ],
)
def test_patients_are_not_taken_for_technical_rows(labels):
    assert len(build_cohort(urine().assign(**labels), Question("ill")).y) == 60


def test_logs_and_too_few_pooled_samples_filter_nothing():
    table = with_rows("Sample type", ["QC"] * 6, "Sample")
    for changed in (table.iloc[:-2], table.assign(m2=table["m2"] - 21)):
        cohort = build_cohort(changed, Question("ill"))
        assert "m1" in cohort.columns and "no-qc-filter" in [finding.code for finding in cohort.findings]


def test_the_filter_agrees_with_a_studys_own_figures(public_data):
    path = public_data / "as-saved/ST001047.xlsx"
    cohort, peaks = (
        build_cohort(mcf.read_table(path), Question("Class", "GC", "HE")),
        pd.read_excel(path, "Peak", engine="calamine"),
    )
    steady = set(peaks["Name"][peaks["QC_RSD"] < 20])
    assert set(cohort.columns) & set(peaks["Name"]) == steady and len(steady) == 53
    assert cohort.qc.pooled.sum() == 17


@pytest.mark.parametrize("way", WAYS)
def test_only_measurements_are_divided(way):
    table = urine()
    cohort = build_cohort(table, Question("ill", as_recorded="creatinine", **way)).in_file_order()
    X = table[NAMES].to_numpy()
    totals = X.sum(axis=1)
    reference = np.median(X / totals[:, None], axis=0) * np.median(totals)
    divisor = {
        "total": totals / 100,
        "quotient": np.median(X / reference, axis=1),
        None: table["creatinine"].to_numpy(),
    }
    found = pd.DataFrame(cohort.X, columns=cohort.columns)
    assert found[NAMES].to_numpy() == pytest.approx(X / divisor[way.get("normalise")][:, None])
    assert found["age"].equals(table["age"])


@pytest.mark.parametrize("study", ["selectors", "panel", "named"])
def test_no_held_out_row_reaches_the_reference(study):
    question, table = Question("ill", normalise="quotient"), urine()
    cohort = build_cohort(table, question).in_file_order()
    if study == "selectors":
        task = plan_selectors(cohort, SelectorStudySettings(sizes=(3,), selectors=("aw-lr",))).tasks[0]
    else:
        more = {"predictors": ("m0",)} if study == "named" else {"sizes": (2,), "selectors": ("aw-lr",)}
        task = plan_panel(cohort, PanelSettings(baseline=("m2",), against=("m3",), **more)).tasks[1]
    before = task(cohort)
    table.loc[before.split.test[1:], NAMES] *= np.arange(1, 9) ** 3
    after = task(build_cohort(table, question).in_file_order())
    first = [
        fit.scores[:, 0] if study == "selectors" else [s[0] for s in (fit.log_odds, *fit.rivals)]
        for fit in (before, after)
    ]
    assert np.array_equal(*first)


@pytest.mark.parametrize("way", WAYS)
def test_a_saved_model_normalises_each_new_sample_alone(way):
    study = mcf.fit_panel(urine(), "ill", predictors=("m0", "age"), jobs=1, **way)
    model, new = parse_model(study.model.to_json()), urine(1)
    assert model.log_odds(model.read(urine().iloc[study.cohort.rows]).X) == pytest.approx(
        study.final.log_odds(study.cohort.X)
    )
    risks, diluted = model.predict(new)["risk"], new.copy()
    diluted[[*NAMES, "creatinine"]] /= 7
    assert model.predict(diluted)["risk"].to_numpy() == pytest.approx(risks.to_numpy())
    assert model.predict(new.iloc[[5]])["risk"].iloc[0] == risks[5]
    assert len(model.needs) == (3 if "normalise_by" in way else 10)
    with pytest.raises(InputError, match=r"creatinine.*normalises"):
        model.predict(new.drop(columns="creatinine"))
    assert "to normalise by" in model.predict(new.assign(**dict.fromkeys([*NAMES, "creatinine"], 0.0)))["notes"][0]
    assert "[m0 (normalised)]" in model.formula and b"Enter normalised values" in calculator(model)
    typed = pd.DataFrame(model.read(new).X, columns=[term.column for term in model.terms])
    assert replace(model, normalisation=None).predict(typed)["risk"].equals(risks)
    assert len(validate_panel(model, pd.concat([new, urine().head(20)]), trained_on=study.cohort).X) == 60
    damaged = json.loads(model.to_json())
    damaged["normalisation"]["reference"] = [1.0]
    with pytest.raises(InputError, match="normalisation is incomplete"):
        parse_model(json.dumps(damaged).encode())


def test_logs_cannot_be_normalised():
    with pytest.raises(InputError, match="negative values in 'm1'"):
        build_cohort(urine().assign(m1=lambda own: np.log(own["m1"] / 20)), Question("ill", normalise="total"))
