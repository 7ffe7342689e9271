"""The server's log. Identity and bank numbers are masked in every line, whoever wrote it."""

import logging

from engine.text.masking import mask_numbers


class _Masking(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return mask_numbers(super().format(record))


def set_up_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Masking("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    for package in ("adapters", "bot", "engine", "jobs"):
        logging.getLogger(package).setLevel(logging.INFO)
