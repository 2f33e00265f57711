"""A patient's risk depends on that patient's row alone, whatever the format, the layout and the other rows."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from scipy.special import expit

import mcf
from mcf.cli import main

WRITERS = {
    "comma.csv": lambda table, path: table.to_csv(path, index=False),
    "semicolon.csv": lambda table, path: table.map(_with_comma).to_csv(path, index=False, sep=";", encoding="cp1252"),
    "tabs.txt": lambda table, path: table.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "titled.xlsx": lambda table, path: table.to_excel(path, index=False, startrow=2, startcol=1),
    "typed.parquet": lambda table, path: _typed(table).to_parquet(path),
    "typed.sav": lambda table, path: pyreadstat.write_sav(_typed(table), str(path)),
    "sideways.csv": lambda table, path: table.set_index("sample").T.to_csv(path, index_label="sample"),
}


def _with_comma(cell):
    return str(cell).replace(".", ",") if isinstance(cell, float) and not np.isnan(cell) else cell


def _typed(table):
    table = table.infer_objects()
    return table.astype({name: "str" for name in table if table[name].dtype == object})


def ward(n, seed):
    """Cells as written, and the numbers or levels that they stand for."""
    rng = np.random.default_rng(seed)
    meant = pd.DataFrame(
        {
            "dimer": np.where(rng.random(n) < 0.25, rng.choice([-np.inf, np.inf], n), rng.integers(100, 900, n)),
            "ratio": rng.uniform(1, 3, n).round(3),
            "stenosis": rng.integers(1, 99, n).astype(float),
            "age": np.where(rng.random(n) < 0.2, np.nan, rng.integers(30, 90, n)),
            "her2": rng.choice(["0", "1+", "2", "3+"], n),
            "receptor": rng.choice(["+", "-"], n),
        }
    )
    written = meant.assign(
        dimer=meant["dimer"].astype(object).replace({np.inf: ">ULOQ", -np.inf: "<LOD"}),
        stenosis=meant["stenosis"].map("{:.0f}%".format),
        age=meant["age"].fillna(99),
        sample=[f"S{seed}n{number}" for number in range(n)],
    )
    return written, meant


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder, (written, meant) = tmp_path_factory.mktemp("model"), ward(200, 0)
    ill = meant["stenosis"] / 25 + (meant["her2"] == "3+") + np.random.default_rng(1).logistic(size=200) > 2.5
    written.assign(y=ill.astype(int)).to_csv(folder / "train.csv", index=False)
    options = ["--outcome", "y", "--gaps", "99", "--n-features", "9", "--selectors", "chi2", "--folds", "3"]
    assert main(["fit", str(folder / "train.csv"), *options, "--out", str(folder / "model.json")]) == 0
    return folder / "model.json"


def by_hand(model, meant):
    columns, score = {column.name: column for column in model.columns}, model.intercept
    assert set(columns) == set(meant)
    for term in model.terms:
        cells, column = meant[term.column], columns[term.column]
        if term.level is None:
            values = cells.replace({np.inf: column.above, -np.inf: column.below}).fillna(term.fill)
        else:
            values = cells == term.level
        score = score + term.coefficient * values.to_numpy(float)
    return expit(score)


@pytest.mark.filterwarnings("ignore::mcf.tables.reader.ReadingWarning")
@pytest.mark.parametrize("name", WRITERS)
def test_a_risk_depends_on_its_row_alone(saved, name, tmp_path):
    model, path, out = mcf.load_model(saved), tmp_path / name, tmp_path / "risks.csv"
    for seed, n in enumerate((1, 1, 2, 3, 25), start=10 * list(WRITERS).index(name) + 1):
        written, meant = ward(n, seed)
        WRITERS[name](written[np.random.default_rng(seed).permutation(written.columns)], path)
        assert main(["predict", str(saved), str(path), "--out", str(out)]) == 0
        found, expected = pd.read_csv(out), pytest.approx(by_hand(model, meant), abs=1e-9)
        assert found["risk"].to_numpy() == expected
        assert found.iloc[:, 1].tolist() == written["sample"].tolist()
        table = mcf.read_table(path, samples_in_columns=name.startswith("sideways"))
        assert model.predict(table)["risk"].to_numpy() == expected
