"""Exports of no listed make: features in rows, described headers, and values apart from their samples."""

import numpy as np
import pytest

from mcf.errors import InputError
from mcf.tables import join, read_bytes, read_path
from mcf.tables.column import Column, columns_of

VALUES = np.random.default_rng(0).lognormal(8, 1, (7, 8)).round(2)
SAMPLES = [f"S{j}" for j in range(8)]
CLASSES = ["ill", "well"] * 4
NAMES = ["Alanine", "Serine", "Urea", "Taurine", "Choline", "Betaine", "Citrate"]


def csv(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def codes(reading):
    return [finding.code for finding in reading.findings]


def aligned(names=NAMES):
    above = {"Class": CLASSES, "File type": ["Sample"] * 8, "Injection order": range(1, 9)}
    return [
        *(["", "", "", "", name, *row, "NA", "NA"] for name, row in above.items()),
        ["", "", "", "", "Batch ID", *[1] * 8, "Average", "Stdev"],
        ["Alignment ID", "Average Rt(min)", "Average Mz", "Metabolite name", "S/N average", *SAMPLES, "ill", "ill"],
        *([i, 1.5 + i, 90.05 + i, names[i], 30 + i, *row, 5.5, 1.5] for i, row in enumerate(VALUES)),
    ]


def test_rows_above_the_header_describe_samples(read):
    table = read(csv(aligned())).table
    assert list(table) == ["Class", "File type", "Injection order", "Batch ID", "sample", *NAMES]
    assert (table["Class"].tolist(), table["sample"].tolist()) == (CLASSES, SAMPLES)
    np.testing.assert_array_equal(table[NAMES], VALUES.T)


def test_unnamed_features_keep_their_names_in_any_order(read):
    rows = aligned([*NAMES[:4], "Unknown", "Unknown", "Unknown"])
    table, reordered = read(csv(rows)).table, read(csv(rows[:5] + rows[:4:-1])).table
    assert table.equals(reordered[table.columns])


def test_the_settled_options_and_a_models_columns_read_the_same(read):
    reading, content = read(text := csv(aligned())), text.encode()
    assert read_bytes(content, "again", reading.options).table.equals(reading.table)
    new = read_bytes(content, "new", known=[Column("Urea"), Column("Serine")]).table
    np.testing.assert_array_equal(new["Urea"].astype(float), VALUES[2])


def test_one_of_several_measures_is_read_and_the_other_offered(read):
    header = ["Checked", "Name", "Formula", "Calc. MW", "RT [min]", "Area (Max.)"]
    header += [f"{measure}: {name}.raw" for measure in ("Area", "Norm. Area") for name in SAMPLES]
    header += ["Group Area: ill", "Group Area: well"]
    rows = [
        ["FALSE", NAMES[i], f"C{i} H7", 89.1 + i, 1.5 + i, 9e4, *row, *row * 2, 1, 2] for i, row in enumerate(VALUES)
    ]
    reading = read(text := csv([header, *rows]))
    np.testing.assert_array_equal(reading.table[NAMES], VALUES.T)
    assert reading.table["sample"].tolist() == [f"Area: {name}.raw" for name in SAMPLES]
    assert "other-measures" in codes(reading)
    np.testing.assert_allclose(read(text, sample_columns="*Norm. Area:*").table[NAMES], 2 * VALUES.T)


GENES = csv(
    [
        ["gene_id", "symbol", "chr", "start", "end", "strand", "length", *SAMPLES],
        *([f"ENSG0{i}", f"IL{i}", "chr1", 100 * i, 100 * i + 50, "+", 50 + i, *row] for i, row in enumerate(VALUES)),
    ]
)


def test_numbers_about_genes_are_no_samples(read):
    reading = read(GENES)
    np.testing.assert_array_equal(reading.table.iloc[:, 1:], VALUES.T)
    assert columns_of(reading.table)["ENSG02"].label == "IL2"
    assert "'length'" in reading.findings[0].message


def test_an_unknown_heading_before_numbered_samples_is_none_of_them(read):
    assert read(GENES.replace("length", "GC content")).table["sample"].tolist() == SAMPLES


def test_options_overrule_the_reading(read):
    assert read(GENES, sample_columns="S2..S5").table["sample"].tolist() == SAMPLES[2:6]
    assert list(read(GENES, names_column="symbol").table)[1:3] == ["IL0", "IL1"]
    assert read(GENES, samples_in_columns=False).table.shape == (7, 15)
    for option in ("sample_columns", "names_column"):
        with pytest.raises(InputError, match="nope"):
            read(GENES, **{option: "nope"})


def test_rows_under_the_header_describe_features(read):
    rows = [
        ["Concentrations"],
        ["Plate Bar Code", "Sample Identification", "Measurement Time", *NAMES],
        ["", "", "Class", *["amino acids"] * 4, *["amines"] * 3],
        ["", "", "LOD (calc.) 1036/1 [µM]", *np.arange(7) / 10],
        ["", "", "Unit", *["µM"] * 7],
        *([1036, name, "2024-01-02", *row] for name, row in zip(SAMPLES, VALUES.T, strict=True)),
    ]
    table = read(csv(rows)).table
    np.testing.assert_array_equal(table[NAMES], VALUES.T)
    assert [columns_of(table)[name].unit for name in ("Urea", "Measurement Time")] == ["µM", ""]


@pytest.mark.parametrize(("first", "asks"), [("patient,gene", False), ("code,gene", True)])
def test_patients_with_a_gene_each_stay_in_rows(read, first, asks):
    rows = [[f"P{i}", f"IL{i}", 40 + i, 1.5 + i / 10, 9000 + i, i % 2] for i in range(12)]
    reading = read(f"{first},age,height,cells,died\n" + csv(rows))
    assert (len(reading.table), "which-way" in codes(reading)) == (12, asks)


def test_a_larger_sheet_of_samples_is_joined_to_the_values(read, xlsx):
    values = [["Sample", *NAMES], *([name, *row] for name, row in zip(SAMPLES, VALUES.T.tolist(), strict=True))]
    about = [["Sample", "state", *"abcdefghij"], *([SAMPLES[j], CLASSES[j], *"x" * 10] for j in range(7, 0, -1))]
    content = xlsx(One=about, Two=values, Three=values)
    reading = read(content)
    assert (reading.options.sheet, reading.options.samples_sheet) == ("Two", "One")
    assert reading.table["state"].fillna("").tolist() == ["", *CLASSES[1:]]
    assert list(read(content, samples_sheet="").table) == values[0]


def test_a_table_with_its_own_classes_is_joined_only_on_request(read, xlsx):
    values = [["Sample", "died", *NAMES], *([SAMPLES[j], j % 2, *VALUES[:, j].tolist()] for j in range(8))]
    content = xlsx(One=values, Two=[["Sample", "state"], *zip(SAMPLES, CLASSES, strict=True)])
    assert read_bytes(content, "new", known=[Column("Urea"), Column("state")]).table["state"].tolist() == CLASSES
    assert "state" not in read(content).table
    assert "samples-sheet" in codes(read(content))
    assert read(content, samples_sheet="Two").table["state"].tolist() == CLASSES


def test_samples_of_every_group_stay(read):
    header = ["Metabolite", "Formula", "Case: 1", "Case: 2", "Case: 3", "Mean", *(f"Control: {j}" for j in range(5))]
    rows = [[NAMES[i], f"C{i}", *row[:3], 1.5, *row[3:]] for i, row in enumerate(VALUES)]
    np.testing.assert_array_equal(read(csv([header, *rows])).table[NAMES], VALUES.T)


@pytest.mark.parametrize(
    ("file", "sheet", "samples", "features", "first", "last"),
    [
        ("metabolon_v1.2_example.xlsx", "OrigScale", 100, 104, "(N(1) + N(8))-acetylspermidine", "X - 11261"),
        ("metabolon_v2_example.xlsx", "Peak Area Data", 10, 8, "Feature1", "Feature8"),
        ("nightingale_v1_example.xlsx", "Results", 50, 12, "Total-C", "Omega-3 %"),
    ],
)
def test_published_workbooks(public_data, file, sheet, samples, features, first, last):
    reading = read_path(public_data / "exports" / file)
    values = reading.table.loc[:, first:last].select_dtypes("number")
    assert (reading.options.sheet, values.shape) == (sheet, (samples, features))


def test_a_published_matrix_joins_its_samples(public_data):
    values, samples = (
        read_path(public_data / "exports" / name) for name in ("diann.pg_matrix.tsv", "diann_samples.csv")
    )
    assert values.table.shape == (20, 11)
    assert join(values, samples).table["grouping1"].value_counts().to_dict() == {"Disease": 11, "Healthy": 9}
