"""The self-built app's messages to members."""

import json
import secrets

from adapters.emulators.ledger import Ledger, Refused
from adapters.emulators.limits import HOUR, MINUTE, Clock, Window
from adapters.emulators.screen import Content, Conversation, Json, Shown
from adapters.wecom.emulator import cards, errors, markup
from adapters.wecom.emulator.arguments import list_field, message_part, text_field
from adapters.wecom.emulator.directory import Directory
from adapters.wecom.emulator.media import MediaStore
from adapters.wecom.emulator.tasks import Tasks

SEND = "message/send"
UPDATE_CARD = "message/update_template_card"
UPLOAD = "media/upload"
DOWNLOAD = "media/get"
MESSAGE_TYPES = ("text", "markdown", "image", "file", "template_card")
MAX_TEXT_BYTES = 2048
MAX_RECIPIENTS = 1000


class App:
    def __init__(self, directory: Directory, clock: Clock, ledger: Ledger, *, rate_limits: bool) -> None:
        self.agent_id = 1_000_002 + secrets.randbelow(900)
        self.members: dict[str, Conversation] = {}
        # Those who read in WeChat's plug-in, which shows neither cards nor Markdown. The sender is not told.
        self.plug_in_readers: set[str] = set()
        self.tasks = Tasks(clock, ledger, cards.APP_LENGTHS)
        self.media = MediaStore(UPLOAD, ("image", "file"), clock, ledger)
        self._directory = directory
        self._clock = clock
        self._ledger = ledger
        self._member_limits = [Window(clock, 30, MINUTE), Window(clock, 1000, HOUR)] if rate_limits else []
        self._recent_sends: dict[str, tuple[float, Json]] = {}

    def describe(self, arguments: Json) -> Json:
        if arguments.get("agentid") != str(self.agent_id):
            raise Refused(errors.BAD_AGENT_ID, f"agentid must be {self.agent_id}")
        return {"agentid": self.agent_id, "name": "Errand", "close": 0, **self._directory.visible_range()}

    def send(self, arguments: Json) -> Json:
        self._check_agent(arguments)
        recipients, invalid = self._recipients(arguments)
        # Which comes first is unconfirmed. The stricter reading refuses a reused task_id before finding a duplicate.
        content = self._render(arguments)
        fingerprint = json.dumps(arguments)
        if earlier_reply := self._duplicate_of(fingerprint, arguments):
            self._ledger.warn(SEND, "an identical message was suppressed by enable_duplicate_check")
            return earlier_reply
        message_id = secrets.token_urlsafe(32)
        screens = {userid: Shown(message_id, content, arguments) for userid in recipients if self._admits(userid)}
        reply = {"msgid": message_id, "invaliduser": "|".join(invalid)}
        self._recent_sends[fingerprint] = (self._clock.now(), reply)
        if invalid:
            self._ledger.refuse(SEND, f"not delivered to unknown members: {', '.join(invalid)}")
        if arguments["msgtype"] == "template_card":
            task = self.tasks.open(SEND, arguments["template_card"], message_id, screens)
            if cards.needs_task_id(task.card):
                reply = {**reply, "response_code": self.tasks.issue_code(task)}
        for userid, shown in screens.items():
            if not (userid in self.plug_in_readers and arguments["msgtype"] in ("template_card", "markdown")):
                self.members[userid].show(shown)
        return reply

    def update_card(self, arguments: Json) -> Json:
        self._check_agent(arguments)
        code = text_field(arguments, "response_code", code=errors.BAD_RESPONSE_CODE)
        task = self.tasks.task_for(code)
        named = [userid.lower() for userid in list_field(arguments, "userids", str, at_most=MAX_RECIPIENTS)]
        holders = [userid for userid in task.copies if arguments.get("atall") == 1 or userid in named]
        if not holders:
            raise Refused(errors.NO_VALID_RECIPIENT, "neither userids nor atall names anyone who has the card")
        self.tasks.change(UPDATE_CARD, task, holders, arguments)
        self.tasks.spend(code)
        invalid = [userid for userid in named if userid not in task.copies]
        if invalid:
            self._ledger.refuse(UPDATE_CARD, f"not updated for members without the card: {', '.join(invalid)}")
        return {"invaliduser": invalid}

    def _render(self, message: Json) -> Content:
        kind, body = message_part(message, MESSAGE_TYPES)
        if kind == "template_card":
            return self.tasks.check_new(body)
        if kind in ("image", "file"):
            return Content(files=[self.media.file(body, kind)])
        text = text_field(body, "content", code=errors.EMPTY_TEXT)
        if kind == "markdown":
            # Only text is documented to be cut, so long Markdown is refused.
            text_field(body, "content", max_bytes=MAX_TEXT_BYTES, code=errors.CONTENT_TOO_LARGE)
            for advice in markup.undrawn_syntax(kind, text):
                self._ledger.warn(SEND, advice)
            # Whether <@userid> pings here is unconfirmed, so it counts as a mention.
            return markup.markdown(text)
        if len(text.encode()) > MAX_TEXT_BYTES:
            self._ledger.refuse(SEND, f"text cut from {len(text.encode())} to {MAX_TEXT_BYTES} bytes")
        return Content(body=text.encode()[:MAX_TEXT_BYTES].decode(errors="ignore"))

    def _check_agent(self, arguments: Json) -> None:
        if arguments.get("agentid") != self.agent_id:
            raise Refused(errors.BAD_AGENT_ID, f"agentid must be the integer {self.agent_id}")

    def _recipients(self, arguments: Json) -> tuple[list[str], list[str]]:
        if arguments.get("toparty") or arguments.get("totag"):
            raise Refused(errors.BAD_PARAMETER, "the emulator does not send to departments or tags")
        touser = text_field(arguments, "touser", code=errors.NO_VALID_RECIPIENT)
        profiles = self._directory.profiles
        if touser == "@all":
            named = [userid for userid, profile in profiles.items() if profile.hears_the_app]
        else:
            named = list(dict.fromkeys(touser.lower().split("|")))
        if touser != "@all" and len(named) > MAX_RECIPIENTS:
            raise Refused(errors.BAD_PARAMETER, f"touser names over {MAX_RECIPIENTS} members")
        known = [userid for userid in named if userid in profiles and profiles[userid].hears_the_app]
        if not known:
            raise Refused(errors.NO_VALID_RECIPIENT, f"nobody in {touser!r} is a member in the app's visible range")
        return known, [userid for userid in named if userid not in known]

    def _duplicate_of(self, fingerprint: str, arguments: Json) -> Json | None:
        if arguments.get("enable_duplicate_check") != 1:
            return None
        interval = arguments.get("duplicate_check_interval", 30 * MINUTE)
        if not isinstance(interval, int) or not 0 < interval <= 4 * HOUR:
            raise Refused(errors.BAD_PARAMETER, "duplicate_check_interval must be seconds, up to 4 hours")
        if fingerprint not in self._recent_sends:
            return None
        sent_at, reply = self._recent_sends[fingerprint]
        return reply if self._clock.now() < sent_at + interval else None

    def _admits(self, userid: str) -> bool:
        for limit in self._member_limits:
            if limit.take(userid):
                self._ledger.refuse(SEND, f"dropped for {userid}: over {limit.limit} messages in {limit.seconds} s")
                return False
        return True
