"""Both sides of each conversation, and what a person can do in it. The emulators keep only the bot's side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from adapters.emulators import Callback, Conversation, NoSuchButton, Shown, ShownFile
from adapters.emulators.screen import Content, image_format
from adapters.feishu.emulator import FeishuUser
from adapters.slack.emulator import SlackUser
from adapters.wecom.emulator import WeComUser
from bot.demo.stage import Stage
from bot.demo.web.cards import card_as_json
from bot.demo.web.modals import modal_as_json


class NotTaken(Exception):
    """The server did not acknowledge what a person did."""


class BadAnswer(Exception):
    """Feishu's client would not submit the form as it was filled in."""


@dataclass
class Chat:
    id: str
    # The person's id or the group's name. Someone with two messengers has two chats.
    name: str
    platform: str
    conversation: Conversation
    clicked: set[str] = field(default_factory=set)
    _entries: list[Shown] = field(default_factory=list)
    # With the name of whoever wrote each.
    _own: dict[Shown, str] = field(default_factory=dict)

    @property
    def entries(self) -> list[Shown]:
        """Oldest first. Nothing is ever removed, so a position names a message."""
        self._entries += self.conversation.messages[len(self._entries) - len(self._own) :]
        return self._entries

    @property
    def person(self) -> SlackUser | WeComUser | FeishuUser | None:
        return self.conversation if isinstance(self.conversation, SlackUser | WeComUser | FeishuUser) else None

    @property
    def is_a_channel(self) -> bool:
        return self.platform == "Slack" and self.person is None

    @property
    def modal(self) -> Shown | None:
        return self.person.open_modal if isinstance(self.person, SlackUser) else None

    def has_said(self, words: str) -> bool:
        return any(entry.body == words for entry in self._own)

    def has_seen(self, words: str) -> bool:
        return any(words in message.text for message in self.conversation.messages)

    async def say(self, text: str, files: Sequence[tuple[str, bytes]]) -> None:
        attached = self._write(self.conversation, text, files)
        if isinstance(person := self.person, SlackUser):
            _check(await person.says(text, files))
        elif person:
            # A message in WeCom or Feishu holds one thing.
            for file in attached:
                sending = person.sends_image(file.data) if file.is_image else person.sends_file(file.name, file.data)
                _check(await sending)
            if text:
                _check(await person.says(text))

    async def mention(self, author: SlackUser, text: str, files: Sequence[tuple[str, bytes]]) -> None:
        """In a channel, the bot hears only what mentions it."""
        self._write(author, f"@Errand {text}", files)
        _check(await author.mentions_bot(self.conversation.id, text, files=files))

    def _write(self, author: Conversation, text: str, files: Sequence[tuple[str, bytes]]) -> list[ShownFile]:
        """Before it is sent, since the answer may come ahead of the acknowledgement."""
        attached = [ShownFile(name, data, is_image=image_format(data) is not None) for name, data in files]
        entry = Shown("", Content(body=text, files=attached), {})
        self.entries.append(entry)
        self._own[entry] = author.name
        return attached

    async def click(self, message: Shown, label: str, position: int, answers: Mapping[str, Any]) -> None:
        assert self.person is not None
        if isinstance(self.person, FeishuUser):
            _check(await _press(self.person, message, label, position, answers))
        else:
            _check(await self.person.clicks(message, label))
        self.clicked.add(label)

    def as_json(self) -> dict[str, Any]:
        messages = [self._message(position, entry) for position, entry in enumerate(self.entries)]
        person = self.person
        return {
            "messages": messages,
            "modal": modal_as_json(person, self.modal) if isinstance(person, SlackUser) and self.modal else None,
            "toasts": person.toasts if isinstance(person, FeishuUser) else [],
        }

    def _message(self, position: int, entry: Shown) -> dict[str, Any]:
        files = [
            {"name": file.name, "bytes": len(file.data), "image": file.is_image}
            | {"url": f"/chats/{self.id}/files/{position}/{number}"}
            for number, file in enumerate(entry.files)
        ]
        above = entry.body[: entry.content.fields_at]
        return {
            "version": len(entry.versions),
            "own": entry in self._own,
            "author": self._own.get(entry),
            "card": entry.is_card,
            "title": entry.title,
            "body": above,
            "fields": entry.fields,
            "below": entry.body.removeprefix(above).lstrip("\n"),
            "notes": entry.notes,
            "buttons": [{"label": button.label, "style": button.style} for button in entry.content.buttons],
            "files": files,
            "layout": card_as_json(entry.raw) if self.platform == "Feishu" and "schema" in entry.raw else None,
        }


def chats_of(stage: Stage) -> dict[str, Chat]:
    conversations: dict[str, Conversation] = {**stage.people, **stage.groups}
    chats = [Chat(name, name, stage.platforms[one], one) for name, one in conversations.items()]
    chats += [Chat(feishu_chat_id(name), name, "Feishu", user) for name, user in stage.on_feishu.items()]
    return {chat.id: chat for chat in chats}


def feishu_chat_id(person_id: str) -> str:
    return f"{person_id}@feishu"


async def _press(person: FeishuUser, card: Shown, label: str, position: int, answers: Mapping[str, Any]) -> Callback:
    # The card may have changed since the page drew it, and then another button has that position.
    if card not in person.messages or card.find_button(position).label != label:
        raise NoSuchButton(label)
    try:
        return await person.clicks(card, position, values=answers)
    except ValueError as error:
        raise BadAnswer from error


def _check(callback: Callback) -> None:
    if not callback.acknowledged:
        raise NotTaken
