"""Turns a Slack message into what a client draws, and typed text into what a client sends."""

import re
from collections.abc import Iterator

from adapters.emulators.screen import Button, Content, Json
from adapters.slack.emulator.blocks import find_file
from adapters.slack.emulator.workspace import Message, Workspace

TOKEN = re.compile(r"<((?:[@#!]|[a-zA-Z][\w+.-]*:)[^<>|]*)(?:\|([^<>]*))?>")
LINK = re.compile(r"https?://[^\s<>|]+")
BARE_MENTION = re.compile(r"(?<![\w<])@([\w.-]*\w)")
LABELLED_FIELD = re.compile(r"\*([^\n]+)\*\n(.*)", re.DOTALL)
TYPED_ADDRESS = re.compile(
    r"(?P<url>https?://(?:(?!&lt;|&gt;)[!-{}~])+)|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+", re.ASCII
)
# Slack does not say where it folds a section.
UNFOLDED_LINES = 5
BROADCASTS = ("here", "channel", "everyone")


def as_sent_by_client(typed: str) -> str:
    """Escape what a person typed, and wrap its links and mail addresses."""
    escaped = typed.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return TYPED_ADDRESS.sub(
        lambda found: f"<{found[0]}>" if found["url"] else f"<mailto:{found[0]}|{found[0]}>", escaped
    )


def render(message: Json, workspace: Workspace, *, link_names: bool = False) -> Content:
    return _Renderer(workspace).message(message, link_names)


def render_view(view: Json, workspace: Workspace) -> Content:
    return _Renderer(workspace).view(view)


class _Renderer:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._content = Content()
        self._paragraphs: list[str] = []

    def message(self, message: Json, link_names: bool) -> Content:
        # Beside blocks the text appears only in notifications, where it still pings.
        text = self._mrkdwn(message["text"], finds_names=link_names)
        for block in message.get("blocks", []):
            self._block(block)
        self._content.body = "\n".join(self._paragraphs) if message.get("blocks") else text
        self._content.files += [self._workspace.files[file["id"]].as_shown() for file in message.get("files", [])]
        return self._content

    def view(self, view: Json) -> Content:
        if "title" in view:
            self._content.title = self._text(view["title"])
        for block in view["blocks"]:
            self._block(block)
        self._content.body = "\n".join(self._paragraphs)
        # A name in a view is drawn, but pings nobody.
        self._content.mentions.clear()
        return self._content

    def _block(self, block: Json) -> None:
        if block["type"] == "header" and not self._content.title:
            self._content.title = self._text(block["text"])
        elif "text" in block:
            self._paragraphs.append(text := self._text(block["text"]))
            if text.count("\n") >= UNFOLDED_LINES and not block.get("expand"):
                self._workspace.ledger.warn("section", 'without `expand`, its end may be folded behind "see more"')
        if block["type"] == "image" and (file := find_file(block.get("slack_file", {}), self._workspace.files)):
            self._content.files.append(file.as_shown())
        if block.get("fields") and not self._content.fields:
            self._content.fields_at = len("\n".join(self._paragraphs))
        for field in block.get("fields", []):
            text = self._text(field)
            labelled = LABELLED_FIELD.fullmatch(text) if field["type"] == "mrkdwn" else None
            self._content.fields.append((labelled[1], labelled[2]) if labelled else ("", text))
        for element in [block["accessory"]] if "accessory" in block else block.get("elements", []):
            if element["type"] == "button":
                action = {**element, "block_id": block["block_id"]}
                self._content.buttons.append(Button(self._text(element["text"]), action))
            else:
                self._content.notes.append(self._text(element))

    def _text(self, text: Json) -> str:
        if text["type"] == "plain_text":
            return decode_entities(text["text"])
        return self._mrkdwn(text["text"], finds_names=not text.get("verbatim"))

    def _mrkdwn(self, text: str, *, finds_names: bool) -> str:
        if finds_names:
            ids = {member.profile.name: member.id for member in self._workspace.members.values()}
            ids |= {name: f"@{name}" for name in BROADCASTS}
            self._content.mentions += [ids[name] for name in BARE_MENTION.findall(TOKEN.sub(" ", text)) if name in ids]
        return decode_entities(TOKEN.sub(self._token, text))

    def _token(self, token: re.Match[str]) -> str:
        target, label = token[1], token[2]
        sigil, name = target[0], target[1:]
        if sigil == "@":
            self._content.mentions.append(name)
        if sigil in "@#":
            return sigil + self._workspace.display_name(name)
        if sigil == "!" and name in BROADCASTS:
            self._content.mentions.append(f"@{name}")
            return f"@{name}"
        if target.startswith("!subteam^"):
            self._content.mentions.append(target.removeprefix("!subteam^"))
        return label or target


def decode_entities(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def first_link(message: Message) -> str | None:
    link = LINK.search(" ".join([message.wire["text"], *_mrkdwn_in(message.wire.get("blocks", []))]))
    return link[0] if link else None


def _mrkdwn_in(value: object) -> Iterator[str]:
    if isinstance(value, dict) and value.get("type") == "mrkdwn":
        yield value["text"]
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _mrkdwn_in(part)
