"""What a user does in the browser, in their words."""

import re
import time
from contextlib import contextmanager, nullcontext

from playwright.sync_api import expect

from tests.journeys.redraws import Redraws

PATIENCE_SECONDS = 90
DRAWN = """() => document.querySelector("[data-testid=stApp]").dataset.testScriptState === "notRunning"
    && !document.querySelector("[data-testid=stSkeleton], .mcf-plot[aria-busy=true]")"""

UNFOLDED = "summary => summary.parentElement.open && !summary.parentElement.getAnimations().length"


def click(element):
    """Once a mouse could. A real mouse would miss, were the page to shift between its press and its release."""
    element.click(trial=True)
    element.dispatch_event("click")


class Visitor:
    def __init__(self, page, url):
        self.page, self.requests, self.redraws = page, [], Redraws(page)
        page.on("request", lambda request: self.requests.append(request.url))
        self.open(url)

    def open(self, url):
        with self.redrawing():
            self.page.goto(url)
        self.sees("Forget my data")

    def reload(self):
        with self.redrawing():
            self.page.reload()

    @contextmanager
    def redrawing(self):
        """Around an action that makes the page redraw. Ends when it has."""
        before = self.redraws.asked
        yield
        self.wait_until(lambda: self.redraws.asked > before)
        self.settle()

    def settle(self):
        """Wait until the page shows the answer to all that it has asked."""
        self.page.evaluate("() => new Promise(done => setTimeout(done))")
        self.wait_until(lambda: not self.redraws.pending)
        self.page.evaluate("() => new Promise(done => setTimeout(() => requestAnimationFrame(done)))")
        self.page.wait_for_function(DRAWN)

    def wait_until(self, condition):
        """Playwright delivers events only during its own calls, so it does the waiting."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, "gave up waiting"
            self.page.wait_for_timeout(20)

    def sees(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()

    def sees_finished(self):
        """A stopped or earlier result can be taken away too, but has a warning or a progress bar above it."""
        self.sees("Take it away")
        expect(self.page.get_by_test_id("stProgress")).to_have_count(0)
        expect(self.page.get_by_text(re.compile("Out of date|Stopped after"))).to_have_count(0)
        self.settle()

    def text(self):
        self.settle()
        return self.page.get_by_test_id("stMain").inner_text()

    def press(self, name):
        # Streamlit's header has a Stop of its own while a page is slow to draw.
        own = self.page.locator("[data-testid=stMain], [data-testid=stSidebar]")
        with self.redrawing():
            click(own.get_by_role("button", name=name).first)

    def pick(self, name):
        """One of a few buttons in a row."""
        with self.redrawing():
            click(self.page.get_by_test_id("stButtonGroup").get_by_text(name, exact=True))

    def unfold(self, label):
        click(summary := self.page.locator("summary", has_text=label).first)
        # While it slides open, a click inside scrolls the page, which closes a select box's list.
        self.wait_until(lambda: summary.evaluate(UNFOLDED))
        self.settle()

    def go(self, screen):
        with self.redrawing():
            click(self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=screen))
        expect(self.page.get_by_role("heading", level=1)).to_have_text(screen)

    def upload(self, path, label=""):
        box = self.page.get_by_test_id("stFileUploader").filter(has_text=label).first
        with self.redrawing():
            box.locator("input[type=file]").set_input_files(path)

    def choose(self, label, option):
        """Pick from a select box or a multiselect, by typing."""
        box = self.page.locator(".stSelectbox, .stMultiSelect").filter(has=self.page.get_by_text(label, exact=True))
        field = box.first.locator("input").first
        in_form = field.evaluate("field => !!field.closest('[data-testid=stForm]')")
        field.click()
        field.fill(option)
        with nullcontext() if in_form else self.redrawing():
            click(self.page.get_by_role("option").filter(has_text=option).filter(has_not_text="matches").first)
            self.page.keyboard.press("Escape")

    def compare(self):
        self.press("Compare the five selectors")
        self.sees("Download the feature list")

    def enter(self, label, number):
        field = self.page.get_by_role("spinbutton", name=label).first
        field.fill(str(number))
        with self.redrawing():
            field.press("Enter")

    def type(self, label, text):
        """Key by key, since a browser may refuse some."""
        field = self.page.get_by_role("textbox", name=label).first
        field.clear()
        field.press_sequentially(text)
        with self.redrawing():
            field.press("Enter")

    def slide(self, label, key):
        with self.redrawing():
            self.page.get_by_role("slider", name=label).press(key)

    def download(self, name):
        """Returns Playwright's download, with `path()` and `url`."""
        self.settle()
        with self.page.expect_download() as started:
            click(self.page.get_by_role("button", name=name).first)
        return started.value

    def curves(self, chart):
        """The names in a chart's legend."""
        self.settle()
        legend = self.page.locator(f".st-key-chart-{chart} .legendtext")
        expect(legend.first).to_be_visible()
        return legend.all_text_contents()
