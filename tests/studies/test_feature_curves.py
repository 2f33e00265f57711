import numpy as np
import pandas as pd
import pytest

from mcf.cohort.building import build_cohort
from mcf.cohort.question import Question
from mcf.studies.features import life_tables


@pytest.fixture(scope="module")
def cohort():
    rng = np.random.default_rng(0)
    dose, rare = rng.normal(size=300), rng.random(300) * (np.arange(300) < 40)
    due, left = rng.exponential(20 * np.exp(-dose)), rng.exponential(30, 300)
    table = pd.DataFrame({"dose": dose, "rare": rare, "capped": 1 - rare, "grade": rng.integers(1, 4, 300)})
    table = table.assign(months=np.minimum(due, left), died=(due <= left).astype(int))
    return build_cohort(table, Question("died", time="months", horizon=12))


@pytest.mark.parametrize(("name", "sizes"), [("dose", [100, 100, 100]), ("rare", [260, 40]), ("capped", [40, 260])])
def test_curves_go_by_thirds_and_keep_equal_values_together(cohort, name, sizes):
    tables = life_tables(cohort, list(cohort.features["feature"]).index(name))
    assert [table.at_risk[0] for table in tables.values()] == sizes


def test_a_few_values_get_a_curve_each(cohort):
    assert list(life_tables(cohort, list(cohort.features["feature"]).index("grade"))) == [(1, 1), (2, 2), (3, 3)]
