import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mcf.cohort.building import build_cohort
from mcf.cohort.question import Question
from mcf.cohort.table_one import DIFFERENCE, INDENT, MISSING, table_one
from mcf.cohort.variables import require_describable
from mcf.errors import InputError
from mcf.stats.levels import level_difference, level_p_value
from mcf.tables.column import Column, described
from tests.samples import patients

TABLE = patients()
ILL = TABLE["status"] == "case"


def first_table(table, *names, **question):
    return table_one(build_cohort(table, Question("status", "case", **question)), names, True).set_index(
        "Characteristic"
    )


@pytest.mark.parametrize("drop", [(), ("age",)])
def test_a_number_has_its_unit_quartiles_gaps_and_test_even_if_it_is_no_feature(drop):
    found = first_table(described(TABLE, [Column("age", label="Age", unit="years")]), "age", drop=drop)
    groups = [own.dropna() for own in (TABLE["age"], TABLE["age"][ILL], TABLE["age"][~ILL])]
    _, cases, controls = groups
    difference = abs(cases.mean() - controls.mean()) / np.sqrt((cases.var() + controls.var()) / 2)
    assert list(found)[:3] == ["Overall (n = 120)", "case (n = 40)", "control (n = 80)"]
    assert found.loc["Age, years"].tolist() == [
        *("{:.3g} ({:.3g} to {:.3g})".format(*own.quantile([0.5, 0.25, 0.75])) for own in groups),
        f"{difference:.2f}",
        f"{stats.mannwhitneyu(cases, controls).pvalue:.3f}",
    ]
    assert found.loc[MISSING].tolist()[:3] == [str(n - len(own)) for n, own in zip((120, 40, 80), groups, strict=True)]


@pytest.mark.parametrize("column", ["ward", "smoker"])
def test_levels_stand_under_their_variable_and_a_blank_is_a_gap(column):
    table = TABLE.copy()
    table.loc[::4, column] = None
    found, counts = first_table(table, column), pd.crosstab(table[column], table["status"])
    assert list(found.index) == [column, *(INDENT + counts.index), MISSING]
    assert found["case (n = 40)"].tolist()[1:-1] == [f"{n} ({n / counts['case'].sum():.1%})" for n in counts["case"]]
    assert found.loc[MISSING, "Overall (n = 120)"] == "30"
    assert found.loc[column, "p"] == f"{stats.chi2_contingency(counts, correction=False).pvalue:.3f}"
    marks = pd.get_dummies(table[column].dropna(), drop_first=True, dtype=float).groupby(table["status"])
    gap, spread = marks.mean().diff().iloc[1], sum(own.cov(ddof=0) for _, own in marks) / 2
    assert found.loc[column, DIFFERENCE] == f"{np.sqrt(gap @ np.linalg.solve(spread, gap)):.2f}"


def test_levels_are_in_reading_order_and_the_rarest_are_pooled():
    rows = np.arange(120)
    found = first_table(
        TABLE.assign(site=[f"site {n}" for n in np.where(rows < 110, rows % 11, rows % 2 + 11)]), "site"
    )
    assert [name.strip() for name in found.index[1:]] == [*(f"site {n}" for n in range(11)), "2 other levels"]


def test_a_bare_class_is_written_as_everywhere_else():
    cohort = build_cohort(TABLE.drop(columns="status").assign(death=ILL.astype(int)), Question("death", "1"))
    assert {"death = 1", "death = 0"} <= {name.partition(" (")[0] for name in table_one(cohort, ("age",), False)}


def test_rare_levels_get_fishers_test():
    # R: fisher.test(rbind(c(1, 5, 2, 0), c(9, 3, 4, 6)))
    assert level_p_value(np.array([[1, 5, 2, 0], [9, 3, 4, 6]])) == pytest.approx(0.02995, abs=0.002)
    assert level_p_value(np.array([[1, 5], [9, 3]])) == pytest.approx(stats.fisher_exact([[1, 5], [9, 3]]).pvalue)


def test_classes_that_share_no_level_differ_without_bound():
    assert level_difference(np.array([[4, 3, 0], [0, 0, 9]])) == np.inf


@pytest.mark.parametrize("name", ["status", "patient"])
def test_the_outcome_and_the_patients_names_are_refused(name):
    cohort = build_cohort(
        TABLE.assign(patient=[f"P{n // 2}" for n in range(120)]), Question("status", "case", group="patient")
    )
    with pytest.raises(InputError, match=f"cannot describe '{name}'"):
        require_describable(cohort, [name])
