import io
import json
import random
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from mcf.errors import InputError
from mcf.project import dataset as datasets
from mcf.project.awaited import Awaited
from mcf.project.file import open_project, read_project, save_project
from mcf.project.file.container import ARRAYS, FORMAT_VERSION, TREE, pack
from mcf.project.file.types import TYPES
from mcf.studies.fold import Fold
from mcf.studies.imbalance.shap import ShapSettings, plan_shap
from mcf.studies.panel.shuffles import plan_shuffles
from tests.project.fixture import FOLDER, add_run, aucs, make_project, table
from tests.project.test_container import by_hand


@pytest.fixture(scope="module")
def project():
    project = make_project()
    panel = project.latest("fit")
    add_run(project, "shuffles", (panel.key, 1), lambda *_: plan_shuffles(panel.result, 1))
    add_run(project, "shap", ShapSettings(), plan_shap)
    add_run(project, "select", replace(project.latest("select").settings, seed=5), tasks=1)
    return project


@pytest.fixture
def no_fitting(project, monkeypatch):
    """Whatever learns from patients starts with a Fold."""
    monkeypatch.setattr(Fold, "__init__", lambda *_: pytest.fail("a model was fitted"))


def opened(content, *files):
    awaited = Awaited.recognise("any name", content, lambda _: None).given(*files)
    return open_project(awaited.saved, awaited.dataset())


def members(content):
    with ZipFile(io.BytesIO(content)) as archive:
        return archive.read(TREE), archive.read(ARRAYS)


@pytest.mark.parametrize("with_data", [True, False])
def test_a_project_opens_as_it_was_left_without_fitting(project, no_fitting, with_data):
    back, notice = opened(save_project(project, with_data), *([] if with_data else project.dataset.files.values()))
    assert not notice
    assert (back.question, back.controls, back.audit) == (project.question, project.controls, project.audit)
    assert list(back.runs) == list(project.runs)
    assert [job.finished for job in back.jobs()] == [False, *[True] * 5]
    assert all(map(back.is_current, back.jobs()))
    for job, before in zip(back.jobs(), project.jobs(), strict=True):
        name = "points" if job.key.study == "shap" else "summary"
        pd.testing.assert_frame_equal(getattr(job.result, name), getattr(before.result, name), check_exact=True)
    assert back.latest("fit").result.model == project.latest("fit").result.model
    assert aucs(opened(save_project(back))[0]) == aucs(project)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_every_format_still_opens(no_fitting, version):
    back, _ = opened((FOLDER / f"format-{version}.mcf").read_bytes())
    for study, expected in json.loads((FOLDER / f"format-{version}.json").read_text()).items():
        assert aucs(back)[study] == pytest.approx(expected, abs=1e-12)
    assert back.audit.saw_ranking(back.cohort)


def test_without_the_data_no_id_or_column_of_cells_is_in_the_file(project):
    def found(content):
        whole, cells = b"".join(members(content)), table()["marker"]
        return b"PT70" in whole, {cell for cell in cells if np.float64(cell).tobytes() in whole}

    assert found(save_project(project)) == (True, set(table()["marker"]))
    has_ids, cells = found(content := save_project(project, with_data=False))
    # A panel's medians and limits may equal a cell.
    panel = project.latest("fit").result
    prepared = [fitted.prepared for fitted in (panel.final, *(fit.panel for fit in panel.fits))]
    assert not has_ids and cells <= {*np.ravel([(each.fill, each.floor, each.below, each.above) for each in prepared])}
    awaited = Awaited.recognise("saved", content, lambda _: None)
    original = project.dataset.files["cohort.csv"]
    assert awaited.given(original + b"\n").missing == ["cohort.csv"]
    assert awaited.given(original).missing == []


def test_results_stay_with_their_cohort_if_a_later_reader_gives_other_values(project, no_fitting, monkeypatch):
    def later_reader(*arguments, read=datasets.read_bytes):
        reading = read(*arguments)
        return replace(reading, table=reading.table.assign(marker=-reading.table["marker"]))

    monkeypatch.setattr(datasets, "read_bytes", later_reader)
    back, notice = opened(save_project(project))
    assert "out of date" in notice
    assert aucs(back) == aucs(project)
    assert not any(map(back.is_current, back.jobs()))
    assert back.latest("shuffles").settings[0] == back.latest("fit").key
    np.testing.assert_array_equal(back.latest("fit").result.cohort.X, project.cohort.X)
    assert not np.array_equal(back.cohort.X, project.cohort.X, equal_nan=True)

    back, notice = opened(save_project(project, with_data=False), *project.dataset.files.values())
    assert not back.runs and "6 results must be run again" in notice


def test_work_that_another_version_stopped_is_not_resumed(project):
    back, _ = opened(pack(replace(read_project(save_project(project)), version="0.0"), TYPES))
    assert [back.is_current(job) for job in back.jobs("select")] == [False, True]


def test_a_damaged_file_is_refused_or_gives_the_same_results(project):
    content, rng, refused = save_project(project), random.Random(0), 0
    for _ in range(150):
        start = rng.choice([rng.randrange(len(content)), rng.randrange(150), len(content) - rng.randrange(1, 250)])
        end = rng.choice([start + 1, start + 1, start + 50, len(content)])
        damaged = content[:start] + rng.randbytes(rng.choice([0, end - start])) + content[end:]
        try:
            saved = read_project(damaged)
        except InputError:
            refused += 1
        else:
            assert members(pack(saved, TYPES))[1] == members(content)[1]
    assert refused > 100


def test_edited_contents_with_a_sound_checksum_are_refused_or_open(project):
    (text, arrays), rng, refused = members(save_project(project)), random.Random(0), 0
    for _ in range(40):
        node = tree = json.loads(text)
        while isinstance(node, list | dict) and node and (node is tree or rng.random() < 0.9):
            parent, place = node, rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
            node = parent[place]
        parent[place] = rng.choice([None, -1, 10**12, "x", [], {"same": 0}, {"tuple": []}, 0.5])
        try:
            awaited = Awaited.recognise("edited", by_hand(tree, arrays), lambda _: None)
            open_project(awaited.saved, awaited.dataset())
        except InputError:
            refused += 1
    assert refused > 20


def test_a_table_is_not_taken_for_a_project(project):
    zipped = io.BytesIO()
    with ZipFile(zipped, "w") as archive:
        archive.writestr("cohort.csv", content := project.dataset.files["cohort.csv"])
    for other in (content, zipped.getvalue(), b'"format_version","command"\n1,2\n', b""):
        assert Awaited.recognise("project.mcf", other, lambda _: None) is None
