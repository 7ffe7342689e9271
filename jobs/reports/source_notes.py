"""What a report says about the rows that it left out, and the amounts that it converted."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from config.text import Text
from engine.contracts.rows import Note
from engine.i18n import _, pgettext
from engine.i18n.punctuation import COMMA
from jobs.reports.data.money import Conversions
from jobs.reports.formats import Numbers, clip, format_days, one_line

_MOST_NAMED = 3
_BY_KIND = {
    "total": _("Left out as totals of other rows: {rows}."),
    "undated": _("Left out for having no date: {rows}."),
    "counted": _("Counted as data, not being the sum of other rows: {rows}."),
    "doubtful": _(
        "Counted, although equal to the sum of other rows: {rows}. If that is a total, the figures are too high."
    ),
}
_ROW = _("row {line}")
_NAMED_ROW = _("“{label}” (row {line})")
_AND_MORE = _("{rows} and {count:,} more")
_OF_TARGETS = _("{rows} of the targets")
_CONVERTED = _("Converted to {currency}: {amounts}.")
_SCALED = _("Multiplied by {factor}, as the source says: {words}.")
_QUOTED = pgettext("quoted", "“{words}”")
_AT_A_RATE = _("{currency} {amount} at {rate}")
_UNNAMED = _("Rows that name no currency count as {currency} ({count:,}).")
_EARLIER_FAULTS = _("A row of {days} cannot be read, so that is left out of the comparisons and the trend.")


@dataclass(frozen=True)
class SourceNotes:
    notes: Sequence[Note] = ()
    conversions: Conversions = field(default_factory=Conversions)
    # What is wrong on each day before the period, for the owner alone.
    earlier_faults: Mapping[date, str] = field(default_factory=dict)
    of_targets: bool = False

    def remarks(self, currency: str | None, numbers: Numbers) -> Iterator[Text]:
        for kind, sentence in _BY_KIND.items():
            if notes := sorted((note for note in self.notes if note.kind == kind), key=lambda note: note.line):
                yield sentence.format(rows=self._whose(_listed(notes)))
        for words, power in sorted(self.conversions.scales):
            stated = self._whose(_QUOTED.format(words=clip(one_line(words), 40)))
            yield _SCALED.format(factor=numbers.exact(Decimal(10) ** power), words=stated)
        if sums := self.conversions.sums:
            amounts = COMMA.join(
                _AT_A_RATE.format(
                    currency=code, amount=numbers.bare(total, code), rate=numbers.exact(self.conversions.rates[code])
                )
                for code, total in sorted(sums.items())
            )
            yield _CONVERTED.format(currency=currency, amounts=self._whose(amounts))
            for code, count in self.conversions.unnamed.items():
                yield _UNNAMED.format(currency=code, count=count)
        if self.earlier_faults:
            yield _EARLIER_FAULTS.format(days=format_days(sorted(self.earlier_faults)))

    @property
    def alerts(self) -> list[Text]:
        """What the owner may have to mend."""
        counted = [note for note in self.notes if note.kind == "counted"]
        alerts = [_BY_KIND["counted"].format(rows=self._whose(_listed(counted)))] if counted else []
        return alerts + [Text.same(cause) for cause in list(self.earlier_faults.values())[:1]]

    def _whose(self, rows: Text) -> Text:
        return _OF_TARGETS.format(rows=rows) if self.of_targets else rows


def _listed(notes: Sequence[Note]) -> Text:
    named = COMMA.join(
        (_NAMED_ROW if note.text else _ROW).format(label=clip(one_line(note.text), 24), line=note.line)
        for note in notes[:_MOST_NAMED]
    )
    return _AND_MORE.format(rows=named, count=len(notes) - _MOST_NAMED) if notes[_MOST_NAMED:] else named
