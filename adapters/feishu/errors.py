"""Feishu's error codes, as what the caller should do."""

from engine.contracts.delivery import DeliveryFailed, PayloadRefused, TryLater
from engine.contracts.ports import Outage

STALE_TOKEN = (99991661, 99991663)
NO_SCOPE = 99991672
OUTSIDE_CONTACT_RANGE = (40004, 41050)
NO_SUCH_PERSON = (40001, 41012, 99992351, 99992361)
# Over 14 days old, recalled or deleted.
MESSAGE_GONE = (230031, 230011, 230110)
BAD_CARD = 230099
_WAIT_SECONDS = {99991400: 1, 230020: 1, 230049: 1}
_BAD_FORM = (230001, 230025, BAD_CARD)
_UNREACHED = "Check their feishu id in people.csv, and that they are in the app's availability range (可用范围)."
_NOT_IN_THE_GROUP = "Check `feishu_chat`, and add the bot to the group (设置, 群机器人)."
_PUBLISH = "and then publish a new version of the app"

# Only these say that this very call is wrong. Any other code, known or not, is taken for an outage.
_FINAL = {
    **dict.fromkeys((230013, 230029, 230034, *NO_SUCH_PERSON), _UNREACHED),
    **dict.fromkeys((230002, 232006, 232009, 232011), _NOT_IN_THE_GROUP),
    **dict.fromkeys(OUTSIDE_CONTACT_RANGE, "Widen the app's contact range (通讯录权限范围)."),
    **dict.fromkeys(MESSAGE_GONE, "The message can no longer be changed."),
    **dict.fromkeys(_BAD_FORM, "It does not accept the message's form."),
    **dict.fromkeys((230022, 230028), "Its content checks stopped the message. Ask Feishu's administrator."),
    **dict.fromkeys((230018, 230035), "The group's settings do not let the bot post. Ask its owner."),
    **dict.fromkeys((234006, 234037), "The file is too large. Send one of at most 30 MB."),
    230053: "They have muted the bot. Ask them to turn its messages on again.",
    234003: "The file is not in that message.",
    234010: "The file is empty.",
    234011: "It cannot read the picture.",
}
_OUTAGES = {
    **dict.fromkeys((10003, 10015, 514, 1000040345), "Check ERRAND_FEISHU__APP_ID and ERRAND_FEISHU__APP_SECRET."),
    10014: "Check ERRAND_FEISHU__APP_ID and ERRAND_FEISHU__APP_SECRET, and that the app is turned on.",
    NO_SCOPE: f"Give the app the scopes in `errand feishu scopes`, {_PUBLISH}.",
    230006: f"Add the Bot feature (机器人), {_PUBLISH}.",
    99991401: "Add this server's outbound address to the app's IP allowlist (IP 白名单).",
    99991403: "The month's API calls are used up. Upgrade the company's Feishu plan, or wait for next month.",
    1000040350: "The app has 50 long connections already. Stop the programs that you do not need.",
}
_LOOK_IT_UP = "Look it up under Server error codes (通用错误码) at https://open.feishu.cn/document"


class FeishuRefused(DeliveryFailed):
    def __init__(self, code: int) -> None:
        super().__init__(f"Feishu refused with error {code}. {_FINAL.get(code) or _OUTAGES.get(code, _LOOK_IT_UP)}")
        self.code = code


class FeishuOutage(FeishuRefused, Outage):
    pass


class CardRefused(FeishuRefused, PayloadRefused):
    pass


def error_of(code: int, words: str = "", wait: str = "") -> FeishuRefused | TryLater:
    """`words` are Feishu's own. They may quote the message, so they are never passed on."""
    if code in _WAIT_SECONDS:
        return TryLater(f"Feishu asks to wait (error {code})", int(wait) if wait.isdecimal() else _WAIT_SECONDS[code])
    # The sub-code is the same as for too many elements.
    if code == BAD_CARD and "lock" in words.lower().replace("block", ""):
        return TryLater("someone's click has locked the card")
    if code in _BAD_FORM:
        return CardRefused(code)
    return FeishuRefused(code) if code in _FINAL else FeishuOutage(code)
