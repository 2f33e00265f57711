from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mcf
from mcf.cli import main
from mcf.stats.intervals import Estimate
from mcf.stats.sample_size import r2_from_auc
from mcf.studies.panel.sample_size import sample_size
from mcf.tables.wording import class_name
from mcf.views.panel.sample_size import shortfall

QUICK = {"selectors": ["chi2"], "n_features": 1, "folds": 6, "jobs": 1}


def patients(n=100):
    """30% are ill. Three numbers, two levels and four levels make 7 parameters."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(n, 3)), columns=list("abc")).assign(ill=(np.arange(n) < 0.3 * n).astype(int))
    return table.assign(a=table["a"] + 1.5 * table["ill"], sex=rng.choice(["f", "m"], n), ward=rng.choice([*"wxyz"], n))


@pytest.fixture(scope="module")
def study():
    return mcf.fit_panel(patients(), "ill", **QUICK)


def test_everything_offered_counts_and_the_r2_is_from_held_out_patients(study):
    found = study.sample_size
    assert (found.patients, found.events, found.parameters, found.minimum.patients) == (100, 30, 7, 323)
    assert found.r2 == r2_from_auc(study.summary["auc"][0], 0.3)
    assert "4.3 events per parameter), the sample falls short of the minimum of 323" in shortfall(study)[0].text


def test_without_an_honest_auc_the_default_is_assumed():
    found = mcf.fit_panel(patients(), "ill", bar=["ward"], **QUICK).sample_size
    assert (found.parameters, found.r2, found.hopeful) == (4, pytest.approx(0.15 * 0.7052797), False)
    assert "15% of its maximum" in found.sentence()


def test_the_default_is_doubted_where_no_signal_was_found(study):
    found = sample_size(study.cohort, study.final.prepared, Estimate(*np.array([0.52, 0.4, 0.64])))
    assert found.auc is None
    assert found.sentence().endswith("would need more patients.")


def test_repeated_rows_add_no_patients_and_the_rarer_class_counts(study):
    cohort = replace(study.cohort, y=~np.tile(study.cohort.y, 3), patients=np.tile(study.cohort.patients, 3))
    found = sample_size(cohort, study.final.prepared, study.auc)
    assert "30 non-events (the rarer class, ill = 0)" in found.sentence() and " events" not in found.sentence()
    assert (found.patients, found.events, found.rarer) == (
        100,
        30,
        class_name(cohort.question.outcome, cohort.negative),
    )


def test_enough_patients_get_no_line_by_the_headline():
    study = mcf.fit_panel(patients(600), "ill", **QUICK)
    assert "meets the minimum" in study.sample_size.sentence()
    assert not shortfall(study)


def test_the_command_and_its_report_say_it(tmp_path, capsys):
    patients().to_csv(tmp_path / "t.csv", index=False)
    options = "--outcome", "ill", "--selectors", "chi2", "--n-features", "1", "--folds", "3", "--jobs", "1"
    main(["fit", str(tmp_path / "t.csv"), *options, "--out", str(tmp_path / "m.json"), "--report", str(tmp_path / "r")])
    said = "7 candidate parameters (4.3 events per parameter)"
    assert said in " ".join(capsys.readouterr().out.split())
    assert said in (tmp_path / "r" / "report.html").read_text()
