"""Which of the files that were found are lines, which only go with one, and which are left out."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import date

from config.text import Text
from engine.contracts.delivery import Attachment
from engine.contracts.request import MAX_FILES
from engine.conversation.gathering.occasions import Occasion, Occasions
from engine.i18n import _

_UNREAD = _("Could not be read, or is a credit note: {names}.")
_COPIES = _("Copies of another file: {names}.")
_USED = _("Used before: {names}.")
_OF_ANOTHER = _("Nearer to the days of another request: {names}.")
_OTHER_CURRENCY = _("In another currency, so they need a request of their own: {names}.")
_TOO_MANY = _("More files than one request takes: {names}.")
_NO_RECEIPT = _("With no receipt to go with: {names}.")


@dataclass(frozen=True)
class FoundFile:
    file: Attachment
    # What the tool says of it, which is the same for the files of one mail, and its day there.
    origin: str
    day: date | None


@dataclass
class Line:
    """A receipt, and the documents that go with it."""

    found: FoundFile
    # None if its day is far from them all.
    occasion: Occasion | None
    documents: list[Attachment] = field(default_factory=list)

    @property
    def files(self) -> list[Attachment]:
        # A document's own total is no second line.
        plain = [file.model_copy(update={"receipt": None, "identity": None}) for file in self.documents]
        return [self.found.file, *plain]


@dataclass
class Sorting:
    occasions: Occasions
    lines: list[Line] = field(default_factory=list)
    # By the reason.
    left_out: dict[Text, list[Attachment]] = field(default_factory=dict)

    def sort(self, found: Sequence[FoundFile], taken: Collection[str], home_currency: str) -> None:
        """`taken` are the identities that other requests hold."""
        # Of an invoice's several forms, the one that everyone can open is kept.
        found = self._without_copies(sorted(found, key=lambda one: one.file.type != "pdf"))
        for one in sorted(found, key=lambda one: (self._is_a_document(one), not _has_a_number(one))):
            if line := self._line_for(one):
                line.documents.append(one.file)
            elif one.file.receipt and one.file.receipt.currency:
                self.lines.append(Line(one, self._occasion_of(one)))
            else:
                self.left_out.setdefault(_NO_RECEIPT if self._is_a_document(one) else _UNREAD, []).append(one.file)
        self.lines.sort(key=lambda line: (line.occasion is None, _day_of(line.found) or date.max))
        self._leave_out(_USED, [line for line in self.lines if _is_used(line, taken)])
        self._leave_out(_OF_ANOTHER, [line for line in self.lines if line.occasion in self.occasions.others])
        counts = Counter(map(_currency_of, [line for line in self.lines if line.occasion] or self.lines))
        currency = home_currency if home_currency in counts else max(counts, key=counts.__getitem__, default=None)
        self._leave_out(_OTHER_CURRENCY, [line for line in self.lines if _currency_of(line) != currency])
        while sum(len(line.files) for line in self.lines) > MAX_FILES:
            self._leave_out(_TOO_MANY, self.lines[-1:])

    def _without_copies(self, found: Sequence[FoundFile]) -> list[FoundFile]:
        originals: list[FoundFile] = []
        for one in found:
            if any(one.file.is_copy_of(other.file) for other in originals):
                self.left_out.setdefault(_COPIES, []).append(one.file)
            else:
                originals.append(one)
        return originals

    def _is_a_document(self, one: FoundFile) -> bool:
        """By the words of the workflow's `documents`. A mail's subject may speak of the receipt beside it."""
        said = f"{one.file.name} {'' if one.file.receipt else one.origin}".lower()
        documents = self.occasions.workflow.documents.values()
        return any(word.lower() in said for document in documents for word in document.words)

    def _line_for(self, one: FoundFile) -> Line | None:
        """The line that it goes with. One that shows a total must show that line's."""
        receipt, is_a_document = one.file.receipt, self._is_a_document(one)
        beside = [line for line in self.lines if line.found.origin == one.origin]
        if receipt is None:
            same_days = [line for line in self.lines if line.occasion and line.occasion == self._occasion_of(one)]
            return next(iter(beside + same_days), None) if is_a_document else None
        near = [line for line in self.lines if line.occasion == self._occasion_of(one)]
        if is_a_document:
            candidates = [line for line in beside + near if not self._is_a_document(line.found)]
        else:
            candidates = [line for line in beside if _has_a_number(line.found) and not receipt.number]
        for line in candidates:
            other = line.found.file.receipt
            is_same_total = other and (other.amount, other.currency) == (receipt.amount, receipt.currency)
            if is_same_total and not any(file.receipt for file in line.documents):
                return line
        return None

    def _occasion_of(self, one: FoundFile) -> Occasion | None:
        if (day := _day_of(one)) is None:
            return None
        nearest = min(self.occasions.meant + self.occasions.others, key=lambda occasion: occasion.days_from(day))
        return nearest if nearest.days_from(day) <= self.occasions.gather.days_around else None

    def _leave_out(self, reason: Text, lines: list[Line]) -> None:
        for line in lines:
            self.lines.remove(line)
            self.left_out.setdefault(reason, []).extend(line.files)


def _day_of(one: FoundFile) -> date | None:
    return (one.file.receipt and one.file.receipt.day) or one.day


def _has_a_number(one: FoundFile) -> bool:
    return bool(one.file.receipt and one.file.receipt.number)


def _currency_of(line: Line) -> str | None:
    receipt = line.found.file.receipt
    return receipt.currency if receipt else None


def _is_used(line: Line, taken: Collection[str]) -> bool:
    return any(identity in taken for file in (line.found.file, *line.documents) for identity in file.identities)
