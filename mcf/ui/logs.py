"""Logs say where an error happened, and never what it said: an error's text can quote a patient's data."""

import logging
import traceback
from typing import Any


def redact_errors() -> None:
    make_record = logging.getLogRecordFactory()

    def redacted(*arguments: Any, **named: Any) -> logging.LogRecord:
        record = make_record(*arguments, **named)
        if record.exc_info and record.exc_info[0]:
            kind, _, frames = record.exc_info
            record.msg = f"{kind.__name__} (its text is withheld)\n{''.join(traceback.format_tb(frames))}"
            record.args, record.exc_info = (), None
        return record

    logging.setLogRecordFactory(redacted)
