"""Logs say where an error happened, and never what it said: an error's text can quote a patient's data."""

import logging
import traceback
from typing import Any


def redact_errors() -> None:
    make_record = logging.getLogRecordFactory()

    def redacted(*arguments: Any, **named: Any) -> logging.LogRecord:
        record = make_record(*arguments, **named)
        if record.exc_info and record.exc_info[1]:
            record.msg, record.args, record.exc_info = _where(record.exc_info[1]), (), None
        return record

    logging.setLogRecordFactory(redacted)


def _where(error: BaseException) -> str:
    cause = f"Caused by {_where(error.__cause__)}" if error.__cause__ else ""
    frames = "".join(traceback.format_tb(error.__traceback__))
    return f"{type(error).__name__} (its text is withheld)\n{frames}{cause}"
