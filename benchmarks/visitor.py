"""A visitor that speaks Streamlit's protocol as a browser does, timers included, but draws nothing.

Thirty real browsers would take the cores from the server that is being measured.
"""

import asyncio
import time
import urllib.request
from dataclasses import dataclass, field
from typing import Any

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect

WHOLE_PAGE = ForwardMsg.FINISHED_SUCCESSFULLY


@dataclass
class Visitor:
    """`elements` is the page as last drawn, and `errors` every error that was ever on it."""

    socket: ClientConnection
    url: str
    cookie: str
    session: str = ""
    elements: dict[tuple[int, ...], Any] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    page: str = ""
    pages: dict[str, str] = field(default_factory=dict)
    timers: dict[str, asyncio.Task] = field(default_factory=dict)
    drawn: asyncio.Event = field(default_factory=asyncio.Event)
    asking: bool = False
    listener: asyncio.Task | None = None

    @classmethod
    async def arrive(cls, url: str) -> "Visitor":
        with await asyncio.to_thread(urllib.request.urlopen, url) as response:
            headers = {"Cookie": response.headers["set-cookie"].split(";")[0]}
        address = f"{url.replace('http', 'ws')}/_stcore/stream"
        visitor = cls(
            await connect(address, additional_headers=headers, max_size=None, open_timeout=60), url, headers["Cookie"]
        )
        visitor.listener = asyncio.create_task(visitor._listen())
        await visitor.redraw()
        return visitor

    async def leave(self) -> None:
        self._stop_timers()
        await self.socket.close()

    async def redraw(self, *changes: WidgetState) -> float:
        """Seconds from the request until the whole page has arrived."""
        started, self.asking = time.perf_counter(), True
        self._stop_timers()
        self.drawn.clear()
        await self._send(widget_states={"widgets": changes})
        await asyncio.wait_for(self.drawn.wait(), 45)
        return time.perf_counter() - started

    async def go(self, screen: str) -> float:
        self.page = self.pages[screen]
        return await self.redraw()

    async def press(self, label: str) -> float:
        return await self.redraw(WidgetState(id=self._widget("button", label).id, trigger_value=True))

    async def enter(self, label: str, number: float) -> float:
        return await self.redraw(WidgetState(id=self._widget("number_input", label).id, double_value=number))

    async def upload(self, label: str, name: str, content: bytes) -> float:
        await asyncio.to_thread(self._put, name, content)
        files = {"uploaded_file_info": [{"name": name, "size": len(content), "file_id": name}]}
        return await self.redraw(
            WidgetState(id=self._widget("file_uploader", label).id, file_uploader_state_value=files)
        )

    def _put(self, name: str, content: bytes) -> None:
        token = requests.get(f"{self.url}/_stcore/health").cookies["_streamlit_xsrf"]
        headers = {"Cookie": f"{self.cookie}; _streamlit_xsrf={token}", "X-Xsrftoken": token}
        address = f"{self.url}/_stcore/upload_file/{self.session}/{name}"
        requests.put(address, files={"file": (name, content)}, headers=headers).raise_for_status()

    async def wait_for(self, text: str, seconds: float = 600) -> None:
        async with asyncio.timeout(seconds):
            while text not in self.text() and not self.errors:
                await asyncio.sleep(0.02)

    def text(self) -> str:
        return "\n".join(
            each.html.body + each.markdown.body + each.download_button.label for each in self.elements.values()
        )

    def _widget(self, kind: str, label: str) -> Any:
        return next(
            widget for each in self.elements.values() if (widget := getattr(each, kind)).label.startswith(label)
        )

    async def _send(self, **state: Any) -> None:
        await self.socket.send(BackMsg(rerun_script={"page_script_hash": self.page, **state}).SerializeToString())

    async def _listen(self) -> None:
        async for data in self.socket:
            self._receive(ForwardMsg.FromString(data))

    def _receive(self, message: ForwardMsg) -> None:
        kind = message.WhichOneof("type")
        if kind == "new_session" and not message.metadata.run.fragment_ids:
            self.elements, self.asking = {}, False
            self.session = message.new_session.initialize.session_id
            self._stop_timers()
        elif kind == "navigation":
            self.pages = {page.page_name: page.page_script_hash for page in message.navigation.app_pages}
            self.page = self.page if self.asking else message.navigation.page_script_hash
        elif kind == "delta" and message.delta.HasField("new_element"):
            element = self.elements[tuple(message.metadata.delta_path)] = message.delta.new_element
            if element.HasField("exception") or 'role="alert"' in element.html.body:
                self.errors.append(str(element))
        elif kind == "auto_rerun" and message.auto_rerun.fragment_id not in self.timers:
            self.timers[message.auto_rerun.fragment_id] = asyncio.create_task(self._tick(message.auto_rerun))
        elif kind == "script_finished" and message.script_finished == WHOLE_PAGE and not self.asking:
            self.drawn.set()

    async def _tick(self, timer: Any) -> None:
        while True:
            await asyncio.sleep(timer.interval)
            await self._send(fragment_id=timer.fragment_id, is_auto_rerun=True)

    def _stop_timers(self) -> None:
        while self.timers:
            self.timers.popitem()[1].cancel()
