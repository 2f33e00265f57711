"""The promises of a shared server."""

import os
import re
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread

import psutil
import pytest
from playwright.sync_api import expect

from mcf.ui.middleware import COOKIE
from mcf.ui.navigation import ERASURE_CHECK_SECONDS
from tests.journeys.conftest import program
from tests.samples import patients
from tests.servers import dashboard, free_port, started, wait_until

MARK = "MARKED-8f31c7"
PROJECT = Path(__file__).parents[2]


@pytest.fixture
def marked(tmp_path):
    """Over 1 MB, which is where uploads would spill to disk."""
    table = patients(400).assign(note=[f"seen on day {n} " * 200 for n in range(400)])
    table = table.rename(columns={"marker": MARK}).replace("east", f"{MARK} ward")
    table.to_csv(tmp_path / "marked.csv", index=False)
    assert (tmp_path / "marked.csv").stat().st_size > 2**20
    return tmp_path / "marked.csv"


def mapped_files(process):
    """Those that are shared or unnamed. The rest are thousands of pieces of libraries."""
    lines = map(str.split, Path(f"/proc/{process.pid}/maps").read_text().splitlines())
    spans = [span for span, mode, *rest in lines if mode.endswith("s") or rest[-1] == "(deleted)"]
    return [Path(f"/proc/{process.pid}/map_files", span) for span in spans]


def files_with_mark(processes, folders, since):
    """Among the files that these processes have open or mapped, unnamed ones too, and new files in these folders."""
    paths = [path for folder in folders for path in Path(folder).rglob("*")]
    for process in processes:
        with suppress(OSError):
            paths += [*Path(f"/proc/{process.pid}/fd").iterdir(), *mapped_files(process)]
    found = set()
    for path in paths:
        with suppress(OSError):
            if path.is_file() and path.stat().st_mtime >= since and MARK.encode() in path.read_bytes():
                found.add(path)
    return found


needs_proc = pytest.mark.skipif(not Path("/proc/self/fd").is_dir(), reason="needs /proc")


@needs_proc
def test_the_search_for_the_mark_finds_an_unnamed_file():
    with tempfile.TemporaryFile(buffering=0) as file:
        file.write(MARK.encode())
        assert files_with_mark([psutil.Process()], [], time.time() - 5)


@needs_proc
def test_an_upload_reaches_no_file_no_log_and_no_other_host(visit, marked, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    since, found, done = time.time(), set(), Event()
    with dashboard(home, "--jobs", "1", env=os.environ | {"HOME": str(home), "TMPDIR": str(home)}) as server:
        visitor, folders = visit(server.url), [home, "/dev/shm"]

        def watch():
            while not done.wait(0.1):
                found.update(files_with_mark(server.family(), folders, since))

        # A slow line keeps the upload in progress long enough to be caught.
        line = visitor.page.context.new_cdp_session(visitor.page)
        slow = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 500_000}
        line.send("Network.emulateNetworkConditions", slow)
        (watcher := Thread(target=watch)).start()
        try:
            visitor.upload(marked)
            visitor.compare()
            assert MARK in visitor.download("Download the feature list").path().read_text()
            peers = {own.raddr.ip for process in server.family() for own in process.net_connections() if own.raddr}
        finally:
            done.set()
            watcher.join()
        assert peers == {"127.0.0.1"}
        assert all(url.startswith((f"{server.url}/", "blob:", "data:")) for url in visitor.requests)
    assert found | files_with_mark([], [*folders, PROJECT / "mcf", PROJECT / "pages"], since) == set()


def test_a_visitor_reaches_only_their_own_and_can_erase_it(visit, visitor, server, marked):
    visitor.upload(marked)
    visitor.compare()
    address, stranger = visitor.download("Download the feature list").url, visit(visitor.page.url)
    [cookie] = [own for own in visitor.page.context.cookies() if own["name"] == COOKIE]
    assert cookie["httpOnly"]
    assert cookie["value"] not in address
    stranger.sees("Open a table first")
    assert stranger.page.request.get(address).status == 404
    assert MARK in visitor.page.request.get(address).text()
    visitor.press("Forget my data")
    visitor.sees("Open a table first")
    assert visitor.page.request.get(address).status == 404


def test_a_page_from_another_origin_is_refused(regular, server):
    assert regular.page.request.get(server.url, headers={"Origin": "http://127.0.0.1:1"}).status == 403


def test_a_demo_server_takes_no_uploads_forgets_the_idle_and_leaves_no_worker(visit, tmp_path):
    with dashboard(tmp_path, "--examples-only", "--idle-minutes", "0.05", "--jobs", "1") as server:
        visitor = visit(server.url)
        visitor.sees("Uploads are turned off")
        assert visitor.page.locator("input[type=file]").count() == 0
        assert "Uploads are off" in visitor.page.request.put(f"{server.url}/_stcore/upload_file/a/b", data="x").text()

        def has_table():
            return "569 patients" in visitor.text()

        def opens_table():
            visitor.reload()
            if not has_table():
                visitor.press("Breast cancer")
            return has_table()

        def has_lost_table():
            visitor.page.clock.fast_forward(1000 * ERASURE_CHECK_SECONDS)
            return not has_table()

        visitor.page.clock.install()
        # On a slow machine, the idle time can pass before the table has been drawn.
        visitor.wait_until(opens_table)
        visitor.wait_until(has_lost_table)
        visitor.reload()
        expect(visitor.page.get_by_role("button", name="Breast cancer")).to_be_visible()
        assert not has_table()
        own, *workers = server.family()
        assert workers
        own.kill()
        wait_until(lambda: not any(map(is_alive, workers)), seconds=30)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_the_documented_proxy_serves_it_with_tls_and_a_login_under_a_sub_path(
    browser, visit, other_server, marked, tmp_path
):
    nginx, openssl, port = program("nginx", "/usr/sbin/nginx"), program("openssl"), free_port()
    key = ["-keyout", "mcf.key", "-out", "mcf.crt", "-subj", "/CN=localhost"]
    subprocess.run([openssl, "req", "-x509", "-newkey", "rsa:2048", "-nodes", *key], cwd=tmp_path, check=True)
    (tmp_path / "mcf.htpasswd").write_text("clinician:{PLAIN}secret\n")
    recipe = re.search(r"```nginx\n(.*?)```", (PROJECT / "docs/server.md").read_text("utf-8"), re.S)[1]
    recipe = recipe.replace("listen 443", f"listen 127.0.0.1:{port}").replace(":8501", f":{other_server.port}")
    spools = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}\n"
        f"http {{ access_log off; {spools}\n{recipe.replace('/etc/nginx', str(tmp_path))}}}"
    )
    with started([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"], port, tmp_path / "nginx.log"):
        # With nowhere to spool, the journey passes only if the proxy writes no request to disk.
        for kind in ("client_body", "proxy"):
            (tmp_path / kind).rmdir()
        url = f"https://127.0.0.1:{port}/mcf/"
        with browser.new_context(ignore_https_errors=True) as anonymous:
            assert anonymous.request.get(url).status == 401
        login = {"username": "clinician", "password": "secret"}
        visitor = visit(url, http_credentials=login)
        visitor.upload(marked)
        visitor.compare()
        visitor.reload()
        report = visitor.download("Report")
        assert MARK in report.path().read_text("utf-8")
        [cookie] = [own for own in visitor.page.context.cookies() if own["name"] == COOKIE]
        assert (cookie["secure"], cookie["path"]) == (True, "/mcf")
        # The same login from the same address, so that only the cookie tells them apart.
        with browser.new_context(ignore_https_errors=True, http_credentials=login) as colleague:
            assert colleague.request.get(url).status == 200
            assert colleague.request.get(report.url).status == 404
        assert visitor.page.request.get(report.url).status == 200
        visitor.press("Forget my data")
        visitor.sees("Open a table first")
        assert visitor.page.request.get(report.url).status == 404
        # On a table with no earlier run, since after a quick one the next would start by itself.
        visitor.go("Data")
        visitor.upload(marked)
        visitor.go("Selectors")
        visitor.unfold("Preset, folds")
        visitor.enter("Repeats", 20)
        visitor.press("Compare the selectors")
        visitor.sees(re.compile(r"After \d+ of 200 folds"))
        visitor.press("Stop")
        visitor.sees("Stopped after")
