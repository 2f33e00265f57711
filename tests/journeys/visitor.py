"""What a user does in the browser, in their words."""

from playwright.sync_api import expect


class Visitor:
    def __init__(self, page, url):
        self.page, self.requests = page, []
        page.on("request", lambda request: self.requests.append(request.url))
        page.goto(url)
        self.sees("Forget my data")
        self.settle()

    def settle(self):
        """Wait until the page has finished redrawing."""
        for _ in range(2):
            self.page.wait_for_timeout(150)
            expect(self.page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        expect(self.page.get_by_test_id("stSkeleton")).to_have_count(0)

    def sees(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()

    def text(self):
        self.settle()
        return self.page.get_by_test_id("stMain").inner_text()

    def press(self, name):
        self.page.get_by_role("button", name=name).first.click()
        self.settle()

    def pick(self, name):
        """One of a few buttons in a row."""
        self.page.get_by_test_id("stButtonGroup").get_by_text(name, exact=True).click()
        self.settle()

    def unfold(self, label):
        self.page.locator("summary", has_text=label).first.click()
        self.settle()

    def go(self, screen):
        self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=screen).click()
        expect(self.page.get_by_role("heading", level=1)).to_have_text(screen)
        self.settle()

    def upload(self, path, label=""):
        box = self.page.get_by_test_id("stFileUploader").filter(has_text=label).first
        with self.page.expect_response(lambda response: response.request.method == "PUT"):
            box.locator("input[type=file]").set_input_files(path)
        self.settle()

    def choose(self, label, option):
        """Pick from a select box or a multiselect, by typing."""
        box = self.page.locator(".stSelectbox, .stMultiSelect").filter(has=self.page.get_by_text(label, exact=True))
        field = box.first.locator("input").first
        field.click()
        field.fill(option)
        self.page.get_by_role("option").filter(has_text=option).filter(has_not_text="matches").first.click()
        self.page.keyboard.press("Escape")
        self.settle()

    def slide(self, label, key):
        self.page.get_by_role("slider", name=label).press(key)
        self.page.wait_for_timeout(300)
        self.settle()

    def download(self, name):
        """Returns Playwright's download, with `path()` and `url`."""
        self.settle()
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=name).first.click()
        return started.value

    def curves(self, chart):
        """The names in a chart's legend."""
        legend = self.page.locator(f".st-key-chart-{chart} .legendtext")
        expect(legend.first).to_be_visible()
        return legend.all_text_contents()
