"""The smart bot's cards after they are sent. Only the answer to a click can change one."""

from adapters.emulators.ledger import Ledger, Refused
from adapters.emulators.limits import Clock
from adapters.emulators.screen import Json, NoSuchButton, Shown
from adapters.wecom.emulator import cards, errors
from adapters.wecom.emulator.arguments import list_field, object_field
from adapters.wecom.emulator.bot import protocol
from adapters.wecom.emulator.bot.chats import Chat
from adapters.wecom.emulator.directory import Directory
from adapters.wecom.emulator.tasks import Copy, Task, Tasks


class BotCards:
    def __init__(self, directory: Directory, clock: Clock, ledger: Ledger) -> None:
        self.tasks = Tasks(clock, ledger, cards.BOT_LENGTHS)
        self._directory = directory
        self._chats: dict[str, Chat] = {}

    def open(self, command: str, chat: Chat, shown: Shown, card: Json) -> None:
        self.tasks.open(command, card, shown.id, {chat.key: shown})
        self._chats[shown.id] = chat

    def locate(self, shown: Shown) -> tuple[Task, Chat]:
        if shown.id not in self._chats:
            raise NoSuchButton(f"{shown!r} is not a card of this smart bot")
        return self.tasks.by_message_id[shown.id], self._chats[shown.id]

    def copy_for(self, task: Task, chat: Chat, userid: str) -> Copy:
        """A person sees the chat's own card until they have a copy that can differ from it."""
        shared = task.copies[chat.key]
        own = Copy(Shown(shared.shown.id, shared.shown.content, shared.shown.raw), shared.card)
        return task.copies.setdefault(userid.lower(), own)

    def replace(self, task: Task, chat: Chat, body: Json) -> None:
        if body.get("response_type") != "update_template_card":
            raise Refused(errors.BAD_PARAMETER, "response_type must be update_template_card")
        card = object_field(body, "template_card")
        content = cards.render_card(card)
        if card.get("task_id") != task.id:
            raise Refused(errors.BAD_TASK_ID, f"a replacement must keep the task_id {task.id!r}")
        named = list_field(body, "userids", str, at_most=1000)
        copies = self._copies_of(task, chat, named) if named else list(task.copies.values())
        self.tasks.advise(protocol.UPDATE, card)
        for copy in copies:
            copy.card = card
            copy.shown.update(content, body)

    def _copies_of(self, task: Task, chat: Chat, named: list[str]) -> list[Copy]:
        userids = set()
        for name in named:
            profile = self._directory.find(name)
            if profile is None or not (chat.is_group or profile.userid.lower() in task.copies):
                raise Refused(errors.BAD_USERID, f"{name!r} in userids does not have the card")
            userids.add(profile.userid)
        return [self.copy_for(task, chat, userid) for userid in userids]
