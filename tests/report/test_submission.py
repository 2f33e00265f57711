import io
import pickle
from pathlib import Path
from zipfile import ZipFile

import docx
import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from PIL import Image

import mcf
from mcf.cli import main
from mcf.execution.aside import delegating
from mcf.report.submission import print_files
from mcf.settings.commands import Printing
from mcf.views.sections import Chart, Report, Section, Table, Text
from tests.samples import patients

pytestmark = pytest.mark.usefixtures("for_print")
REPORT = Report("A title", "A verdict.", (), ())


def document_of(*blocks):
    return docx.Document(io.BytesIO(print_files(REPORT, [Section("Part", blocks)], Printing())["report.docx"]))


def test_users_text_stays_text():
    name = "<w:b/>&amp; 乳酸\x07\uffff"
    document = document_of(Text(name), Table("t", "Caption", pd.DataFrame({name: [name, None]})))
    shown = "<w:b/>&amp; 乳酸␇\ufffd"
    assert [(each.style.name, each.text) for each in document.paragraphs[2:4]] == [
        ("Heading 1", "Part"),
        ("Normal", shown),
    ]
    assert [cell.text for cell in document.tables[0].columns[0].cells] == [shown, shown, "–"]
    properties = document.core_properties
    assert (properties.author, properties.last_modified_by, properties.comments) == ("", "", "")


def test_a_wide_table_goes_on_below_and_loses_no_cell():
    wide = pd.DataFrame({"Name": ["a long name " * 30]} | {f"c{n}": [f"{n} (0.750 to 0.874)"] for n in range(12)})
    tables = document_of(Table("t", "Wide", wide)).tables
    assert [cell.text for table in tables for cell in table.rows[1].cells[1:]] == wide.iloc[0, 1:].tolist()
    for table in tables:
        assert sum(column.width.mm for column in table.columns) == pytest.approx(170, abs=0.2)
        assert table.cell(0, 0).text == "Name" and table.rows[0]._tr.xpath(".//w:tblHeader")


def test_figures_have_their_size_and_are_numbered_as_in_word():
    chart = Chart("roc", "A curve", go.Figure(go.Scatter(x=np.arange(2), y=np.arange(2))), pd.DataFrame())
    printing = Printing(figure_width=85, dpi=600)
    with delegating(lambda work, size: pickle.loads(pickle.dumps(work))()):
        files = print_files(REPORT, [Section("Part", (chart, chart))], printing)
    assert Image.open(io.BytesIO(files["figures/figure-02-roc.png"])).width == pytest.approx(85 / 25.4 * 600, abs=1)
    document = docx.Document(io.BytesIO(files["report.docx"]))
    assert [shape.width.mm for shape in document.inline_shapes] == [85, 85]
    captions = ["".join(each._p.xpath(".//w:t/text()")) for each in document.paragraphs if each.style.name == "Caption"]
    assert captions == ["Figure 1. A curve", "Figure 2. A curve"]


def test_a_reused_folder_loses_stale_figures_and_keeps_edited_ones(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patients().drop(columns="status").to_csv("new.csv", index=False)
    mcf.fit_panel(patients(), "status", "case", predictors=["marker", "guard"], folds=2, jobs=1, out="m.json")
    predict = ["predict", "m.json", "new.csv", "--out", "risks.csv", "--report", "out"]
    assert main(predict) == 0
    assert "word/document.xml" in ZipFile("out/report.docx").namelist()
    edited = next(Path("out/figures").glob("*.svg"))
    edited.write_text("redrawn")
    assert main([*predict, "--no-print"]) == 0
    assert set(Path("out").rglob("*.*")) == {edited, Path("out/report.html"), Path("out/calculator.html")}


def test_a_heading_is_kept_with_its_first_words():
    files = print_files(REPORT, [Section("Part", (Text("Words."),), "11")], Printing())
    heading, words = docx.Document(io.BytesIO(files["report.docx"])).paragraphs[2:]
    assert heading.style.paragraph_format.keep_with_next and words.text == "Words."
    assert heading.text == "Part\nTRIPOD+AI 11"
