"""What a system's own words give away about an error. Only a refusal's reason is kept, since they may quote data."""

import re
from typing import Any

from engine.nlp.masking import mask_numbers

MAX_CHARACTERS_READ = 4000
_SAYS = {
    "says_limit": r"rate.?limit|too many requests|throttl|quota|slow.?down|freq|calls? per|限流|频率|频繁|配额|超限",
    "says_maintenance": r"maintenance|scheduled (?:downtime|outage)|be back|being upgraded|维护|升级中|停机",
    "says_down": r"no healthy|no live|no server|upstream connect|connection refused|is down|宕机|服务异常",
    "says_busy": r"\bbusy|overload|capacity|heavy load|high load|shed|繁忙|过载|负载",
    "says_pool": r"pool|too many (?:connections|clients)|concurren|max.?conn|连接池|连接数|并发",
    "says_credentials": r"token|api.?key|credential|password|invalid.(?:auth|client|grant)|令牌|凭证|密钥|密码",
    "says_expired": r"expire|revoked|过期|失效",
    "says_login": r"\blog.?in\b|\bsign.?in\b|\bsso\b|登录",
    "says_permission": r"permission|scope|privilege|not allowed|not authori[sz]ed to|\brole\b|acl\b|权限|无权",
    "says_signature": r"signature|hmac|\bsign\b(?!.?in)|skew|签名|验签",
    "says_too_large": r"too.(?:large|big|long)|size (?:limit|exceed)|exceeds? .{0,30}(?:size|bytes|length)"
    r"|过大|过长|太大",
    "says_invalid": r"invalid|validat|must be|not valid|not exist|out of range|duplicate"
    r"|不合法|无效|格式|不存在|参数|必须",
    "says_changed": r"unknown (?:field|param)|unrecogni[sz]ed|unexpected (?:field|key)|deprecat|no longer|sunset"
    r"|unsupported version|未知字段|下线|废弃",
}
_PATTERNS = {name: re.compile(words, re.IGNORECASE) for name, words in _SAYS.items()}
# "Invalid token" is about the token, and not about a value of the requester's.
_NOT_A_VALUE = {"says_credentials", "says_signature", "says_permission", "says_too_large"}
_CODE_KEYS = ("errcode", "error_code", "errorCode", "code", "error", "sub_code")
_REASON_KEYS = ("message", "errmsg", "msg", "detail", "error_description", "reason", "title", "error", "errors")
_LONGEST_REASON = 300
# Short enough that no ID, card or telephone number passes for one.
_CODE = re.compile(r"-?[0-9]{1,8}|[A-Za-z](?!.*[0-9]{7})[A-Za-z0-9_.-]{1,47}")
# Under `error` there may be any text.
_PLAIN_CODE = re.compile(r"-?[0-9]{1,6}|[A-Za-z][A-Za-z_-]{1,47}")


def marks_in(words: str) -> list[str]:
    found = {name for name, pattern in _PATTERNS.items() if pattern.search(words[:MAX_CHARACTERS_READ])}
    found -= {"says_invalid"} if found & _NOT_A_VALUE else set()
    return sorted(found - ({"says_credentials", "says_expired"} if "says_signature" in found else set()))


def _as_code(key: str, value: object) -> str | None:
    is_plain = isinstance(value, int | str) and not isinstance(value, bool)
    pattern = _PLAIN_CODE if key == "error" else _CODE
    return str(value) if is_plain and pattern.fullmatch(str(value)) else None


def code_in(reply: Any) -> str | None:
    """The system's own error code, from where systems usually put it."""
    levels = [level for level in (reply, isinstance(reply, dict) and reply.get("error")) if isinstance(level, dict)]
    return next(filter(None, (_as_code(key, level.get(key)) for level in levels for key in _CODE_KEYS)), None)


def reason_in(reply: Any, depth: int = 3) -> str | None:
    """The system's own explanation, from where systems usually put it."""
    if isinstance(reply, str):
        # Whole or not at all, since a secret that is cut in two would not be masked.
        return mask_numbers(" ".join(reply.split())) or None if len(reply) <= _LONGEST_REASON else None
    if isinstance(reply, dict):
        by_name = {str(key).lower(): value for key, value in reply.items()}
        reply = [by_name[key] for key in _REASON_KEYS if key in by_name]
    parts = reply if depth and isinstance(reply, list) else []
    return next(filter(None, (reason_in(part, depth - 1) for part in parts)), None)
