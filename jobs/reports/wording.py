"""Puts the figures into words, once, so that the message and every file say the same."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from config.calendars import DAY
from config.reports import Measure, Report
from config.text import Language, Text
from engine.contracts.edition import Order, Style
from engine.executor.kinds.table.scales import without_unit
from engine.i18n import _, ngettext, pgettext
from engine.i18n.punctuation import COLON
from jobs.reports.caveats import Facts, gaps_in, notices_of
from jobs.reports.figures import Change, Figures, Total
from jobs.reports.formats import Numbers, clip, format_days, format_period, one_line
from jobs.reports.money import scale_in_heading
from jobs.reports.period import WEEK, Period

_LONGEST_NAME = 32
_MARKS = {
    "preview": _("Preview: "),
    "follow_up": _("Update: "),
    "correction": _("Correction: "),
}
_TRENDS = {"day": _("{value} by day"), "week": _("{value} by week"), "month": _("{value} by month")}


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


def _found(count: int, checked: int) -> Text:
    words = _("{count:,} of {checked:,}") if count else _("none of {checked:,}")
    return words.format(count=count, checked=checked)


@dataclass(frozen=True)
class Wording:
    report: Report
    order: Order
    facts: Facts
    style: Style

    @property
    def figures(self) -> Figures | None:
        return self.facts.figures

    @property
    def period(self) -> Period:
        return Period.of(self.order)

    @property
    def language(self) -> Language:
        return self.style.language

    @cached_property
    def numbers(self) -> Numbers:
        return Numbers.of(self.style)

    def say(self, words: Text, **arguments: object) -> str:
        return (words.format(**arguments) if arguments else words).of(self.language)

    def _say_spaced(self, words: Text, **labels: str) -> str:
        """Chinese runs on, but a column's own name must stand apart."""
        spaced = {name: f" {label} " if label.isascii() else label for name, label in labels.items()}
        return re.sub(r" \.$", ".", one_line(self.say(words, **spaced)))

    def label(self, column: str) -> str:
        # The figures are in whole units, so the heading's 万元 would mislead.
        heading = without_unit(column) if scale_in_heading(self.report, column) else column
        return one_line(self.report.labels.get(column, Text.same(heading or column)).of(self.language))

    def name(self, text: str) -> str:
        """The data's own text."""
        return one_line(text) or self.say(_("(blank)"))

    def short_name(self, text: str) -> str:
        return clip(self.name(text), _LONGEST_NAME)

    def amount(self, amount: Decimal) -> str:
        return self.numbers.exact(amount, self.report.currency)

    def brief(self, amount: Decimal) -> str:
        return self.numbers.brief(amount, self.report.currency)

    def signed(self, amount: Decimal) -> str:
        return f"+{self.brief(amount)}" if amount > 0 else self.brief(amount)

    def shortfall(self, fraction: Decimal) -> str:
        return self.numbers.percent(fraction, apart_from=self._under_by)

    def measured(self, measure: Measure, amount: Decimal) -> str:
        if measure.show == "percent":
            return self.numbers.percent(amount)
        if measure.show == "money":
            return self.brief(amount)
        return self.numbers.fixed(amount, 2) if measure.per else self.numbers.brief(amount, None)

    def more_in_sheet(self, count: int) -> str:
        return self.say(_("{count:,} more in the attached sheet."), count=count) if count else ""

    @property
    def title(self) -> str:
        mark = _MARKS.get(self.order.kind, Text.same(""))
        return mark.of(self.language) + one_line(self.report.title.of(self.language))

    @property
    def dates(self) -> str:
        return format_period(self.period).of(self.language)

    @property
    def full_title(self) -> str:
        return f"{self.title} · {self.dates}"

    @property
    def warnings(self) -> list[str]:
        """To be read before the figures."""
        texts = [*notices_of(self.order, self.facts, self.amount), *gaps_in(self.report, self.facts)]
        return [text.of(self.language) for text in texts]

    @property
    def headlines(self) -> list[Figure]:
        """The total, its changes, and the further figures."""
        if self.figures is None:
            return [Figure(self.say(_("Total")), self.say(_("unavailable")))]
        total = self.figures.total
        if not total.days_with_data:
            return [Figure(self.say(_("Total")), self.say(_("no data")))]
        is_compared = not (self.facts.is_open or self.order.is_all_days_off)
        changes = [self._change(total, change) for change in self.figures.changes if is_compared]
        return [
            self._total(total),
            *changes,
            *(self._measure(name, *both) for name, both in self.figures.measures.items()),
        ]

    @property
    def remarks(self) -> list[str]:
        """To be read after the figures."""
        remarks = [
            remark for source in self.facts.sources for remark in source.remarks(self.report.currency, self.numbers)
        ]
        if self.figures is None or not self.figures.total.days_with_data:
            return [self.say(remark) for remark in remarks]
        lines = [self.say(remark) for remark in (*remarks, *self._remarks_on_rows(self.figures))]
        # Someone may have asked for one warehouse's.
        if self.order.kind == "asked" and self.report.name_columns:
            labels = self.say(pgettext("columns", " or ")).join(map(self.label, self.report.name_columns))
            lines.append(self._say_spaced(_("Not filtered by {labels}."), labels=labels))
        return lines

    def _remarks_on_rows(self, figures: Figures) -> Iterator[Text]:
        if negatives := figures.tally.negatives:
            amount = self.brief(figures.tally.negative_sum)
            yield ngettext(
                "Includes {count:,} negative row: {amount}.",
                "Includes {count:,} negative rows: {amount}.",
                negatives,
                amount=amount,
            )
        for change in figures.changes:
            if change.amount is not None and change.base.blank_rows:
                yield ngettext(
                    "Left out of {dates} for having no value: {count:,} row.",
                    "Left out of {dates} for having no value: {count:,} rows.",
                    change.base.blank_rows,
                    dates=format_period(change.base.period),
                )
        unchecked = sum(check.unchecked for check in (figures.target_check, figures.limit_check) if check)
        if unchecked and self.report.targets:
            yield ngettext(
                "Not checked because of a blank value: {count:,} target.",
                "Not checked because of a blank value: {count:,} targets.",
                unchecked,
            )
        elif unchecked:
            yield ngettext(
                "Not checked because of a blank value: {count:,} figure.",
                "Not checked because of a blank value: {count:,} figures.",
                unchecked,
            )

    @property
    def target_verdict(self) -> str:
        """Empty when nothing was checked, so that "not checked" never reads as "all is well"."""
        if self.figures is None:
            return ""
        total, check = self.figures.total, self.figures.target_check
        if not (check and check.checked and total.days_with_data) or self.facts.is_open or self.order.is_all_days_off:
            return ""
        verdict = _("More than {threshold} under target: {found}").format(
            threshold=f"{(self._under_by * 100).normalize():f}%",
            found=_found(len(self.figures.shortfalls), check.checked),
        )
        if total.missing_days:
            verdict = ngettext(
                "{verdict}, on the {count:,} day with data",
                "{verdict}, on the {count:,} days with data",
                total.days_with_data,
                verdict=verdict,
            )
        return self.say(verdict)

    @property
    def limit_verdict(self) -> str:
        check = self.figures.limit_check if self.figures else None
        if not (self.figures and check and check.checked):
            return ""
        sides = []
        if self.order.below is not None and not self.facts.is_open:
            sides.append(_("below {limit}").format(limit=self.brief(self.order.below)))
        if self.order.above is not None:
            sides.append(_("above {limit}").format(limit=self.brief(self.order.above)))
        found = _found(len(self.figures.breaches), check.checked)
        return self.say(_("A day {limits}: {found}"), limits=pgettext("limits", " or ").join(sides), found=found)

    @property
    def top_heading(self) -> str:
        if not (self.report.top and self.figures and self.figures.top):
            return ""
        count, by = len(self.figures.top), self.label(self.report.top.by)
        return self.say(_("Top {count}: {label}"), count=count, label=by)

    @property
    def trend_heading(self) -> str:
        value = self.label(self.report.trend_of or self.report.value)
        return self._say_spaced(_TRENDS[self.order.granularity], value=value)

    @property
    def groups_heading(self) -> str:
        value, group = self.label(self.report.value), self.label(self.report.chart_by or "")
        return self._say_spaced(_("{value} by {group}"), value=value, group=group)

    @property
    def coverage(self) -> str:
        """Goes with the groups' amounts, since a chart is forwarded without its message."""
        if self.figures is None:
            return ""
        total = self.figures.total
        if self.facts.is_open:
            return self.say(_("Partial: the day is not over"))
        if not total.days_with_data:
            return self.say(_("No data for this period"))
        if total.missing_days:
            have, days = total.days_with_data, total.days_due
            return self.say(_("Partial: {have} of {days} days have data"), have=have, days=days)
        return self.say(_("Blank values left out")) if total.blank_rows else ""

    @property
    def shortfall_columns(self) -> list[str]:
        match = self.report.targets.match if self.report.targets else []
        figures = [self.say(_("Actual")), self.say(_("Target")), self.say(_("Under by"))]
        return [*map(self.label, match), *figures]

    @property
    def breach_columns(self) -> list[str]:
        names = [self.report.date, *(self.report.limits.by if self.report.limits else [])]
        return [*map(self.label, names), self.say(_("Actual")), self.say(_("Limit"))]

    @property
    def _under_by(self) -> Decimal:
        return self.order.under_by or Decimal()

    def _total(self, total: Total) -> Figure:
        # Among other figures, "Total" would not say of what.
        is_named = self.report.figures and self.report.value in self.report.labels
        label = self.label(self.report.value) if is_named else self.say(_("Total"))
        if total.missing_days:
            have, days = total.days_with_data, total.days_due
            label = self.say(_("Partial sum ({have} of {days} days)"), have=have, days=days)
        elif self.facts.is_open:
            label = self.say(_("So far"))
        elif total.blank_rows:
            label = self.say(_("Total without blank values"))
        wan = self.numbers.in_wan(total.amount)
        return Figure(label, self.amount(total.amount), amount=total.amount, aside=f"（{wan}）" if wan else "")

    def _measure(self, name: str, amount: Decimal | None, before: Decimal | None) -> Figure:
        measure, label = self.report.figures[name], self.label(name)
        if amount is None:
            return Figure(label, self.say(_("no data")))
        words = self.measured(measure, amount)
        if self.figures and self.figures.total.missing_days:
            words = self.say(_("{figure} (partial)"), figure=words)
        elif self.figures and self.figures.tally.blanks_in.keys() & {measure.of, measure.per}:
            words = self.say(_("{figure} (without blank values)"), figure=words)
        elif before is not None and not self.facts.is_open:
            words = self.say(_("{figure} (was {was})"), figure=words, was=self.measured(measure, before))
        return Figure(label, words)

    def _change(self, total: Total, change: Change) -> Figure:
        base = change.base
        label = self.say(_("Change on {baseline}"), baseline=self.baseline(base.period))
        dates = format_period(base.period).of(self.language)
        if total.missing_days:
            return Figure(label, self.say(_("not compared, this period is incomplete")), dates)
        if change.amount is None:
            days = format_days(base.missing_days)
            return Figure(label, self.say(_("not compared, no data for {days}"), days=days), dates)

        sign = "+" if change.amount > 0 else ""
        moved, was = self.signed(change.amount), self.brief(base.amount)
        if not change.amount:
            words = self.say(_("no change"))
        elif change.fraction is None:
            words = self.say(_("{moved} (from {was})"), moved=moved, was=was)
        else:
            percent = sign + self.numbers.percent(change.fraction)
            words = self.say(_("{percent} ({moved})"), percent=percent, moved=moved)
        return Figure(label, words, dates + self.say(COLON) + was, change.amount, change.fraction)

    def baseline(self, baseline: Period) -> str:
        shift, months = self.period.start - baseline.start, baseline.months
        if self.period.months == 1:
            return self.say(_("the month before"))
        if self.period.months:
            return self.say(_("the previous {count} months"), count=months)
        if baseline not in self.period.baselines:
            days = len({*baseline.days} - {*self.order.days_off})
            return self.say(ngettext("the working day before", "the previous {count} working days", days))
        if shift == DAY:
            return self.say(_("the day before"))
        if shift == WEEK:
            return self.say(_("the week before"))
        return self.say(_("the previous {count} days"), count=shift.days)
