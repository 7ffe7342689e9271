"""A person using WeCom."""

import secrets

from adapters.emulators.callbacks import Callback
from adapters.emulators.screen import Conversation, Json, NoSuchButton, Shown, image_format
from adapters.wecom.emulator import cards
from adapters.wecom.emulator.directory import Profile
from adapters.wecom.emulator.events import Events
from adapters.wecom.emulator.media import MediaStore
from adapters.wecom.emulator.tasks import Copy, Task, Tasks


class WeComUser(Conversation):
    """A member and their chat with the app."""

    def __init__(self, profile: Profile, tasks: Tasks, media: MediaStore, events: Events) -> None:
        super().__init__(profile.userid, profile.name)
        self.profile = profile
        self._media = media
        self._tasks = tasks
        self._events = events

    async def says(self, text: str) -> Callback:
        return await self._sends("text", Content=text)

    async def sends_image(self, data: bytes) -> Callback:
        media_id = self._media.keep("image", f"image.{image_format(data) or 'jpeg'}", data)
        # PicUrl leads nowhere, so that a bot has to fetch by MediaId.
        return await self._sends("image", PicUrl="", MediaId=media_id)

    async def sends_file(self, name: str, data: bytes) -> Callback:
        """WeCom documents no fields for a file, so its name comes only with the download."""
        return await self._sends("file", MediaId=self._media.keep("file", name, data))

    async def sends_voice(self, data: bytes) -> Callback:
        return await self._sends("voice", MediaId=self._media.keep("voice", "voice.amr", data), Format="amr")

    async def clicks(self, shown: Shown, label_or_index: str | int, *, stale: bool = False) -> Callback:
        """Click a button on anyone's card. `stale` clicks the card as it first was."""
        button = shown.find_button(label_or_index, stale=stale)
        if button.definition.get("type") == cards.LINK_BUTTON:
            raise NoSuchButton(f"{button.label!r} opens a link, and WeCom tells the app nothing")
        task = self._task(shown)
        current = next(copy.card for copy in task.copies.values() if copy.shown is shown)
        # Clicking someone else's card is clicking a forwarded copy: updates aimed at the clicker go to that copy.
        task.copies.setdefault(self.id.lower(), Copy(Shown(shown.id, shown.content, shown.raw), current))
        card = task.card if stale else current
        event: Json = {
            "FromUserName": self.id,
            "MsgType": "event",
            "Event": "template_card_menu_event" if cards.is_in_menu(button, card) else "template_card_event",
            "EventKey": button.definition["key"],
            "TaskId": task.id,
            "CardType": card["card_type"],
            "ResponseCode": self._tasks.issue_code(task),
        }
        if chosen := cards.preselected(card):
            items = [{"QuestionKey": key, "OptionIds": {"OptionId": ids}} for key, ids in chosen.items()]
            event["SelectedItems"] = {"SelectedItem": items}
        return await self._events.send(event, clicked=task)

    def copy_of(self, shown: Shown) -> Shown:
        """This member's own copy of a card that they received or clicked."""
        return self._task(shown).copies[self.id.lower()].shown

    async def _sends(self, kind: str, **fields: str) -> Callback:
        message = {"FromUserName": self.id, "MsgType": kind, **fields, "MsgId": secrets.randbits(63)}
        return await self._events.send(message)

    def _task(self, shown: Shown) -> Task:
        if shown.id not in self._tasks.by_message_id:
            raise NoSuchButton(f"{shown!r} is not a card of this WeCom app")
        return self._tasks.by_message_id[shown.id]
