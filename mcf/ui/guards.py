"""The privacy guards lean on private parts of Streamlit and Starlette. Each is tried as the server starts."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import fields
from importlib import import_module
from importlib.metadata import version
from typing import Any

import streamlit as st
from starlette.requests import Request
from starlette.types import Message

from mcf.errors import InputError
from mcf.memory import MB

UPLOAD_METHOD = "PUT"
DOWNLOADS = "/media/"


def base_path() -> str:
    """Such as "/mcf", and empty at the root."""
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


async def require_guards(runtime: Any) -> None:
    if broken := [promise for promise, trial in TRIALS.items() if not await _passes(trial, runtime)]:
        raise InputError(
            f"mcf will not start: with Streamlit {version('streamlit')} and Starlette {version('starlette')} it "
            f"cannot {', or '.join(broken)}. Upgrade mcf, or install earlier versions of these two."
        )


async def _passes(trial: Callable[[Any], Awaitable[bool]], runtime: Any) -> bool:
    with suppress(Exception):
        return await trial(runtime)
    return False


async def _uploads_stay_in_memory(_: Any) -> bool:
    part = b'--x\r\nContent-Disposition: form-data; name="file"; filename="file"\r\n\r\n'

    async def receive() -> Message:
        return {"type": "http.request", "body": part + bytes(2 * MB) + b"\r\n--x--\r\n"}

    headers = [(b"content-type", b"multipart/form-data; boundary=x")]
    async with Request({"type": "http", "headers": headers}, receive).form() as form:
        upload: Any = form["file"]
        return not upload.file._rolled


async def _uploads_can_be_erased(runtime: Any) -> bool:
    context = import_module("streamlit.runtime.scriptrunner").ScriptRunContext
    record = import_module("streamlit.runtime.uploaded_file_manager").UploadedFileRec
    uploads = runtime.uploaded_file_mgr
    uploads.add_file("trial", record("file", "file", "text/plain", b""))
    uploads.remove_file("trial", "file")
    is_reached = {"uploaded_file_mgr", "session_id"} <= {field.name for field in fields(context)}
    return is_reached and not uploads.get_files("trial", ["file"])


async def _uploads_are_recognised(runtime: Any) -> bool:
    [urls] = runtime.uploaded_file_mgr.get_upload_urls("trial", ["file"])
    return _methods(runtime, urls.upload_url) - {"OPTIONS", "DELETE"} == {UPLOAD_METHOD}


async def _downloads_are_recognised(runtime: Any) -> bool:
    kinds, storage = (
        import_module("streamlit.runtime.media_file_storage").MediaFileKind,
        runtime.media_file_mgr._storage,
    )
    address = storage.get_url(name := storage.load_and_get_id(b"trial", "text/plain", kinds.DOWNLOADABLE))
    storage.delete_file(name)
    return address.startswith(DOWNLOADS) and "GET" in _methods(runtime, address)


def _methods(runtime: Any, address: str) -> set[str]:
    """Those that Streamlit answers at this address."""
    routes = import_module("streamlit.web.server.starlette.starlette_app").create_streamlit_routes(runtime)
    matching = [route for route in routes if route.path_regex.match(base_path() + address)]
    return {method for route in matching for method in getattr(route, "methods", ())}


TRIALS = {
    "keep uploads off the disk": _uploads_stay_in_memory,
    "erase an upload": _uploads_can_be_erased,
    "limit uploads": _uploads_are_recognised,
    "keep a download to its owner": _downloads_are_recognised,
}
