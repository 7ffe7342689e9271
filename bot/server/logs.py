"""The server's log. Identity and bank numbers are masked in every line, whoever wrote it."""

import json
import logging
from datetime import UTC, datetime

from engine.nlp.masking import mask_numbers
from engine.tracing import TRACE_ID


class _Text(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = f"{self.formatTime(record)} {record.levelname} {mask_numbers(super().format(record))}"
        return f"{line} trace_id={TRACE_ID.get()}" if TRACE_ID.get() else line


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": mask_numbers(super().format(record)),
            "trace_id": TRACE_ID.get() or None,
        }
        return json.dumps(line, ensure_ascii=False)


def set_up_logging(*, as_json: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Json() if as_json else _Text())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for package in ("adapters", "bot", "engine", "jobs"):
        logging.getLogger(package).setLevel(logging.INFO)
