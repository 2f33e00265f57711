"""A seeded random walk over open, join, edit, run, stop, save and open. After each step, the same rules must hold."""

import io
import json
import random
from dataclasses import replace
from zipfile import ZipFile

import pandas as pd
import pytest

from mcf.cohort import edits
from mcf.project.dataset import Dataset
from mcf.project.file import open_project, read_project, save_project
from mcf.project.scoring import Scoring
from mcf.project.source import Join
from mcf.ui.selectors.settings import asked_settings
from tests.samples import patients
from tests.ui.screen import Screen


class Walk:
    """Keeps its own account of what the user has done. Each table's features are named after it."""

    def __init__(self, gate, seed):
        self.screen, self.random, self.tables = Screen(gate), random.Random(seed), 0
        self.open()

    def open(self):
        self.tables += 1
        made = patients(48, noise=2, seed=self.tables)
        features = made[["noise 0", "noise 1", "marker", "guard"]].add_prefix(f"table{self.tables} ")
        self.screen.open(features.assign(id=[f"p{row}" for row in range(48)], status=made["status"]))
        project = self.screen.project
        assert not (project.runs or project.controls or project.drafts) and project.scoring == Scoring()
        assert not project.audit.saw_ranking(project.cohort)
        self.finished, self.saw = {}, None
        self.screen.go("selectors").set("Folds", 2)

    def join(self):
        old = self.screen.project.dataset
        name = f"more{len(old.files)}.csv"
        values = patients(48, seed=len(old.files))["noise 3"]
        more = pd.DataFrame({"id": old.reading.table["id"], f"table{self.tables} {name[:-4]}": values})
        source = replace(old.source, joins=(*old.source.joins, Join(name)))
        self.screen.workspace.load(Dataset.read(source, {**old.files, name: more.to_csv(index=False).encode()}))

    def edit(self):
        project, name = self.screen.project, f"table{self.tables} noise 0"
        project.edit(edits.using if name in project.question.drop else edits.leaving_out, [name])

    def set(self):
        self.screen.go("selectors").set("Seed", self.random.randrange(3))

    def run(self):
        self._start()
        assert self.screen.project.runs[self.key].finished

    def stop(self):
        self.screen.gate.shut = True
        if self._start():
            if self.random.random() < 0.6 and not self.screen.project.runs[self.key].parts:
                self.screen.let_one_task_end()
            self.screen.press("Stop")
        self.screen.gate.shut = False

    def _start(self):
        label = next(filter(self.screen.go("selectors").find, ["Resume", "Compare the selectors"]), None)
        return label and self.screen.press(label)

    def look(self):
        if self.finished:
            self.saw = self.saw or set(self.screen.project.cohort.columns)
        self.screen.go("features")
        self._check_marking(whole=True)

    def reload(self):
        self.screen = Screen(self.screen.gate, self.screen.cookie)

    def save_and_open(self):
        left, computed = self.screen.project, self.screen.gate.computed
        saved = read_project(save_project(left, with_data=self.random.random() < 0.5))
        project, differences = open_project(saved, Dataset.read(saved.source, left.dataset.files))
        assert not differences
        assert (project.question, project.controls, project.audit) == (left.question, left.controls, left.audit)
        text, self.screen = self.screen.go("selectors").text, Screen(self.screen.gate)
        self.screen.workspace.open(project)
        assert self.screen.go("selectors").text == text
        assert self.screen.gate.computed == computed

    @property
    def key(self):
        return self.screen.project.key("select", asked_settings(self.screen.project))

    def check(self):
        screen, project = self.screen.go("selectors"), self.screen.project
        for job in project.jobs("select"):
            assert all(name.startswith(f"table{self.tables} ") for name in job.provenance.cohort.columns)
        now = {job.key: job.result.summary["auc"].tolist() for job in project.jobs("select") if job.finished}
        assert {key: now.get(key) for key in self.finished} == self.finished
        self.finished = now
        json.dumps(project.controls)
        changed = self.saw ^ set(project.cohort.columns) if self.saw else ()
        assert project.audit.columns_in_hindsight(project.cohort) == sorted(changed)
        self._check_marking(whole=False)
        if self.key in now and self.random.random() < 0.3:
            record = json.loads(ZipFile(io.BytesIO(screen.download("select-results.zip"))).read("run.json"))
            assert record["seed"] == screen.find("Seed").value
            assert record["input"]["sha256"] == project.dataset.sha256
            assert record["input"]["question"]["drop"] == list(project.question.drop)
            self.saw = self.saw or set(project.cohort.columns)

    def _check_marking(self, whole):
        job, text = self.screen.project.runs.get(self.key), self.screen.text
        partial = bool(job and job.parts and not job.finished and not whole)
        assert ("incomplete" in text) == partial
        assert ("Out of date" in text) == bool(self.finished and self.key not in self.finished and not partial)


@pytest.mark.parametrize("seed", range(2))
def test_no_walk_shows_a_stale_result_unmarked_loses_work_or_carries_a_table_over(gate, seed):
    walk = Walk(gate, seed)
    moves = ["open", "join", "reload", *["edit", "set", "stop", "look", "save_and_open"] * 3, *["run"] * 6]
    for move in walk.random.sample(moves, len(moves)):
        print(move)
        getattr(walk, move)()
        walk.check()
