import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import mcf
from mcf.models.panel.file import parse_model
from mcf.models.panel.ratios import reference_level
from tests.models.printed import printed_risks

VERSION_1 = Path(__file__).with_name("panel_v1.json")
VERSION_2 = Path(__file__).with_name("panel_v2.json")


def clinic(n=240, seed=0):
    """Simulated, with every kind of column, and gaps in each."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "marker": rng.lognormal(3, 1, n).round(3),
            "change": rng.normal(size=n).round(3),
            "sex": rng.choice(["Female", "Male"], n, p=[0.3, 0.7]),
            "stage": rng.choice(["I", "II", "III"], n),
            "smoker": np.where(rng.random(n) < 0.3, 1.0, np.nan),
        }
    )
    score = np.log(table["marker"]) + table["change"] + (table["sex"] == "Male") + (table["stage"] == "III")
    ill = score + table["smoker"].notna() + rng.logistic(size=n) > 5
    return table.mask(rng.random(table.shape) < 0.08).assign(status=np.where(ill, "ill", "well"))


@pytest.fixture(scope="module")
def study():
    logged = mcf.Preparation(log=True)
    return mcf.fit_panel(clinic(), "status", "ill", n_features=7, selectors=["chi2"], folds=3, preparation=logged)


@pytest.fixture
def model(study):
    return study.model


def risks(model, table):
    return model.predict(table)["risk"].to_numpy()


def test_a_loaded_model_scores_the_table_as_training_did(study, tmp_path):
    study.model.save(tmp_path / "model.json")
    loaded = mcf.load_model(tmp_path / "model.json")
    assert loaded == study.model
    assert risks(loaded, clinic().iloc[:, ::-1]) == pytest.approx(
        expit(study.final.log_odds(study.cohort.X))[np.argsort(study.cohort.rows)], abs=1e-12
    )


def test_a_file_of_one_row_gives_that_row_the_same_risk(model, tmp_path):
    table = clinic(seed=1)
    table = pd.concat([table.head(3), *(table[table[name].isna()].head(1) for name in table)])
    for row, expected in enumerate(risks(model, table)):
        table.iloc[[row]].to_csv(tmp_path / "one.csv", index=False)
        assert risks(model, mcf.read_table(tmp_path / "one.csv")) == pytest.approx([expected], abs=1e-12)


def test_case_and_spaces_in_a_level_do_not_matter(model):
    table = clinic(seed=1)
    shouted = table.assign(sex=" " + table["sex"].str.upper(), stage=table["stage"].str.lower())
    assert model.predict(shouted).equals(model.predict(table))


def test_a_gap_takes_the_commoner_of_two_levels_but_none_of_several(model):
    one = clinic().dropna().head(1)
    weights = {term.level: term.coefficient for term in model.terms}
    assert risks(model, one.assign(sex=np.nan)) == risks(model, one.assign(sex="Male"))
    staged, blank = (model.log_odds(model.read(one.assign(stage=stage)).X) for stage in ("III", np.nan))
    assert staged - blank == pytest.approx(weights["III"])
    assert risks(model, one.assign(smoker=np.nan)) == risks(model, one.assign(smoker=0)) < risks(model, one)


@pytest.mark.parametrize(
    ("column", "value", "code"),
    [
        ("stage", "IV", "unseen-category"),
        ("sex", "other", "unseen-category"),
        ("marker", 1e5, "out-of-range"),
        ("marker", 0.002, "out-of-range"),
        ("marker", "see the letter", "not-a-number"),
        ("change", np.nan, "blank-values"),
    ],
)
def test_doubtful_values_are_reported_by_column_and_by_row(model, column, value, code):
    table = clinic().dropna().head(3).astype({column: object})
    assert model.read(table).findings == ()
    table.iloc[1, table.columns.get_loc(column)] = value
    found = model.read(table)
    assert [(finding.code, finding.column) for finding in found.findings] == [(code, column)]
    assert [note.startswith(column) for note in found.notes] == [False, True, False]


def test_missing_columns_are_named(model):
    assert model.predict(clinic().rename(columns={"marker": "Marker"})).equals(model.predict(clinic()))
    with pytest.raises(mcf.InputError, match=r"(?=.*'sex')(?=.*'stage')"):
        model.predict(clinic().drop(columns=["sex", "stage"]))


def test_a_prevalence_follows_bayes_rule_and_flags_the_same_patients(model):
    before, after = model.predict(clinic()), model.at_prevalence(0.02).predict(clinic())
    ill, well = before["risk"] * 0.02 / model.prevalence, (1 - before["risk"]) * 0.98 / (1 - model.prevalence)
    assert after["risk"].to_numpy() == pytest.approx((ill / (ill + well)).to_numpy())
    assert after["flagged"].equals(before["flagged"])


def test_the_written_formula_gives_the_risk(model):
    table = clinic().dropna()
    assert risks(model, table) == pytest.approx(printed_risks(model.formula, table), abs=0.001)


def test_the_file_does_not_grow_with_the_patients(model):
    larger = mcf.fit_panel(clinic(2000), "status", "ill", n_features=7, selectors=["chi2"], folds=3).model
    assert len(larger.to_json().splitlines()) == len(model.to_json().splitlines())
    assert str(clinic()["marker"].max()) not in model.to_json().decode()


def test_a_version_1_file_gives_the_risks_that_0_1_0_gave_and_saves_as_version_2():
    table = pd.DataFrame(
        {
            "marker": [40.0, 0.1, np.nan, 300.0],
            "change": [np.nan, -1.5, 0.3, 2.0],
            "sex": ["Female", "Male", None, "male"],
            "stage": ["III", "I", None, "II"],
            "smoker": [1, np.nan, 1, np.nan],
        }
    )
    model = mcf.load_model(VERSION_1)
    assert risks(model, table) == pytest.approx(
        [0.47073659306, 0.014830288165, 0.41299694635, 0.881477931469], abs=1e-11
    )
    assert parse_model(model.to_json()) == model


@pytest.mark.parametrize(("path", "version"), [(VERSION_1, 1), (VERSION_2, 2)])
def test_a_saved_file_gives_the_risks_of_its_own_numbers(path, version):
    record = json.loads(path.read_text())
    patient = {"marker": 40.0, "change": np.nan, "sex": "Female", "stage": "III", "smoker": 1}
    score = record["intercept"]
    for term in record["terms"]:
        cell, floor = patient[term["column"]], term["log_floor"]
        x = str(cell) == term["level"] if term["level"] else term["fill"] if np.isnan(cell) else cell
        score += term["coefficient"] * (np.log2(x / floor) if floor else x)
    assert record["format_version"] == version
    assert risks(mcf.load_model(path), pd.DataFrame([patient])) == pytest.approx([expit(score)], abs=1e-9)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda record: record.update(format_version=3), "format version 3"),
        (lambda record: record.pop("format"), "no mcf panel"),
        (lambda record: record.pop("intercept"), "intercept"),
        (lambda record: record.update(intercept=float("nan")), "finite"),
        (lambda record: record.update(prevalence=1.5), "shares"),
        (lambda record: record.update(terms=[]), "no terms"),
        (lambda record: record["terms"][0].update(coefficient="large"), "terms.0.coefficient"),
        (lambda record: record["terms"][0].update(level="other"), "lacks the level"),
        (lambda record: record["terms"].append(record["terms"][0]), "twice"),
        (lambda record: record["columns"].pop(), "do not match"),
        (lambda record: record["performance"].update(optimistic_auc=0.9), "either an auc"),
    ],
)
@pytest.mark.parametrize("path", [VERSION_1, VERSION_2])
def test_a_damaged_file_is_refused_with_its_fault(path, change, message):
    record = json.loads(path.read_text())
    change(record)
    with pytest.raises(mcf.InputError, match=message):
        parse_model(json.dumps(record).encode())


@pytest.mark.parametrize("content", [b"", b"[]", b"a,b\n1,2\n", b"\x80\x04K\x01.", VERSION_1.read_bytes()[:500]])
def test_other_files_are_refused(content):
    with pytest.raises(mcf.InputError, match="not a valid model file"):
        parse_model(content)


def test_a_column_that_is_mostly_unreadable_is_refused_with_the_cause(model):
    with pytest.raises(mcf.InputError, match=r"'sex' holds 'Hombre'.*one of 'Female', 'Male'"):
        model.predict(clinic().assign(sex="Hombre"))


def test_a_column_on_another_scale_is_reported_and_changes_no_risk(model):
    def scaled(table):
        return [found.column for found in model.read(table).findings if found.code == "other-scale"]

    assert not any(scaled(clinic(n, seed)) for n in (3, 10, 200) for seed in range(1, 9))
    for factor in (0.1, 10):
        table = clinic(30, seed=1).assign(marker=lambda table: table["marker"] * factor)  # noqa: B023
        assert scaled(table) == ["marker"]
        assert model.predict(table).head(1).equals(model.predict(table.head(1)))


@pytest.mark.parametrize(
    ("counts", "reference"),
    [
        ({"10": 9, "2": 1, "3+": 5}, "2"),
        ({"Stage IV": 9, "Stage II": 1, "Stage IIIa": 5, "Stage IX": 2}, "Stage II"),
        ({"T1": 1, "T2": 5}, "T1"),
        ({"40-59": 9, "<40": 1, "≥60": 3}, "<40"),
        ({"Invasive": 1, "Vascular": 2, "other": 5}, "other"),
        ({"1": 4}, None),
    ],
)
def test_the_reference_is_the_lowest_of_ordered_levels_or_the_commonest(counts, reference):
    assert reference_level(counts) == reference


@pytest.mark.parametrize("kept", [{"I", "II", "III"}, {"I"}, {"III"}])
def test_each_ratio_is_the_change_in_odds_that_scoring_gives(model, kept):
    terms = tuple(replace(term, log_floor=0) for term in model.terms if term.column != "stage" or term.level in kept)
    model, table = replace(model, terms=terms), pd.DataFrame(index=[0])
    base = table.assign(marker=10.0, change=0.0, sex="Male", stage="I", smoker=np.nan)
    assert list(model.coefficients.query("column == 'stage'")["level"]) == ["II", "III"]
    for row in model.coefficients.itertuples():
        changed = base.assign(**{row.column: base[row.column] + row.step if pd.isna(row.level) else row.level})
        before, after = (logit(risks(model, patient)[0]) for patient in (base, changed))
        assert row.ratio == pytest.approx(np.exp(after - before))
    assert model.coefficients[["ratio_low", "ratio_high", "p_value"]].isna().all(axis=None)


def test_a_blank_counts_as_what_the_table_says_even_where_one_level_is_most_patients():
    table = clinic().assign(stage=lambda table: table["stage"].replace("II", "I"))
    table.loc[:20, "stage"] = "II"
    study = mcf.fit_panel(table, "status", "ill", n_features=7, selectors=["chi2"], folds=3, shapes=False)
    blank = table.head(1).assign(**dict.fromkeys(table.columns))
    score = study.model.intercept + study.features["coefficient"] @ study.features["blank_counts_as"]
    assert risks(study.model, blank) == pytest.approx([expit(score)])


def test_a_failed_save_leaves_the_earlier_file(model, tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError("No space left on device")

    model.save(tmp_path / "model.json")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        model.at_prevalence(0.1).save(tmp_path / "model.json")
    assert [mcf.load_model(path) for path in tmp_path.iterdir()] == [model]
