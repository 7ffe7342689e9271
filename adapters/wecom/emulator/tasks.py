"""Cards after they are sent: each person's copy, and the codes that allow changing it."""

import secrets
from dataclasses import dataclass, field, replace

from adapters.emulators.ledger import Ledger, Refused
from adapters.emulators.limits import HOUR, Clock
from adapters.emulators.screen import Content, Json, Shown
from adapters.wecom.emulator import cards, errors
from adapters.wecom.emulator.arguments import object_field, text_field

CODE_LIFETIME_SECONDS = 72 * HOUR


@dataclass
class Copy:
    shown: Shown
    card: Json


@dataclass
class Task:
    """One sent card. Copies are keyed by lower-cased userid."""

    id: str
    card: Json
    copies: dict[str, Copy] = field(default_factory=dict)


class Tasks:
    def __init__(self, clock: Clock, ledger: Ledger, advised: cards.AdvisedLengths) -> None:
        self.by_message_id: dict[str, Task] = {}
        self._clock = clock
        self._ledger = ledger
        self._advised = advised
        self._used_ids: set[str] = set()
        self._used_codes: set[str] = set()
        self._codes: dict[str, tuple[Task, float]] = {}

    def check_new(self, card: Json) -> Content:
        content = cards.render_card(card)
        if (task_id := cards.checked_task_id(card)) in self._used_ids:
            raise Refused(errors.BAD_TASK_ID, f"task_id {task_id!r} was used before")
        return content

    def open(self, method: str, card: Json, message_id: str, screens: dict[str, Shown]) -> Task:
        copies = {userid: Copy(shown, card) for userid, shown in screens.items()}
        task = self.by_message_id[message_id] = Task(card.get("task_id", ""), card, copies)
        if task.id:
            self._used_ids.add(task.id)
        self.advise(method, card)
        return task

    def issue_code(self, task: Task) -> str:
        code = secrets.token_urlsafe(32)
        self._codes[code] = (task, self._clock.now() + CODE_LIFETIME_SECONDS)
        return code

    def task_for(self, code: str) -> Task:
        if code in self._used_codes:
            raise Refused(errors.USED_RESPONSE_CODE, "response_code was used before")
        if code not in self._codes:
            raise Refused(errors.BAD_RESPONSE_CODE, "response_code is unknown")
        task, expires_at = self._codes[code]
        if expires_at <= self._clock.now():
            raise Refused(errors.BAD_RESPONSE_CODE, "response_code is over 72 hours old")
        return task

    def spend(self, code: str) -> None:
        del self._codes[code]
        self._used_codes.add(code)

    def change(self, method: str, task: Task, userids: list[str], change: Json) -> None:
        """Apply `button` or `template_card` to these people's copies, or refuse and touch none."""
        copies = [task.copies[userid] for userid in userids]
        if ("button" in change) == ("template_card" in change):
            raise Refused(errors.BAD_PARAMETER, "give exactly one of button and template_card")
        if "button" in change:
            label = text_field(object_field(change, "button"), "replace_name")
            if not all(copy.card["card_type"].endswith("_interaction") for copy in copies):
                raise Refused(errors.BAD_CARD_TYPE, "the card has no buttons to replace")
            for copy in copies:
                copy.shown.update(_disabled(cards.render_card(copy.card), label), change)
            return
        card = object_field(change, "template_card")
        content = cards.render_card(card)
        if card.get("task_id", task.id) != task.id:
            raise Refused(errors.BAD_TASK_ID, f"a replacement must keep the task_id {task.id!r}")
        if label := text_field(card, "replace_text", required=False):
            content = _disabled(content, label)
        self.advise(method, card)
        for copy in copies:
            copy.card = card
            copy.shown.update(content, change)

    def advise(self, method: str, card: Json) -> None:
        for advice in cards.overlong_texts(card, self._advised):
            self._ledger.warn(method, advice)


def _disabled(content: Content, label: str) -> Content:
    return replace(content, buttons=[], notes=[*content.notes, label])
