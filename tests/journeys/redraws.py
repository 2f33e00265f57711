"""Whether the server has answered all that a page asked of it, read from the page's web socket."""

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg


class Redraws:
    """`asked` counts the page's requests for a redraw, but for those of its timers."""

    def __init__(self, page):
        self.asked, self.begun, self.answered, self.whole = 0, 0, 0, True
        page.on("websocket", self._listen)

    @property
    def pending(self):
        return self.answered < self.asked

    def _listen(self, socket):
        socket.on("framesent", self._sent)
        socket.on("framereceived", self._received)

    def _sent(self, frame):
        message = BackMsg.FromString(frame)
        if message.HasField("rerun_script") and not message.rerun_script.is_auto_rerun:
            self.asked, self.whole = self.asked + 1, not message.rerun_script.fragment_id

    def _received(self, frame):
        message = ForwardMsg.FromString(frame)
        if message.HasField("new_session") and not (self.whole and message.metadata.run.fragment_ids):
            self.begun = self.asked
        elif message.HasField("script_finished") and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            self.answered = self.begun
