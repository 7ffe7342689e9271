"""What the live check sends: awkward text, a picture, a file, a form, and each kind of card."""

from collections.abc import Iterator
from typing import Any

from bot.testing.made_up_files import made_up
from config.text import Language, Text
from engine.contracts.card import Action, Card, CardKind, Link, TextBox
from engine.contracts.delivery import Attachment, Message
from engine.contracts.form import SUBMIT, Field, Form, Option
from engine.i18n import _, pgettext

AWKWARD = "*a* _b_ ~c~ `d` <e> &amp; \"f\" 'g' \\n @here [h](i) :smile: é ß 中文 ￥ £ 🙂"
# The file and the picture are known by this, in their names and in the file's first line.
MARK = "errand-check"
FILE = Attachment(name=f"{MARK}-测试.txt", ref="file")
PICTURE = Attachment(name=f"{MARK}.png", ref="picture", is_image=True)
# The answer that something looks wrong, and the button that opens the form.
WRONG, OPEN_FORM = "wrong", "edit"

IS_OVER = _("The test is over. Its cards do nothing any more.")
CAME_BACK = pgettext("a card of a test", "Received")
CLOSED = pgettext("a card of a test", "Closed")
NOT_TAKEN = _("Errand is being tested, and has not taken this. Please try again in a few minutes.")
_INTRODUCTION = _("This is a test of Errand, and nothing in it is real. Please answer each card.")
_SEND_IT_BACK = _("Please save the file, and send it back in this chat.")
_TITLE = _("Test {number} of {count}")
_PRESS = _("Please press the first button.")
_GO_ON = pgettext("a card of a test", "Go on")
_TYPE = _("Type something")
_SEND = pgettext("a card of a test", "Send")
_WORDS = pgettext("a card of a test", "Text")
_NUMBER = pgettext("a card of a test", "Number")
_DATE = pgettext("a card of a test", "Date")
_CHOICE = pgettext("a card of a test", "Choice")
_LINK = pgettext("a card of a test", "Link")
_IS_PLAIN = _(
    "Is the line of signs above plain text, with nothing in bold or linked, and with a smiling face at its end?"
)
_DO_THEY_OPEN = _("Do the picture and the file open? Please send the file back before you answer.")
_YES, _NO = pgettext("a card of a test", "Yes"), pgettext("a card of a test", "No")
_OPEN = _("Open the form")
_LEAVE_IT = _("Please send the form as it is.")
# More than some messengers have buttons for.
_CHOICES = 8


class Files:
    """Stands in for the store of artifacts."""

    def __init__(self) -> None:
        self.contents = {
            FILE.ref: f"{MARK}\r\n{AWKWARD}\n".encode() * 20,
            PICTURE.ref: made_up(PICTURE.name, "Errand can send pictures."),
        }

    async def save(self, ref: str, name: str, content: bytes, owner: str | None = None) -> Attachment:
        self.contents[ref] = content
        return Attachment(name=name, ref=ref)

    async def read(self, attachment: Attachment) -> bytes:
        return self.contents[attachment.ref]


class Samples:
    def __init__(self, language: Language, prefix: str, *, has_link: bool) -> None:
        """`prefix` starts the id of each card."""
        self._language, self._prefix, self._has_link = language, prefix, has_link

    def say(self, text: Text) -> str:
        return text.of(self._language)

    @property
    def text(self) -> Message:
        return Message(body=f"{self.say(_INTRODUCTION)}\n{AWKWARD}")

    @property
    def picture(self) -> Message:
        return Message(attachments=[PICTURE])

    @property
    def file(self) -> Message:
        return Message(body=self.say(_SEND_IT_BACK), attachments=[FILE])

    @property
    def cards(self) -> dict[CardKind, Message]:
        """The other kinds differ from these only in their words."""
        cards = list(self._cards())
        titles = [self.say(_TITLE.format(number=number + 1, count=len(cards))) for number in range(len(cards))]
        return {
            card.kind: Message(title=title, body=self.say(body), fields=fields, card=card)
            for title, (card, body, fields) in zip(titles, cards, strict=True)
        }

    def form(self, card_id: str) -> Form:
        options = [Option(value=letter, label=letter.upper()) for letter in "abc"]
        fields = [
            Field(name="text", label=self.say(_WORDS), entry=AWKWARD),
            Field(name="number", label=self.say(_NUMBER), widget="number", entry="12.5"),
            Field(name="date", label=self.say(_DATE), widget="date", entry="2030-01-20"),
            Field(name="choice", label=self.say(_CHOICE), widget="choice", entry="b", options=options),
        ]
        title, submit, notes = self.say(_OPEN), self.say(_SEND), [self.say(_LEAVE_IT)]
        return Form(card_id=card_id, action=SUBMIT, title=title, submit=submit, zone="UTC", notes=notes, fields=fields)

    def _cards(self) -> Iterator[tuple[Card, Text, list[tuple[str, str]]]]:
        def card(kind: CardKind, *actions: Action, **rest: Any) -> Card:
            return Card(id=f"{self._prefix}{kind}", kind=kind, actions=list(actions), **rest)

        go_on = Action(id="go_on", label=self.say(_GO_ON), style="primary")
        yes = Action(id="yes", label=self.say(_YES), style="primary")
        no = Action(id=WRONG, label=self.say(_NO), style="danger")
        box = TextBox(action="type", key="text", button=self.say(_TYPE), label=self.say(_WORDS), submit=self.say(_SEND))
        choices = [Action(id=f"choice_{number}", label=str(number)) for number in range(1, _CHOICES + 1)]
        fields = [(self.say(_WORDS), "<a> & *b* 中文 🙂"), (self.say(_NUMBER), "1,234.50")]
        link = Link(label=self.say(_LINK), text="example.com", url="https://example.com/") if self._has_link else None
        opening = Action(id=OPEN_FORM, label=self.say(_OPEN), style="primary", opens_form=True)

        yield card("confirmation", yes, no), _IS_PLAIN, []
        yield card("clarification", *choices), _PRESS, []
        yield card("approval", go_on, Action(id=box.action, label=box.button, form=box)), _PRESS, fields
        yield card("question", go_on, form=box), _PRESS, []
        yield card("form", go_on if link else opening, link=link), _PRESS, []
        yield card("status", go_on), _PRESS, []
        yield card("digest", go_on), _PRESS, []
        yield card("report", go_on), _PRESS, []
        yield card("task", yes, no), _DO_THEY_OPEN, []
