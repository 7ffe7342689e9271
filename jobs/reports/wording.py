"""Puts the figures into words, once, so that the message and every file say the same."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from config.measures import Measure
from config.reports import MAIN
from config.text import Text
from engine.contracts.edition import Order
from engine.i18n import _, ngettext, pgettext
from engine.i18n.formats import show_duration
from engine.i18n.punctuation import COMMA
from jobs.reports.caveats import Facts, gaps_in, notices_of
from jobs.reports.figures import Figures, Ranking
from jobs.reports.formats import clip, format_period, one_line
from jobs.reports.period import Interval, interval_of
from jobs.reports.phrasing import Phrasing
from jobs.reports.sentences import (
    BY_GROUP,
    EVERY,
    TRENDS,
    baseline_in_words,
    behind_in_words,
    untested_in_words,
)

_MARKS = {
    "preview": _("Preview: "),
    "follow_up": _("Update: "),
    "correction": _("Correction: "),
}


def _found(count: int, checked: int) -> Text:
    words = _("{count:,} of {checked:,}") if count else _("none of {checked:,}")
    return words.format(count=count, checked=checked)


@dataclass(frozen=True)
class Wording(Phrasing):
    order: Order
    facts: Facts

    @property
    def figures(self) -> Figures | None:
        return self.facts.figures

    @property
    def period(self) -> Interval:
        return interval_of(self.order)

    @property
    def lead(self) -> Measure:
        return self.measure(self.figures.lead if self.figures else None)

    @property
    def targeted(self) -> Measure:
        return self.measure(self.report.targets.measure if self.report.targets else None)

    @property
    def limited(self) -> Measure:
        return self.measure(self.report.limits.measure if self.report.limits else None)

    def shortfall(self, fraction: Decimal) -> str:
        return self.numbers.percent(fraction, apart_from=self._leeway)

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
        notices = notices_of(self.order, self.facts, lambda amount: self.exact(self.lead, amount))
        return [text.of(self.language) for text in (*notices, *gaps_in(self.report, self.facts))]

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
        columns = [*self.report.all_dimensions]
        if self.report.own_rows and self.order.only is not None:
            columns.remove(column := self.report.own_rows.column)
            names = clip(self.say(COMMA).join(self.name(column, value) for value in self.order.only[:20]), 120)
            lines.append(
                self.say_spaced(_("Only your own part, by {label}: {names}."), label=self.label(column), names=names)
            )
        if self.order.kind == "asked" and columns:
            labels = self.say(pgettext("columns", " or ")).join(map(self.label, columns))
            lines.append(self.say_spaced(_("Not filtered by {labels}."), labels=labels))
        return lines

    def _remarks_on_rows(self, figures: Figures) -> Iterator[Text]:
        negatives, negative_sum = figures.negatives
        if negatives:
            amount = self.brief(self.lead, negative_sum)
            yield ngettext(
                "Includes {count:,} negative row: {amount}.",
                "Includes {count:,} negative rows: {amount}.",
                negatives,
                amount=amount,
            )
        totals = {figures.lead: figures.total} | {name: own for name, (own, _change) in figures.measures.items()}
        for name, total in totals.items():
            if total.untested_rows:
                yield untested_in_words(self.label(name), total.untested_rows)
        for name, (day, groups) in figures.behind.items():
            yield behind_in_words(self, name, day, groups)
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
        under, over = _("More than {threshold} under target: {found}"), _("More than {threshold} over target: {found}")
        verdict = (under if self.order.over_by is None else over).format(
            threshold=f"{(self._leeway * 100).normalize():f}%",
            found=_found(len(self.figures.shortfalls), check.checked),
        )
        if total.missing_days:
            verdict = ngettext(
                "{verdict}, on the {count:,} day with data",
                "{verdict}, on the {count:,} days with data",
                total.days_with_data,
                verdict=verdict,
            )
        return self._of(self.report.targets.measure if self.report.targets else None, self.say(verdict))

    @property
    def limit_verdict(self) -> str:
        check = self.figures.limit_check if self.figures else None
        if not (self.figures and check and check.checked):
            return ""
        sides = []
        if self.order.below is not None and not self.facts.is_open:
            sides.append(_("below {limit}").format(limit=self.brief(self.limited, self.order.below)))
        if self.order.above is not None:
            sides.append(_("above {limit}").format(limit=self.brief(self.limited, self.order.above)))
        found = _found(len(self.figures.breaches), check.checked)
        words = _("Was {limits}: {found}") if self.order.window else _("A day {limits}: {found}")
        verdict = self.say(words, limits=pgettext("limits", " or ").join(sides), found=found)
        return self._of(self.report.limits.measure if self.report.limits else None, verdict)

    @property
    def top_heading(self) -> str:
        top = self.report.top
        if not (top and self.figures and self.figures.top):
            return ""
        words = _("Top {count}: {label}") if top.order == "highest" else _("Lowest {count}: {label}")
        return self._of(top.measure, self.say(words, count=len(self.figures.top), label=self.label(top.by)))

    @property
    def table_heading(self) -> str:
        if not (self.report.table and self.figures and self.figures.table):
            return ""
        return self.say_spaced(_("By {group}"), group=self.labels(self.report.table.by))

    def table_cells(self, amounts: list[Decimal | None]) -> list[str]:
        measures = map(self.measure, self.report.tabled)
        return [
            "–" if amount is None else self.brief(one, amount) for one, amount in zip(measures, amounts, strict=True)
        ]

    @property
    def trend_heading(self) -> str:
        value = self.label(self.report.trend_of or self.report.lead)
        if self.order.window:
            return self.say_spaced(EVERY, value=value, length=self.say(show_duration(self.period.length)))
        return self.say_spaced(TRENDS[self.order.granularity], value=value)

    @property
    def groups_heading(self) -> str:
        value, group = self.label(self.report.chart_of or self.report.lead), self.label(self.report.chart_by or "")
        return self.say_spaced(BY_GROUP, value=value, group=group)

    @property
    def rankings(self) -> list[tuple[str, str, str, Ranking]]:
        """The top and the chart's groups, each with its heading, its dimension and its measure."""
        report, figures, found = self.report, self.figures, []
        if figures and figures.top and report.top:
            found.append((self.top_heading, report.top.by, report.top.measure or report.lead, figures.top))
        if figures and figures.groups and report.chart_by:
            found.append((self.groups_heading, report.chart_by, report.chart_of or report.lead, figures.groups))
        return found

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
        side = _("Under by") if self.order.over_by is None else _("Over by")
        return [*map(self.label, match), self.say(_("Actual")), self.say(_("Target")), self.say(side)]

    @property
    def breach_columns(self) -> list[str]:
        day = self.report.columns(self.limited.parts[0].source or MAIN).date
        names = [day, *(self.report.limits.by if self.report.limits else [])]
        return [*map(self.label, names), self.say(_("Actual")), self.say(_("Limit"))]

    @property
    def _leeway(self) -> Decimal:
        return self.order.under_by or self.order.over_by or Decimal()

    def _of(self, name: str | None, heading: str) -> str:
        """A section names its measure, unless that is plainly the report's one figure."""
        is_plain = name is None and self.is_a_total
        return heading if is_plain or not heading else f"{self.label(name or self.report.lead)} · {heading}"

    @property
    def is_a_total(self) -> bool:
        report = self.report
        return (
            self.lead.kind == "sum" and not self.lead.where and (len(report.all_measures) == 1 or not report.measures)
        )

    def baseline(self, baseline: Interval) -> str:
        return self.say(baseline_in_words(self.period, baseline, {*self.order.days_off}))
