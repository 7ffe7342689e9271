"""Puts the figures into words, once, so that the message and every file say the same."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from config.calendars import DAY
from config.reports import Measure, Report
from config.text import Language, Text
from engine.contracts.edition import Order, Style
from engine.executor.kinds.table.scales import without_unit
from engine.i18n import _
from jobs.reports.caveats import Facts, gaps_in, notices_of
from jobs.reports.figures import Change, Figures, Total
from jobs.reports.formats import Numbers, clip, counted, format_days, format_period, one_line
from jobs.reports.money import scale_in_heading
from jobs.reports.period import WEEK, Period

_LONGEST_NAME = 32
_MARKS = {
    "preview": _("Preview: "),
    "follow_up": _("Update: "),
    "correction": _("Correction: "),
}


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


def _spaced(*words: str) -> str:
    """Chinese runs on, but a column's own name must stand apart."""
    return " ".join("".join(f" {word} " if word.isascii() else word for word in words).split())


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

    def say(self, en: str, zh: str) -> str:
        return zh if self.language == "zh" else en

    def label(self, column: str) -> str:
        # The figures are in whole units, so the heading's 万元 would mislead.
        heading = without_unit(column) if scale_in_heading(self.report, column) else column
        return one_line(self.report.labels.get(column, Text.same(heading or column)).of(self.language))

    def name(self, text: str) -> str:
        """The data's own text."""
        return one_line(text) or self.say("(blank)", "（空）")

    def short_name(self, text: str) -> str:
        return clip(self.name(text), _LONGEST_NAME)

    def amount(self, amount: Decimal) -> str:
        return self.numbers.exact(amount, self.report.currency)

    def brief(self, amount: Decimal) -> str:
        return self.numbers.brief(amount, self.report.currency)

    def signed(self, amount: Decimal) -> str:
        return "+" * (amount > 0) + self.brief(amount)

    def shortfall(self, fraction: Decimal) -> str:
        return self.numbers.percent(fraction, apart_from=self._under_by)

    def measured(self, measure: Measure, amount: Decimal) -> str:
        if measure.show == "percent":
            return self.numbers.percent(amount)
        if measure.show == "money":
            return self.brief(amount)
        return self.numbers.fixed(amount, 2) if measure.per else self.numbers.brief(amount, None)

    def more_in_sheet(self, count: int) -> str:
        return self.say(f"{count:,} more in the attached sheet.", f"另有{count:,}项，见附件表格。") if count else ""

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
            return [Figure(self.say("Total", "合计"), self.say("unavailable", "无法获取"))]
        total = self.figures.total
        if not total.days_with_data:
            return [Figure(self.say("Total", "合计"), self.say("no data", "无数据"))]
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
            remark.of(self.language)
            for source in self.facts.sources
            for remark in source.remarks(self.report.currency, self.numbers)
        ]
        if self.figures is None or not self.figures.total.days_with_data:
            return remarks
        if negatives := self.figures.tally.negatives:
            amount = self.brief(self.figures.tally.negative_sum)
            remarks.append(
                self.say(
                    f"Includes {counted(negatives, 'negative row')}: {amount}.",
                    f"已计入{negatives:,}行负数，共{amount}。",
                )
            )
        for change in self.figures.changes:
            if change.amount is not None and (blanks := change.base.blank_rows):
                dates = format_period(change.base.period).of(self.language)
                remarks.append(
                    self.say(
                        f"Left out of {dates} for having no value: {counted(blanks, 'row')}.",
                        f"对比期{dates}有{blanks:,}行数值为空，未计入。",
                    )
                )
        noun = "target" if self.report.targets else "figure"
        if unchecked := sum(one.unchecked for one in (self.figures.target_check, self.figures.limit_check) if one):
            remarks.append(
                self.say(
                    f"Not checked because of a blank value: {counted(unchecked, noun)}.",
                    f"有{unchecked:,}项因数值为空，未做对比。",
                )
            )
        # Someone may have asked for one warehouse's.
        if self.order.kind == "asked" and (labels := list(map(self.label, self.report.name_columns))):
            remarks.append(
                self.say(f"Not filtered by {' or '.join(labels)}.", _spaced("未按", "、".join(labels), "筛选。"))
            )
        return remarks

    @property
    def target_verdict(self) -> str:
        """Empty when nothing was checked, so that "not checked" never reads as "all is well"."""
        if self.figures is None:
            return ""
        total, check = self.figures.total, self.figures.target_check
        if not (check and check.checked and total.days_with_data) or self.facts.is_open or self.order.is_all_days_off:
            return ""
        threshold = f"{(self._under_by * 100).normalize():f}%"
        under = len(self.figures.shortfalls)
        verdict = self.say(
            f"More than {threshold} under target: {f'{under:,}' if under else 'none'} of {check.checked:,}",
            f"低于目标超过{threshold}：{f'{under:,}项' if under else '无'}（共对比{check.checked:,}项）",
        )
        if total.missing_days:
            days = total.days_with_data
            verdict += self.say(f", on the {counted(days, 'day')} with data", f"，仅按有数据的{days}天计算")
        return verdict

    @property
    def limit_verdict(self) -> str:
        if not (self.figures and (check := self.figures.limit_check) and check.checked):
            return ""
        below, above, found = self.order.below, self.order.above, len(self.figures.breaches)
        sides = [] if below is None or self.facts.is_open else [self.say("below ", "低于") + self.brief(below)]
        sides += [] if above is None else [self.say("above ", "高于") + self.brief(above)]
        return self.say(
            f"A day {' or '.join(sides)}: {f'{found:,}' if found else 'none'} of {check.checked:,}",
            f"单日{'或'.join(sides)}：{f'{found:,}项' if found else '无'}（共对比{check.checked:,}项）",
        )

    @property
    def top_heading(self) -> str:
        if not (self.report.top and self.figures and self.figures.top):
            return ""
        count, by = len(self.figures.top), self.label(self.report.top.by)
        return self.say(f"Top {count}: {by}", f"{by}前{count}名")

    @property
    def trend_heading(self) -> str:
        step = {"day": "日", "week": "周", "month": "月"}[self.order.granularity]
        value = self.label(self.report.trend_of or self.report.value)
        return self.say(f"{value} by {self.order.granularity}", _spaced(f"每{step}", value))

    @property
    def groups_heading(self) -> str:
        value, group = self.label(self.report.value), self.label(self.report.chart_by or "")
        return self.say(f"{value} by {group}", _spaced("各", group, value))

    @property
    def coverage(self) -> str:
        """Goes with the groups' amounts, since a chart is forwarded without its message."""
        if self.figures is None:
            return ""
        total = self.figures.total
        if self.facts.is_open:
            return self.say("Partial: the day is not over", "数据不完整：当天尚未结束")
        if not total.days_with_data:
            return self.say("No data for this period", "本期无数据")
        if total.missing_days:
            have, days = total.days_with_data, total.days_due
            return self.say(f"Partial: {have} of {days} days have data", f"数据不完整：{days}天中仅{have}天有数据")
        return self.say("Blank values left out", "不含空值") if total.blank_rows else ""

    @property
    def shortfall_columns(self) -> list[str]:
        match = self.report.targets.match if self.report.targets else []
        figures = [self.say("Actual", "实际"), self.say("Target", "目标"), self.say("Under by", "低于目标")]
        return [*map(self.label, match), *figures]

    @property
    def breach_columns(self) -> list[str]:
        names = [self.report.date, *(self.report.limits.by if self.report.limits else [])]
        return [*map(self.label, names), self.say("Actual", "实际"), self.say("Limit", "阈值")]

    @property
    def _under_by(self) -> Decimal:
        return self.order.under_by or Decimal()

    def _total(self, total: Total) -> Figure:
        # Among other figures, "Total" would not say of what.
        is_named = self.report.figures and self.report.value in self.report.labels
        label = self.label(self.report.value) if is_named else self.say("Total", "合计")
        if total.missing_days:
            have, days = total.days_with_data, total.days_due
            label = self.say(f"Partial sum ({have} of {days} days)", f"部分小计（{days}天中的{have}天）")
        elif self.facts.is_open:
            label = self.say("So far", "截至目前")
        elif total.blank_rows:
            label = self.say("Total without blank values", "合计（不含空值）")
        wan = self.numbers.in_wan(total.amount)
        return Figure(label, self.amount(total.amount), amount=total.amount, aside=f"（{wan}）" if wan else "")

    def _measure(self, name: str, amount: Decimal | None, before: Decimal | None) -> Figure:
        measure, label = self.report.figures[name], self.label(name)
        if amount is None:
            return Figure(label, self.say("no data", "无数据"))
        words = self.measured(measure, amount)
        if self.figures and self.figures.total.missing_days:
            words += self.say(" (partial)", "（不完整）")
        elif self.figures and self.figures.tally.blanks_in.keys() & {measure.of, measure.per}:
            words += self.say(" (without blank values)", "（不含空值）")
        elif before is not None and not self.facts.is_open:
            was = self.measured(measure, before)
            words += self.say(f" (was {was})", f"（上期{was}）")
        return Figure(label, words)

    def _change(self, total: Total, change: Change) -> Figure:
        base = change.base
        label = self.say("Change on ", "较") + self.baseline(base.period)
        dates = format_period(base.period).of(self.language)
        if total.missing_days:
            return Figure(label, self.say("not compared, this period is incomplete", "本期数据不完整，未对比"), dates)
        if change.amount is None:
            days = format_days(base.missing_days).of(self.language)
            return Figure(label, self.say(f"not compared, no data for {days}", f"{days}无数据，未对比"), dates)

        sign = "+" if change.amount > 0 else ""
        moved, was = self.signed(change.amount), self.brief(base.amount)
        if not change.amount:
            words = self.say("no change", "持平")
        elif change.fraction is None:
            words = self.say(f"{moved} (from {was})", f"{moved}（基期为{was}）")
        else:
            percent = sign + self.numbers.percent(change.fraction)
            words = self.say(f"{percent} ({moved})", f"{percent}（{moved}）")
        return Figure(label, words, self.say(f"{dates}: {was}", f"{dates}：{was}"), change.amount, change.fraction)

    def baseline(self, baseline: Period) -> str:
        shift, months = self.period.start - baseline.start, baseline.months
        if self.period.months == 1:
            return self.say("the month before", "上月")
        if self.period.months:
            return self.say(f"the previous {months} months", f"前{months}个月")
        if baseline not in self.period.baselines:
            days = len({*baseline.days} - {*self.order.days_off})
            return self.say(
                "the working day before" if days == 1 else f"the previous {days} working days", f"前{days}个工作日"
            )
        if shift == DAY:
            return self.say("the day before", "前一日")
        if shift == WEEK:
            return self.say("the week before", "上周同期")
        return self.say(f"the previous {shift.days} days", f"前{shift.days}天")
