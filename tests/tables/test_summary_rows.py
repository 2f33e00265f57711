import numpy as np
import pandas as pd
import pytest


def cohort(rows, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "id": [f"P{number}" for number in range(rows)],
            "sex": random.choice(["F", "M"], rows),
            "age": random.integers(20, 90, rows),
            "weight": random.normal(75, 12, rows).round(1),
            "crp": random.lognormal(1, 1, rows).round(2),
            "sodium": random.integers(128, 148, rows),
            "died": random.integers(0, 2, rows),
        }
    )


def summary(table, statistic, label, **cells):
    return pd.DataFrame([{"id": label, **table.select_dtypes("number").agg(statistic).round(2), **cells}])


def csv(*parts):
    return pd.concat(parts).to_csv(index=False, float_format="%.10g")


@pytest.mark.parametrize("rows", [6, 40, 3000])
@pytest.mark.parametrize("label", ["", "Итого", "Gesamt (n=40)"])
@pytest.mark.parametrize("statistics", [["sum"], ["mean"], ["sum", "mean"], ["count", "mean", "std", "median", "max"]])
def test_closing_statistics_are_no_patients(read, rows, label, statistics):
    table = cohort(rows)
    reading = read(csv(table, *(summary(table, statistic, label) for statistic in statistics)))
    assert reading.table.equals(read(csv(table)).table)
    assert f"from row {rows + 2:,}" in reading.findings[0].message


def test_a_total_may_hold_a_count_a_mean_and_unrounded_sums(read):
    table = cohort(30)
    total = summary(table, "sum", "Alle", died=30, age=round(table.age.mean(), 1), weight=table.weight.sum() + 0.2)
    assert len(read(csv(table, total)).table) == 30


def test_a_total_may_come_first(read):
    table = cohort(30)
    assert read(csv(table[:0], summary(table, "sum", "Alle"), table)).table.equals(read(csv(table)).table)


@pytest.mark.parametrize("statistic", ["sum", "mean"])
@pytest.mark.parametrize("sizes", [(10, 15, 8), (4, 3, 1, 5, 2), (3,) * 20, (1500, 1200)])
def test_subtotals_are_no_patients(read, statistic, sizes):
    table = cohort(sum(sizes))
    groups = [group for _, group in table.groupby(np.repeat(range(len(sizes)), sizes))]
    parts = [part for group in groups for part in (group, summary(group, statistic, "小计"))]
    text = csv(*parts, summary(table, statistic, ""))
    reading = read(text)
    assert reading.table.equals(read(csv(table)).table)
    assert read(text, **vars(reading.options)).table.equals(reading.table)
    assert len(read(text, last_row=0).table) == len(table) + len(sizes) + 1


def test_a_total_in_a_table_of_numbers_or_in_parquet(read):
    table = cohort(30).select_dtypes("number")
    whole = pd.concat([table, table.sum().to_frame().T], ignore_index=True)
    assert len(read(csv(whole)).table) == len(read(whole.to_parquet()).table) == 30


def test_a_patient_filled_with_means_stays(read):
    table = cohort(30)
    assert len(read(csv(table, summary(table, "mean", "P30", sex="F"))).table) == 31


def test_chance_makes_no_summaries(read):
    random = np.random.default_rng(0)
    draws = [
        lambda shape: random.integers(0, 2, shape),
        lambda shape: random.poisson(0.2, shape),
        lambda shape: random.integers(1, 6, shape),
        lambda shape: random.lognormal(0, 2, shape).round(),
        lambda shape: random.normal(size=shape).round(1),
        lambda shape: np.outer(range(shape[0]), range(1, shape[1] + 1)),
    ]
    for draw in draws:
        for shape in [(4, 3), (5, 30), (8, 2), (12, 8), (60, 30)]:
            table = pd.DataFrame(draw(shape)).add_prefix("x")
            table.insert(0, "name", ["".join(random.choice(list("abcdefgh"), 6)) for _ in range(shape[0])])
            assert len(read(csv(table), samples_in_columns=False).table) == shape[0]


def test_a_row_of_dashes_is_no_patient_unless_they_are_results(read):
    reading = read("id,age,sex\n,-,\nP1,61,F\nP2,-,-\n---,---,---\nP3,45,M\nP4,50,M\n")
    assert reading.table.id.tolist() == ["P1", "P2", "P3", "P4"]
    assert "2 rows of dashes" in reading.findings[0].message
    assert len(read("er,pr\n+,-\n-,-\n+,+\n").table) == 3
