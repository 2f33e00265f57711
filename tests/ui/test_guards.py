import asyncio
import subprocess
import sys

import pytest
from starlette.formparsers import MultiPartParser
from starlette.routing import Route
from streamlit.runtime import Runtime, RuntimeConfig
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.web.server.starlette import starlette_app, starlette_routes

from mcf.errors import InputError
from mcf.ui.guards import require_guards
from tests.servers import free_port


@pytest.fixture
def start(monkeypatch):
    """Tries the guards on a real runtime."""
    monkeypatch.setattr(MultiPartParser, "spool_max_size", 10**9)
    monkeypatch.setattr(Runtime, "_instance", None)

    def start(media="/media"):
        uploads = MemoryUploadedFileManager("/_stcore/upload_file")
        runtime = Runtime(RuntimeConfig("app.py", MemoryMediaFileStorage(media), uploads))
        asyncio.run(require_guards(runtime))

    return start


def by_post(*_):
    return [Route("/_stcore/upload_file/{session}/{file}", print, methods=["PUT", "POST"])]


@pytest.mark.parametrize(
    ("owner", "name", "moved", "promise"),
    [
        (MultiPartParser, "spool_max_size", 2**20, "keep uploads off the disk"),
        (MemoryUploadedFileManager, "remove_file", None, "erase an upload"),
        (MemoryUploadedFileManager, "remove_file", lambda *_: None, "erase an upload"),
        (starlette_app, "create_upload_routes", by_post, "limit uploads"),
        (starlette_routes, "_ROUTE_MEDIA", "files/{file_id:path}", "keep a download to its owner"),
    ],
)
def test_a_part_that_has_moved_is_named_and_no_other(start, monkeypatch, owner, name, moved, promise):
    monkeypatch.setattr(owner, name, moved)
    with pytest.raises(InputError, match=rf"it cannot {promise}\. "):
        start()


def test_downloads_at_another_address_are_noticed(start, monkeypatch):
    monkeypatch.setattr(starlette_routes, "_ROUTE_MEDIA", "files/{file_id:path}")
    with pytest.raises(InputError, match="keep a download to its owner"):
        start("/files")


def test_the_server_then_refuses_to_start(tmp_path):
    script = f"""
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from mcf.cli import main
MemoryUploadedFileManager.remove_file = None
raise SystemExit(main(["--no-browser", "--port", "{free_port()}"]))
"""
    ended = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert ended.returncode != 0
    assert "it cannot erase an upload." in ended.stderr
