"""An alert's card, chart and notices, for one reader."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from functools import partial
from zoneinfo import ZoneInfo

from config.text import Text
from engine.contracts.alert import Firing, Group, Reading
from engine.contracts.delivery import Message
from engine.i18n import _
from engine.i18n.punctuation import COLON, COMMA
from jobs.alerts.audience import Listener
from jobs.alerts.watch import Watch
from jobs.reports.chart import Bar, Chart, Column, legend_of
from jobs.reports.formats import format_period, format_step, one_line
from jobs.reports.period import Interval, Period, Window, days_around
from jobs.reports.phrasing import Phrasing
from jobs.reports.planning import PERIOD

_MOST_NAMED, _MOST_BARS = 5, 10
_ABOVE = _("{measure} stood at {value}, above the limit of {limit}.")
_BELOW = _("{measure} stood at {value}, below the limit of {limit}.")
_HIGH = _("{measure} stood at {value}, unusually high. About {usual} was expected.")
_LOW = _("{measure} stood at {value}, unusually low. About {usual} was expected.")
_STORM = _("{count:,} groups")
_MORE = _("and {count:,} more")


@dataclass(frozen=True)
class AlertWording:
    watch: Watch
    listener: Listener

    @property
    def _phrasing(self) -> Phrasing:
        return Phrasing(self.watch.report, self.listener.style)

    def say(self, words: Text, **arguments: object) -> str:
        return self._phrasing.say(words, **arguments)

    @property
    def _label(self) -> str:
        return self._phrasing.label(self.watch.alert.measure)

    def name(self, group: Group) -> str:
        return self._phrasing.names(self.watch.alert.by, group)

    def subject(self, groups: Sequence[Group] = ()) -> str:
        title = one_line(self.say(self.watch.alert.title)) if self.watch.alert.title else self._label
        which = self.say(_STORM, count=len(groups)) if groups[1:] else self.name(groups[0]) if groups else ""
        return " · ".join(filter(None, [title, which]))

    def figure(self, amount: Decimal | None) -> str:
        if amount is None:
            return self.say(_("no data"))
        return self._phrasing.exact(self.watch.measure, amount, apart_from=self._limit_near(amount) or Decimal())

    def finding(self, reading: Reading) -> str:
        value, figure = reading.value or Decimal(), self.figure(reading.value)
        if reading.usual is not None:
            words, usual = _HIGH if value > reading.usual else _LOW, self.figure(reading.usual)
            return self.say(words, measure=self._label, value=figure, usual=usual)
        limit = self._limit_near(value) or Decimal()
        return self.say(
            _ABOVE if value > limit else _BELOW, measure=self._label, value=figure, limit=self.figure(limit)
        )

    def card(self, firing: Firing, readings: list[Reading]) -> Message:
        """Without its buttons."""
        subject, worst = self.subject([reading.group for reading in readings]), readings[0]
        body = self.finding(worst)
        if readings[1:]:
            body = self.say(_("The worst is {name}. {finding}"), name=self.name(worst.group), finding=body)
        return self._message(_("Alert: {subject}"), subject, body, firing.end, self._lines(readings[1:]))

    def recovery(self, end: datetime, readings: list[Reading]) -> Message:
        body = self.say(_("Each of them is back to normal."))
        if not readings[1:]:
            body = self.say(
                _("{measure} came back to {value}."), measure=self._label, value=self.figure(readings[0].value)
            )
        subject = self.subject([reading.group for reading in readings])
        return self._message(_("Recovered: {subject}"), subject, body, end)

    def notice(self, title: Text, body: Text, end: datetime, groups: Sequence[Group] = ()) -> Message:
        names = [Text.same(self.name(group)) for group in groups[:_MOST_NAMED]]
        names += [_MORE.format(count=len(groups) - _MOST_NAMED)] if groups[_MOST_NAMED:] else []
        notes = [self.say(COMMA.join(names))] if groups[1:] else []
        return self._message(title, self.subject(groups), self.say(body), end, notes)

    def chart(self, firing: Firing, readings: list[Reading]) -> Chart:
        """The trend of the card's one group. In a storm, or without earlier figures, a bar for each group."""
        phrasing, alert, usual = self._phrasing, self.watch.alert, readings[0].usual
        bare = partial(phrasing.bare, self.watch.measure)
        trend = [
            Column(
                self._step(point.end),
                point.value,
                "" if point.value is None else bare(point.value),
                is_current=False,
                is_bad=point.is_bad,
            )
            for point in firing.trend
        ]
        lines = [(limit, bare(limit)) for limit in (alert.below, alert.above) if limit is not None]
        lines += [] if usual is None else [(usual, self.say(_("expected {usual}"), usual=bare(usual)))]
        chart = Chart(
            title=self.subject([reading.group for reading in readings]),
            subtitle=" · ".join(filter(None, [self.period(firing.end), phrasing.currency(self.watch.measure)])),
            trend_heading=self.say(_("On comparable days")) if alert.unusual else self._label,
            trend=trend,
            legend=legend_of(phrasing, trend),
            limits=lines,
        )
        if chart.has_trend:
            return chart
        bars = [
            Bar(self.name(reading.group) or self._label, reading.value, bare(reading.value), is_bad=True)
            for reading in readings[:_MOST_BARS]
            if reading.value is not None
        ]
        if rest := len(readings[_MOST_BARS:]):
            bars.append(Bar(self.say(_MORE, count=rest), Decimal(), "", is_others=True))
        return replace(chart, bars_heading=self._label, bars=bars)

    def period(self, end: datetime) -> str:
        # The report, and questions about it, go by its own zone.
        window = self._window(end)
        is_elsewhere = isinstance(window, Window) and self.listener.zone != self.watch.office.timezone
        return self.say(format_period(window)) + (f" ({self.listener.zone})" if is_elsewhere else "")

    def _window(self, end: datetime) -> Interval:
        window = self.watch.window(end)
        return window if isinstance(window, Period) else Window(window.start, window.end, ZoneInfo(self.listener.zone))

    def _step(self, end: datetime) -> str:
        window = self._window(end)
        return format_step(
            days_around([window]) if self.watch.alert.unusual else window, "day", self._phrasing.language
        )

    def _limit_near(self, amount: Decimal) -> Decimal | None:
        limits = [limit for limit in (self.watch.alert.above, self.watch.alert.below) if limit is not None]
        return min(limits, key=lambda limit: abs(amount - limit), default=None)

    def _lines(self, readings: list[Reading]) -> list[str]:
        lines = [f"• {self.name(one.group)}{self.say(COLON)}{self.figure(one.value)}" for one in readings[:_MOST_NAMED]]
        return [*lines, self.say(_MORE, count=len(readings) - _MOST_NAMED)] if readings[_MOST_NAMED:] else lines

    def _message(self, title: Text, subject: str, body: str, end: datetime, notes: Sequence[str] = ()) -> Message:
        return Message(
            title=self.say(title, subject=subject),
            body=body,
            fields=[(self.say(PERIOD), self.period(end))],
            notes=list(notes),
            footer=one_line(self.say(self.watch.report.title)),
        )
