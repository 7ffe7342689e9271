"""A message's content, checked and then drawn as the client would."""

import json
import re

from adapters.emulators.ledger import Refused
from adapters.emulators.screen import Button, Content, Json
from adapters.feishu.emulator import errors
from adapters.feishu.emulator.arguments import text
from adapters.feishu.emulator.cards import check_card, walk
from adapters.feishu.emulator.tenant import Tenant

CARD = "interactive"
MAX_BYTES = {"text": 150 * 1024, "post": 30 * 1024, CARD: 30 * 1024, "image": 1024, "file": 1024}
_MENTION = re.compile(r"""<at\s+(?:user_id|open_id|id)=["']?([\w-]+)["']?\s*>[^<]*</at>""")
_STYLE = re.compile(r"<([bius])>(.*?)</\1>", re.DOTALL)
_LINK = re.compile(r"\[([^\[\]\n]+)\]\(([^()\s]+)\)")


def render(kind: str, content: Json, tenant: Tenant, method: str) -> Content:
    # The limit is on the request, in which the content is JSON inside JSON.
    inner = json.dumps(content, ensure_ascii=False, separators=(",", ":"))
    if len(json.dumps(inner, ensure_ascii=False).encode()) > MAX_BYTES[kind]:
        raise Refused(errors.TOO_LONG, f"the content is over {MAX_BYTES[kind]} bytes")
    drawing = _Drawing(tenant, method)
    if kind == CARD:
        drawing.card(content)
    elif kind == "post":
        drawing.post(content)
    elif kind == "text":
        drawing.lines.append(drawing.interpret(text(content, "text", errors.BAD_PARAMETER)))
    else:
        drawing.upload(text(content, f"{kind}_key", errors.BAD_PARAMETER), is_image=kind == "image")
    drawing.content.body = "\n".join(drawing.lines)
    return drawing.content


class _Drawing:
    def __init__(self, tenant: Tenant, method: str) -> None:
        self.content = Content()
        self.lines: list[str] = []
        self._tenant, self._method = tenant, method

    def interpret(self, markup: str) -> str:
        words = _MENTION.sub(lambda found: self._mention(found[1]), markup)
        for found in (*_STYLE.finditer(words), *_LINK.finditer(words)):
            self._tenant.ledger.warn(self._method, f"{found[0]!r} was drawn as markup")
        return _LINK.sub(r"\1", _STYLE.sub(r"\2", words))

    def upload(self, key: str, *, is_image: bool) -> None:
        file = self._tenant.uploads.get(key)
        if file is None or file.is_image != is_image:
            raise Refused(errors.BAD_PARAMETER, f"the app uploaded no such {'image' if is_image else 'file'}: {key}")
        self.content.files.append(file)

    def post(self, languages: Json) -> None:
        try:
            post = next(iter(languages.values()))
            self.content.title = post.get("title", "")
            self.lines = ["".join(map(self._piece, line)) for line in post["content"]]
        except (StopIteration, AttributeError, KeyError, TypeError) as error:
            raise Refused(errors.BAD_PARAMETER, "a post is {language: {title, content: [[piece]]}}") from error

    def card(self, card: Json) -> None:
        check_card(card, self._tenant)
        if "header" in card:
            self.content.title = self._words(card["header"]["title"])
        for element, form in walk(card.get("body", {})):
            match element["tag"]:
                case "div":
                    for holder in (element, *element.get("fields", ())):
                        self._paragraph(holder.get("text"))
                case "markdown":
                    self._paragraph(element)
                case "img":
                    self.upload(element["img_key"], is_image=True)
                case "button" if not element.get("disabled"):
                    style = element.get("type", "default").partition("_")[0]
                    definition = element | {"style": style} | ({"form": form} if form else {})
                    self.content.buttons.append(Button(element.get("text", {}).get("content", ""), definition))

    def _paragraph(self, words: Json | None) -> None:
        if words:
            (self.content.notes if words.get("text_size") == "notation" else self.lines).append(self._words(words))

    def _words(self, words: Json) -> str:
        return str(words["content"]) if words["tag"] == "plain_text" else self.interpret(words["content"])

    def _piece(self, piece: Json) -> str:
        if piece["tag"] == "img":
            self.upload(piece["image_key"], is_image=True)
            return ""
        if piece["tag"] == "at":
            return self._mention(piece["user_id"])
        return self.interpret(piece["text"]) if piece["tag"] == "md" else str(piece["text"])

    def _mention(self, account: str) -> str:
        self.content.mentions.append("@all" if account == "all" else account)
        person = self._tenant.people.get(account)
        return f"@{person.name if person else account}"
