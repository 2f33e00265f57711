"""Scoring reads every cell as training did, however untidy, and whatever else is in the file."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mcf
from mcf.arrays import dense
from mcf.cli import main
from mcf.cohort.building import build_cohort
from mcf.cohort.question import Question
from mcf.errors import InputError
from mcf.models.panel.new_patients import feature_values, read_columns
from mcf.studies.panel.building import described_column
from mcf.tables import ReadOptions, read_bytes
from mcf.tables.known import for_a_model

ROWS = 80
pytestmark = pytest.mark.filterwarnings("ignore::mcf.tables.reader.ReadingWarning")


def untidy(seed):
    rng = np.random.default_rng(seed)

    def typed(values, *forms):
        """Most are plain. Which of the other forms occur, and how often, changes with the seed."""
        shares = [0.6, *(0.4 * rng.dirichlet(np.full(len(forms), 0.7)))]
        return [rng.choice(["{}", *forms], p=shares).format(value) for value in values]

    def marked(values):
        return [str(value).replace(".", ",") if seed % 2 else value for value in values]

    def chosen(*cells):
        return rng.choice(cells, ROWS)

    lactate, thousands = rng.lognormal(0.6, 0.5, ROWS).round(1), rng.choice([",", "."])
    return pd.DataFrame(
        {
            "lactate": typed(marked(lactate), "{} (VBG)", "{} mmol/L", "{} H", "{} rpt", "<0.5", "clotted", ""),
            "sats": typed(rng.integers(85, 100, ROWS), "{}%", "{}% RA", "{}% on 2L", "{} in air"),
            "temp": typed(marked(rng.normal(37.6, 0.7, ROWS).round(1)), "{}C", "{} °C", "{} (ear)", "-"),
            "ferritin": [f"{n:,}".replace(",", thousands) for n in rng.lognormal(6, 1.3, ROWS).astype(int) + 1],
            "ratio": typed(marked(rng.lognormal(3, 2, ROWS).round(3)), "not sent"),
            "titre": chosen("neg", "1:40", "1:80", "1:160", "<1:40"),
            "grade": ["3+", "2 (probable)", "neg", *chosen("0", "1", "2", "3")[3:]],
            "smoker": ["yes", "N", *chosen("0", "1")[2:]],
            "bp": typed([f"{n + 45}/{n}" for n in rng.integers(55, 99, ROWS)], "{} (lying)", "{} mmHg"),
            "sex": chosen("M", "m", "Male", "F", "female", ""),
            "side": chosen("L", "l", "Left", "R", "right", "both"),
            "factor": chosen("+", "pos", "Positive", "-", "neg"),
            "died": np.where(lactate + rng.normal(size=ROWS) > 2, "yes", "no"),
        }
    )


def as_file(table, seed):
    if seed % 4 < 2:
        return table.to_csv(index=False, sep=",;"[seed % 2]).encode()
    file = io.BytesIO()
    # A spreadsheet stores what it can take for a number.
    stored = table.assign(ratio=[cell if cell[0] == "n" else float(cell.replace(",", ".")) for cell in table["ratio"]])
    stored.to_excel(file, index=False)
    return file.getvalue()


def as_trained(cohort, name):
    column, values = described_column(cohort, name), dense(cohort.X[:, (cohort.features["column"] == name).to_numpy()])
    known = values[np.isfinite(values)]
    return for_a_model(column if column.levels else replace(column, low=known.min(), high=known.max()))


@pytest.mark.parametrize("seed", range(4))
def test_scoring_the_training_table_gives_the_matrix_that_training_saw(seed):
    written = untidy(seed)
    table = read_bytes(as_file(written, seed), "file").table
    cohort = build_cohort(table, Question("died"))
    columns = [as_trained(cohort, name) for name in cohort.columns]
    features = [
        (name, None if pd.isna(level) else level) for name, level in cohort.features[["column", "level"]].values
    ]
    assert [len(column.levels) for column in columns if column.levels] == [2, 2, 3]
    assert len(columns) == 13
    X = dense(cohort.X)[np.argsort(cohort.rows)]

    def scored(table):
        return feature_values(columns, read_columns(table, columns, None)[1], features)

    def from_file(rows):
        return scored(read_bytes(as_file(rows, seed), "file", ReadOptions(header_row=1), columns).table)

    np.testing.assert_array_equal(scored(table), X)
    np.testing.assert_array_equal(from_file(written), X)
    for row in {0, 1, 2, *np.flatnonzero(written["ferritin"].str.contains("[,.]"))[:3]}:
        np.testing.assert_array_equal(from_file(written.iloc[[row]]), X[[row]])


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ward")
    untidy(0).to_csv(folder / "ward.csv", index=False)
    forced = [word for name in ("lactate", "sats", "sex", "factor") for word in ("--force", name)]
    options = ["--outcome", "died", "--n-features", "4", "--selectors", "chi2", "--folds", "3", *forced]
    assert main(["fit", str(folder / "ward.csv"), *options, "--out", str(folder / "model.json")]) == 0
    return folder


def test_the_command_knows_its_untidy_training_file(saved, capsys):
    main(["predict", str(saved / "model.json"), str(saved / "ward.csv"), "--out", str(saved / "risks.csv")])
    assert "the patients that the model was made from" in "".join(capsys.readouterr())


def test_a_saved_panel_takes_every_spelling_and_notes_a_remark(saved):
    patients = untidy(0).iloc[[5, 5, 5]]
    patients = patients.assign(lactate=["2.5", "2.5 (VBG)", "2,5"], sats="94", sex=["Male", "m", "man"])
    scored = mcf.load_model(saved / "model.json").predict(patients.assign(factor=["Positive", "+", "+ve"]))
    assert scored["risk"].nunique() == 1
    assert ["lactate has a remark" in note for note in scored["notes"]] == [False, True, False]


def test_a_refusal_names_the_unit_that_it_found(saved):
    table = untidy(0).assign(lactate=[f"{n}.5 mg/dL" for n in range(ROWS)])
    with pytest.raises(InputError, match=r"\(in mg/dL\).*numbers in mmol/L"):
        mcf.load_model(saved / "model.json").predict(read_bytes(as_file(table, 0), "file").table)
