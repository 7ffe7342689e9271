"""The figures at the top of a report."""

from dataclasses import dataclass, replace
from decimal import Decimal

from config.measures import PERCENT, Measure
from engine.i18n import _
from engine.i18n.punctuation import COLON
from jobs.reports.caveats import format_missing
from jobs.reports.data.totals import Change, Total
from jobs.reports.figures import Figures
from jobs.reports.formats import format_period
from jobs.reports.sentences import change_in_words, no_figure
from jobs.reports.wording import Wording


@dataclass(frozen=True)
class Figure:
    """A headline figure."""

    label: str
    words: str
    # What it was compared with.
    detail: str = ""
    amount: Decimal | None = None
    fraction: Decimal | None = None
    # The same in 万.
    aside: str = ""
    # Of a further measure, for the sheet.
    measured: tuple[Measure, Decimal] | None = None


def headlines_of(wording: Wording) -> list[Figure]:
    return _Headlines(wording).lines()


@dataclass(frozen=True)
class _Headlines:
    wording: Wording

    def lines(self) -> list[Figure]:
        """The first measure with its changes, and then the others."""
        figures, unavailable = self.wording.figures, self.wording.say(_("unavailable"))
        if figures is None:
            return [Figure(self._lead_label, unavailable)]
        if not figures.total.days_with_data and not any(own.days_with_data for own, _ in figures.measures.values()):
            return [Figure(self._lead_label, self.wording.say(_("no data")))]
        lines: list[Figure] = []
        for name in self.wording.report.shown:
            if name == figures.lead:
                lines += self._lead(figures)
            elif name in figures.measures:
                own, change = figures.measures[name]
                has_figure = own.days_with_data and name in self.wording.report.measures
                measured = (self.wording.measure(name), own.amount) if has_figure and own.amount is not None else None
                lines.append(replace(self._measure(name, own, change), measured=measured))
            else:
                lines.append(Figure(self.wording.label(name), unavailable))
        return lines

    @property
    def _lead_label(self) -> str:
        name = self.wording.figures.lead if self.wording.figures else self.wording.report.lead
        # Among other figures, "Total" would not say of what.
        is_named = (
            self.wording.facts.has_figures
            and self.wording.report.figures
            and self.wording.report.value in self.wording.report.labels
        )
        return self.wording.say(_("Total")) if self.wording.is_a_total and not is_named else self.wording.label(name)

    def _lead(self, figures: Figures) -> list[Figure]:
        total, label, measure = figures.total, self._lead_label, self.wording.lead
        if total.amount is None or not total.days_with_data:
            return [Figure(label, self.wording.say(no_figure(measure, total)))]
        words = self.wording.exact(measure, total.amount)
        if not self.wording.is_a_total:
            words = self._qualified(words, total) or words
        elif total.missing_days:
            label = self.wording.say(
                _("Partial sum ({have} of {days} days)"), have=total.days_with_data, days=total.days_due
            )
        elif self.wording.facts.is_open:
            label = self.wording.say(_("So far"))
        elif total.blank_rows:
            label = self.wording.say(_("Total without blank values"))
        wan = None if measure.is_in(PERCENT) else self.wording.numbers.in_wan(total.amount)
        is_compared = not (self.wording.facts.is_open or self.wording.order.is_all_days_off)
        figure = Figure(label, words, amount=total.amount, aside=f"（{wan}）" if wan else "")
        return [figure, *(self._change(total, change) for change in figures.changes if is_compared)]

    def _qualified(self, words: str, total: Total) -> str | None:
        if total.missing_days:
            return self.wording.say(_("{figure} (partial)"), figure=words)
        return self.wording.say(_("{figure} (without blank values)"), figure=words) if total.blank_rows else None

    def _measure(self, name: str, total: Total, change: Change) -> Figure:
        measure, label = self.wording.measure(name), self.wording.label(name)
        if total.amount is None or not total.days_with_data:
            return Figure(label, self.wording.say(no_figure(measure, total)))
        words = self.wording.brief(measure, total.amount)
        if qualified := self._qualified(words, total):
            return Figure(label, qualified)
        if change.amount is None or change.base.amount is None or self.wording.facts.is_open:
            return Figure(label, words)
        was = self.wording.brief(measure, change.base.amount)
        was = was if was == words else self.wording.judged(measure, change.amount, was)
        return Figure(label, self.wording.say(_("{figure} (was {was})"), figure=words, was=was))

    def _change(self, total: Total, change: Change) -> Figure:
        base, measure = change.base, self.wording.lead
        label = self.wording.say(_("Change on {baseline}"), baseline=self.wording.baseline(base.period))
        dates = format_period(base.period).of(self.wording.language)
        if total.missing_days:
            return Figure(label, self.wording.say(_("not compared, this period is incomplete")), dates)
        if change.amount is None or base.amount is None:
            days = format_missing(base) if base.missing_days else dates
            return Figure(label, self.wording.say(_("not compared, no data for {days}"), days=days), dates)
        detail = dates + self.wording.say(COLON) + self.wording.brief(measure, base.amount)
        fraction = None if measure.is_in(PERCENT) else change.fraction
        return Figure(label, change_in_words(self.wording, measure, change), detail, change.amount, fraction)
