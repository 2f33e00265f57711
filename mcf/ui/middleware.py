"""The rules that every request passes: whose workspace it is, and what it may reach."""

import re
import secrets
from importlib.resources import files
from urllib.parse import urlsplit

from plotly.offline import get_plotlyjs_version
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection
from starlette.responses import FileResponse, PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from mcf.errors import InputError
from mcf.ui.guards import DOWNLOADS, UPLOAD_METHOD, base_path
from mcf.ui.server import server

COOKIE = "mcf_workspace"
# The browser itself refuses to contact any other host.
CONTENT_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'self'"


def valid_cookie(value: object) -> bool:
    return isinstance(value, str) and re.fullmatch(r"[\w-]{43}", value) is not None


class Visitors:
    """Gives each browser a cookie that scripts cannot read, and keeps each to its own."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        if refusal := _refusal(request):
            return await refusal(scope, receive, send)
        refused = False

        async def guarded(message: Message) -> None:
            nonlocal refused
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if refused := _is_download(request) and not _owns(request, headers):
                    await PlainTextResponse("Not found", 404)(scope, receive, send)
                _add_headers(request, headers)
            if not refused:
                await send(message)

        return await self.app(scope, receive, guarded)


def _refusal(request: HTTPConnection) -> ASGIApp | None:
    origin = request.headers.get("origin")
    # Cookies ignore ports, so a page on another port of this host would otherwise arrive with the visitor's.
    if origin and urlsplit(origin).netloc != request.headers.get("host"):
        return WebSocketClose(1008) if request.scope["type"] == "websocket" else PlainTextResponse("Wrong origin", 403)
    if request.scope.get("method") != UPLOAD_METHOD:
        return None
    if server().settings.examples_only:
        return PlainTextResponse("Uploads are off on this server", 403)
    try:
        workspace = server().workspace(request.cookies.get(COOKIE, ""))
        server().reserve(workspace, int(request.headers.get("content-length", 0)))
    except InputError as error:
        return PlainTextResponse(str(error), 413)
    return None


def plotly_address() -> str:
    return f"{base_path()}/plotly-{get_plotlyjs_version()}.js"


def _is_download(request: HTTPConnection) -> bool:
    return request.scope["path"].startswith(base_path() + DOWNLOADS)


def _owns(request: HTTPConnection, headers: MutableHeaders) -> bool:
    """A download carries its workspace's tag in its media type, which also makes its address unguessable."""
    workspace = server().workspaces.get(request.cookies.get(COOKIE, ""))
    return workspace is not None and f"owner={workspace.tag}" in headers.get("content-type", "")


def _add_headers(request: HTTPConnection, headers: MutableHeaders) -> None:
    if _is_download(request):
        headers["cache-control"] = "no-store"
    elif headers.get("content-type", "").startswith("text/html") or request.headers.get("sec-fetch-dest") == "document":
        headers["content-security-policy"], headers["cache-control"] = CONTENT_POLICY, "no-store"
        if not valid_cookie(request.cookies.get(COOKIE)):
            secure = "; Secure" if request.headers.get("x-forwarded-proto", request.url.scheme) == "https" else ""
            # Lax, so that a link to a lesson from another site still finds the visitor's workspace.
            attributes = f"Path={base_path() or '/'}; HttpOnly; SameSite=Lax{secure}"
            headers.append("set-cookie", f"{COOKIE}={secrets.token_urlsafe(32)}; {attributes}")


def serve_plotly(app: ASGIApp) -> ASGIApp:
    """The copy of plotly.js that reports embed. Its address names its version, so a browser may keep it."""
    library = str(files("plotly") / "package_data" / "plotly.min.js")

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] != plotly_address():
            return await app(scope, receive, send)
        headers = {"cache-control": "max-age=31536000, immutable"}
        return await FileResponse(library, headers=headers, media_type="text/javascript")(scope, receive, send)

    return serve


MIDDLEWARE = [Middleware(Visitors), Middleware(serve_plotly)]
