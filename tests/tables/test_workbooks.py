import datetime as dt
import io

import openpyxl
import pytest

from mcf.tables import ReadOptions
from mcf.tables.formats import open_contents

BODY = [[f"P{number}", 40 + number, 60.5 + number % 4, ("no", "yes")[number % 2]] for number in range(8)]
NAMES = ["id", "age", "weight", "died"]


def workbook(rows, merge=(), formats=None, change=lambda sheet: None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cells in merge:
        book.active.merge_cells(cells)
    for cell, form in (formats or {}).items():
        book.active[cell].number_format = form
    change(book.active)
    book.save(file)
    return file.getvalue()


def messages(content):
    return {finding.code: finding.message for finding in open_contents(content, ReadOptions()).findings}


def test_a_value_merged_down_holds_for_each_row(read):
    table = read(workbook([NAMES, *BODY], ["A2:A4", "D2:D4", "A8:A9"])).table
    assert table.id.tolist() == ["P0", "P0", "P0", "P3", "P4", "P5", "P6", "P6"]
    assert table.died.tolist()[:4] == ["no", "no", "no", "yes"]


@pytest.mark.parametrize(
    ("top", "merge"),
    [
        ([["Ward 4"], [], NAMES], ["A1:D2"]),
        ([["id", "Baseline", None, "died"], [None, "age", "weight"]], ["A1:A2", "B1:C1", "D1:D2"]),
        ([NAMES, [None, "years", "kg"]], ["A1:A2", "D1:D2"]),
        ([NAMES, [None, None, "kg"]], ["A1:A2", "B1:B2", "D1:D2"]),
        ([NAMES, []], ["A1:A2", "B1:B2", "C1:C2", "D1:D2"]),
    ],
)
def test_merged_titles_and_headings(read, top, merge):
    assert read(workbook([*top, *BODY], merge)).table.equals(read(workbook([NAMES, *BODY])).table)


def test_a_class_merged_over_samples_in_columns(read):
    rows = [
        ["name", "S1", "S2", "S3", "S4"],
        ["class", "case", None, "control"],
        ["m1", 1, 5, 2, 7],
        ["m2", 4, 2, 9, 3],
    ]
    table = read(workbook(rows, ["B2:C2", "D2:E2"]), samples_in_columns=True).table
    assert table["class"].tolist() == ["case", "case", "control", "control"]


def test_percent_cells_read_as_they_are_shown(read):
    values = [0.3, 0.07, 0.12345, -0.5, 1, ">55%", 30, 0.3]
    forms = ["0%", "0.00%", "0.0%", "0%;[Red]-0%", "0%", "0%", '0"%"', "0.0"]
    rows = [["id", "ef"], *([f"P{number}", value] for number, value in enumerate(values))]
    content = workbook(rows, formats={f"B{row}": form for row, form in enumerate(forms, 2)})
    grid = open_contents(content, ReadOptions()).grid
    assert grid.words.at(grid.codes[1:, 1]) == ["30%", "7%", "12.3450%", "-50%", "100%", ">55%", "30", "0.3"]
    assert read(content).table.ef.tolist()[:4] == [30, 7, 12.345, -50]


def test_durations_are_days(read):
    content = workbook([["id", "stay"], ["a", dt.timedelta(hours=26)], ["b", dt.timedelta(hours=6)]])
    assert read(content).table.stay.tolist() == pytest.approx([26 / 24, 0.25])
    assert "column B" in messages(content)["durations"]


def test_hidden_rows_and_columns_are_read_and_named(read):
    def hide(sheet):
        sheet.row_dimensions[3].hidden = sheet.row_dimensions[5].hidden = True
        sheet.column_dimensions["C"].hidden = sheet.column_dimensions["K"].hidden = True

    content = workbook([NAMES, *BODY], change=hide)
    assert read(content).table.shape == (8, 4)
    assert "2 hidden rows, starting with row 3" in messages(content)["hidden-rows"]
    assert "1 hidden column, starting with column C" in messages(content)["hidden-columns"]
    assert not messages(workbook([NAMES, *BODY]))


@pytest.mark.parametrize("place", ["XFD1048576", "A900000", "ZZ3"])
def test_a_stray_cell_is_left_out_and_named(read, place):
    content = workbook([NAMES, *BODY], change=lambda sheet: sheet.__setitem__(place, "x"))
    assert open_contents(content, ReadOptions()).grid.codes.shape == (9, 4)
    assert place in messages(content)["stray-cells"]


@pytest.mark.parametrize("decimal", [None, ","])
def test_percent_cells_leave_typed_decimal_commas_alone(read, decimal):
    rows = [["id", "ef", "weight", "gravity"], ["a", 0.305, "70,5", "1,025"], ["b", 0.12345, 71, "1,015"]]
    table = read(workbook(rows, formats={"B2": "0.0%", "B3": "0.0%"}), decimal=decimal).table
    assert table.iloc[:, 1:].to_numpy().tolist() == [[30.5, 70.5, 1.025], [12.345, 71, 1.015]]
