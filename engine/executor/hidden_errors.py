"""An error inside a reply that calls itself a success."""

import re
from typing import Any

from config import templates
from config.tools.base import ToolSpec
from engine.contracts.result import Clues, ErrorCode, ToolFailure
from engine.executor.clues import code_in, marks_in, reason_in

_ENVELOPE = {"ok", "success", "status", "error", "errors", "code", "error_code", "errorcode", "errmsg", "msg"}
_ENVELOPE |= {"message", "detail", "error_description", "request_id", "requestid", "trace_id", "needed", "provided"}
_ENVELOPE |= {"timestamp", "path"}
_NO_ERROR = re.compile(r"[0.]*|none|null|false|ok|success", re.IGNORECASE)


def raise_hidden_error(spec: ToolSpec, data: Any) -> None:
    """Raises ToolFailure. It is no proof that a write was not made."""
    if spec.fails_when is None:
        has_failed = spec.kind == "http" and _is_error_envelope(data, is_write=spec.effect != "read")
    else:
        try:
            has_failed = bool(spec.fails_when and templates.holds(spec.fails_when, {"result": data}))
        except templates.TemplateFault as fault:
            raise ToolFailure(ErrorCode.BAD_REPLY, f"`fails_when` cannot be worked out: {fault}") from None
    if has_failed:
        clues = Clues(code=code_in(data), marks=marks_in(str(data)), reason=reason_in(data))
        raise ToolFailure(ErrorCode.ERROR_IN_REPLY, "the reply holds an error", clues=clues)


def _is_error_envelope(data: Any, *, is_write: bool) -> bool:
    """An `errcode`, or a reply that says that it failed. With other data, a read's "no" is its answer."""
    if not isinstance(data, dict):
        return False
    verdicts = [data[key] for key in ("ok", "success") if isinstance(data.get(key), bool)]
    if verdicts and all(verdicts):
        return False
    if "errcode" in data:
        return not _NO_ERROR.fullmatch(str(data["errcode"]))
    filled = {key.lower() for key, value in data.items() if value and not _NO_ERROR.fullmatch(str(value))}
    if verdicts:
        return is_write or (bool(filled) and filled <= _ENVELOPE)
    return bool(filled & {"error", "errors"}) and filled <= _ENVELOPE
