"""The whole dashboard under AppTest, with runs whose tasks end when the test says so."""

from concurrent.futures import Future
from contextlib import contextmanager
from html import unescape
from pathlib import Path

from streamlit.testing.v1 import AppTest

from mcf.project.dataset import Dataset
from mcf.project.source import Source
from mcf.ui.middleware import COOKIE
from mcf.ui.server import server
from tests.servers import wait_until

APP = str(Path(__file__).parents[2] / "app.py")


class Gate:
    """An executor that holds its tasks back, if `shut`. `computed` counts those that it has run."""

    def __init__(self):
        self.shut, self.computed, self.waiting = False, 0, []

    @contextmanager
    def open(self, plan):
        futures = []

        def submit(task):
            futures.append(future := Future())
            self.waiting.append((future, task, plan.shared))
            if not self.shut:
                self.release(len(self.waiting))
            return future

        yield submit
        for future in futures:
            future.cancel()

    def release(self, count):
        while count and self.waiting:
            future, task, shared = self.waiting.pop(0)
            if future.set_running_or_notify_cancel():
                self.computed, count = self.computed + 1, count - 1
                future.set_result(task(shared))


class Screen:
    """One tab. Give it another's `cookie` for a second tab, or a reload."""

    def __init__(self, gate, cookie=None, **link):
        self.gate, self.app = gate, AppTest.from_file(APP, default_timeout=120)
        if cookie:
            self.app.session_state[COOKIE] = cookie
        assert [(error.message, error.stack_trace) for error in self.app.run().exception] == []
        self.cookie = self.app.session_state[COOKIE]
        self.workspace = server().workspace(self.cookie)
        self.app.query_params.update(link)

    @property
    def project(self):
        return self.workspace.project

    def open(self, table, name="cohort.csv"):
        self.workspace.load(Dataset.read(Source(name), {name: table.to_csv(index=False).encode()}))
        return self

    def draw(self):
        """Once whatever can end has ended."""
        assert not self.app.run().exception
        if self.workspace.running and not self.gate.shut:
            wait_until(lambda: not self.workspace.running)
            assert not self.app.run().exception
        return self

    def go(self, page):
        self.app.switch_page(f"pages/{page}.py")
        return self.draw()

    def find(self, label):
        return next((each for each in self.app.main if str(getattr(each, "label", "")).startswith(label)), None)

    def set(self, label, value):
        self.find(label).set_value(value)
        return self.draw()

    def press(self, label):
        self.find(label).click()
        return self.draw()

    def unfold(self, key):
        self.app.session_state[key] = True
        return self.draw()

    def let_one_task_end(self):
        (job,) = self.workspace.running
        before = len(job.parts)
        self.gate.release(1)
        wait_until(lambda: len(job.parts) > before)
        return self.draw()

    def download(self, name):
        return self.app.session_state["tab"].downloads[f"download {name}"]()

    @property
    def text(self):
        return unescape(" ".join(each.proto.body for each in self.app.main.get("html")))
