"""What the requester is told of the earlier requests, and the card that offers their receipts."""

from config.text import Text
from engine.contracts.plan import Ask, Choice
from engine.conversation.gathering.occasions import Occasion, Occasions
from engine.conversation.gathering.sorting import Line, Sorting
from engine.i18n import _, wording
from engine.i18n.file_wording import names_of
from engine.i18n.formats import show_date
from engine.i18n.punctuation import COMMA
from engine.orchestrator.inputs.receipt_warnings import show_figure

_NONE = _("I found no approved “{kind}” of yours that fits, so this goes on as an ordinary request.")
_FOUND = _("This is for your approved “{kind}”:")
_NO_SEARCH = _("I cannot search your mail, since that is not set up. Send me the receipts, or answer below.")
_ONE_LINK = _("A request can link to only one of them. One for several links to none.")
_WHICH = _("I found these receipts. Shall I make one request of them? You confirm it afterwards.")
_OTHER_DAYS = _("Dated on other days:")
_USE, _WITH_OTHER_DAYS, _ONLY = _("Use them"), _("With those of other days"), _("Only those of {number}")
_MAY_BE_MORE = _("The search stops at {limit} files, so there may be more.")
_NUMBERED, _LINE = Text.same("{number}. {line}"), Text.same("· {line}")
NOTHING_FOUND = _("I found no receipt that I could use. Send me any that you have, or answer below.")
SEARCH_FAILED = _("The search for your receipts failed. Send me any that you have, or answer below.")


def findings(occasions: Occasions, *, lacks_search: bool) -> list[Text]:
    if not occasions.meant:
        return [_NONE.format(kind=occasions.kind)]
    listed = [_numbered(occasions, occasion) for occasion in occasions.meant]
    notes = [*([_ONE_LINK] if listed[1:] else []), *([_NO_SEARCH] if lacks_search else [])]
    return [_FOUND.format(kind=occasions.kind), *listed, *notes]


def offer(sorting: Sorting) -> tuple[Ask, list[Text]]:
    """The question, and the lines under it."""
    occasions, notes = sorting.occasions, []
    near = [line for line in sorting.lines if line.occasion]
    far = [line for line in sorting.lines if not line.occasion]
    used = [occasion for occasion in occasions.meant if any(line.occasion == occasion for line in near)]
    only = used or occasions.meant
    link = only[0].id if len(only) == 1 else None
    choices = [_choice("all", _USE, near, link)] if near else []
    for occasion in used:
        own = [line for line in near if line.occasion == occasion]
        notes += [_numbered(occasions, occasion), *map(_shown, own)]
        if used[1:]:
            number = occasions.meant.index(occasion) + 1
            choices.append(_choice(str(number), _ONLY.format(number=number), own, occasion.id))
    if far:
        notes += [_OTHER_DAYS, *map(_shown, far)]
        choices.append(_choice("more", _WITH_OTHER_DAYS if near else _USE, sorting.lines, link))
    choices.append(_choice("none", wording.NONE_OF_THESE, [], None))
    return Ask(input=None, question=_WHICH, choices=choices), notes


def unused(sorting: Sorting, found: int) -> list[Text]:
    notes = [reason.format(names=names_of(files)) for reason, files in sorting.left_out.items()]
    is_cut_short = found == sorting.occasions.gather.find.args.get("limit")
    return [*notes, *([_MAY_BE_MORE.format(limit=found)] if is_cut_short else [])]


def _choice(key: str, label: Text, lines: list[Line], link: str | None) -> Choice:
    files = [file.model_dump() for line in lines for file in line.files]
    return Choice(key=key, label=label, value={"files": files, "link": link})


def _numbered(occasions: Occasions, occasion: Occasion) -> Text:
    number = occasions.meant.index(occasion) + 1
    return _NUMBERED.format(number=number, line=occasion.label) if occasions.meant[1:] else occasion.label


def _shown(line: Line) -> Text:
    receipt = line.found.file.receipt
    assert receipt
    day = [show_date(receipt.day)] if receipt.day else []
    return _LINE.format(line=COMMA.join([show_figure(receipt.amount, receipt.currency), *day, names_of(line.files)]))
