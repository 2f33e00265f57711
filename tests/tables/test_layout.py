import numpy as np
import pytest

from mcf.errors import InputError

BODY = "id,age,sex,died\nP1,61,F,0\nP2,45,M,1\nP3,70,F,0\nP4,52,M,1\nP5,38,F,0\n"


@pytest.mark.parametrize(
    "text",
    [
        "Cohort export\n\n" + BODY,
        "Cohort export,,,\nSite:,Leeds,,\n,,,\n" + BODY,
        "Lupus study, Leeds, second wave\n" + BODY,
        "# one, two, three, four, five\n" + BODY,
        "sep=;\n" + BODY.replace(",", ";"),
        BODY + "\nSource: registry, 2024\n",
        BODY + "* age in years,,,\n",
        BODY + "Total,266,,2\nMean,53.2,,0.4\n",
        BODY + "\nKey,,,\nF,female,,\nM,male,,\n",
        BODY + "\n(5 rows affected)\n",
        BODY + "Confidential\n",
        BODY.replace("\n", ",\n"),
        BODY.replace("\n", "\n\n"),
        BODY.replace("\n", "\r"),
        BODY.replace(",", ", "),
        BODY.replace(",", "   "),
        BODY.replace(",", ",,"),
        BODY.replace("P1,", ",years,,0/1\nP1,"),
        BODY.replace("P3,", "id,age,sex,died\nP3,"),
        BODY.replace("id,age,sex,died", "id,Baseline,,died\n,age,sex,"),
        "Person,Person,Person,Result\n" + BODY,
        BODY.replace("P1", '="P1"'),
        BODY.rstrip(),
    ],
)
def test_untidy_layouts_give_the_clean_table(read, text):
    assert read(text).table.equals(read(BODY).table)


@pytest.mark.parametrize("last", ["P6,,,", "P6,40,,", "\nP6,40,,", "Min Li,40,F,1", ",40,F,1"])
def test_a_thin_last_patient_is_no_note(read, last):
    assert len(read(BODY + last + "\n").table) == 6


@pytest.mark.parametrize("patient", ["P0", "P3"])
def test_a_patient_with_only_remarks_is_no_header_and_no_outcome(read, patient):
    rows = {f"P{i}": f"{i}.5,{i}.1,{i}.2,{i}.7" for i in range(12)} | {patient: "lost,redo,lost,redo"}
    assert read("id,a,b,c,d\n" + "\n".join(map(",".join, rows.items()))).table.id.tolist() == list(rows)


def test_rows_left_out_are_named_and_can_be_restored(read):
    text = BODY + "Total,266,,2\n"
    assert "Total" in read(text).findings[0].message
    assert len(read(text, last_row=0).table) == 6
    assert len(read(BODY.replace("P1,", ",years,,\nP1,"), header_depth=1).table) == 6


@pytest.mark.parametrize(
    "text",
    [
        "5.1,3.5,setosa\n4.9,3.0,setosa\n6.2,2.9,virginica\n5.9,3.0,virginica\n",
        "842302,M,17.99\n842517,M,20.57\n843009,B,19.69\n843483,B,11.42\n",
        "1,?,0\n2,55,1\n3,52,0\n4,68,0\n",
        "y,n,a\nn,n,a\ny,y,b\ny,n,b\nn,y,a\n",
    ],
)
def test_a_file_with_no_header_keeps_its_first_row(read, text):
    reading = read(text)
    assert list(reading.table) == ["column_1", "column_2", "column_3"]
    assert len(reading.table) == text.count("\n")
    assert reading.findings[0].code == "no-header"


@pytest.mark.parametrize(
    "header", ["id,class,0.52,0.56,0.60", "id,class,2019,2020,2021", "0,1,2,3,4", "id,class,1-Mar,2-Sep,2024-03-01"]
)
def test_names_may_be_numbers_or_dates(read, header):
    rows = "".join(f"s{i},{'ab'[i % 2]},{i}.5,{i + 7},{9 - i}\n" for i in range(8))
    assert list(read(f"{header}\n{rows}").table) == header.split(",")


def test_every_name_survives(read):
    reading = read('a,a,a (2),,β2,年龄,"two\nlines",NA\n1,2,3,4,5,6,7,8\n')
    assert list(reading.table) == ["a", "a (3)", "a (2)", "column_4", "β2", "年龄", "two lines", "NA"]
    assert reading.table.iloc[0].tolist() == list(range(1, 9))


def test_a_header_without_a_name_for_the_row_names(read):
    table = read('"age" "sex"\n"r1" 61 "F"\n"r2" 45 "M"\n').table
    assert table.to_dict("list") == {"column_1": ["r1", "r2"], "age": [61, 45], "sex": ["F", "M"]}


def sideways(*rows, corner="name", note=""):
    values = np.random.default_rng(0).random((6, 8)).round(3)
    lines = [f"{corner},{note and 'about,'}" + ",".join(f"S{j}" for j in range(8)), *rows]
    features = [f"m{i},{note and f'{note} {i},'}" + ",".join(map(str, row)) for i, row in enumerate(values)]
    return "\n".join(lines + features) + "\n", values


@pytest.mark.parametrize(
    ("name", "labels"), [("Class", "aaaabbbb"), ("arm", "abababab"), ("outcome", "01010011"), ("died", "01010011")]
)
def test_samples_in_columns_with_an_outcome_row(read, name, labels):
    text, values = sideways(",".join([name, *labels]))
    table = read(text).table
    assert table[name].astype(str).tolist() == list(labels)
    np.testing.assert_array_equal(table.iloc[:, 2:], values.T)
    assert len(read(text, samples_in_columns=False).table) in (6, 7)


@pytest.mark.parametrize("labels", ["0,1,,0,1,,0,1", "yes,no,NA,NA,no,NA,no,yes", "<30,NO,>30,NO,NO,<30,>30,<30"])
def test_an_outcome_row_may_have_gaps_or_signs(read, labels):
    assert read(sideways(f"relapse,{labels}")[0]).table.shape == (8, 8)


def test_text_about_the_features_is_no_sample(read):
    text, values = sideways("Class,,a,a,a,a,b,b,b,b", note="an acid")
    reading = read(text)
    np.testing.assert_array_equal(reading.table.iloc[:, 2:], values.T)
    assert "about" in reading.findings[0].message


def test_a_matrix_of_genes_is_turned_and_says_so(read):
    reading = read(sideways(corner="Gene")[0])
    assert reading.table["sample"].tolist() == [f"S{j}" for j in range(8)]
    assert reading.findings[0].code == "samples-in-columns"


def names_last(text):
    return "".join("{2},{0}\n".format(*line.partition(",")) for line in text.splitlines())


@pytest.mark.parametrize(
    "text",
    [
        sideways("Class,a,a,a,a,b,b,b,b")[0],
        sideways("Class,a,a,a,a,b,b,b,b", corner="")[0],
        sideways("Class,a,a,a,a,b,b,b,b")[0].replace("\nm", "\n101."),
        sideways("died,0,1,0,1,0,0,1,1")[0],
        sideways(corner="Gene")[0],
    ],
    ids=["labels", "no corner", "masses", "binary", "genes"],
)
def test_the_names_of_features_may_come_last(read, text):
    assert read(names_last(text)).table.equals(read(text).table)


def test_samples_in_columns_with_no_names_are_refused(read):
    lines = sideways("Class,a,a,a,a,b,b,b,b")[0].splitlines()
    with pytest.raises(InputError, match="no column names the rows"):
        read("\n".join(line.partition(",")[2] for line in lines))


def test_ids_in_the_last_column_turn_nothing(read):
    assert read(names_last(BODY)).table.equals(read(BODY).table[["age", "sex", "died", "id"]])


def test_a_row_of_units_is_no_outcome(read):
    text, values = sideways("unit,mg/dL,mg/dL,g/L,g/L,%,%,mg/dL,g/L", corner="id")
    np.testing.assert_array_equal(read(text).table.iloc[:, 1:], values)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BODY.replace("P2,45", "P2,4,5"), "Row 3 has 5 cells"),
        (BODY[:-5], "cut short"),
        (BODY.replace("P2", '"P2'), "row 3 is not closed"),
        (BODY.replace("P2", '"P2').replace("P4", '"P4'), "row 3 is not closed"),
        ("id,age\n", "no rows"),
        (",,\n,,\n", "no rows"),
    ],
)
def test_rows_that_would_be_misread_are_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_short_rows_are_named(read):
    reading = read(BODY.replace("45,M,1", "45"))
    assert reading.table.died.isna().tolist() == [False, True, False, False, False]
    assert "row 3" in reading.findings[0].message
