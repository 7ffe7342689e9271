"""One figure of each measure."""

from dataclasses import replace

from engine.i18n import _
from jobs.reports.period import Period
from jobs.reports.questions.answering import AGAINST, Answering
from jobs.reports.questions.scope import Reply
from jobs.reports.sentences import change_in_words


class Plain(Answering):
    def reply(self) -> Reply:
        scope, phrasing, period, fields = self.scope, self.phrasing, self.timing.period, []
        for name in self.names:
            measure = phrasing.measure(name)
            total, base = self.totals(measure, [period, self.timing.baseline])
            fields.append((phrasing.label(name) if self.names[1:] else self.label(), scope.figure(measure, total)))
            if self.names[1:]:
                continue
            if self.question.wants_share and (scope.values or scope.excluded):
                (whole,) = replace(scope, values=self._around(), excluded={}).totals(measure, [period])
                if total.amount is not None and whole.amount and whole.amount > 0:
                    share = phrasing.numbers.percent(total.amount / whole.amount)
                    fields.append((phrasing.say(_("Share of {whole}"), whole=scope.figure(measure, whole)), share))
            if (change := self.change(measure, total, base)).amount is not None:
                label = phrasing.say(AGAINST, baseline=scope.dates(base.period))
                fields.append((label, change_in_words(phrasing, measure, change)))
        has_days = isinstance(period, Period) and 3 <= period.length.days <= 100 and not self.names[1:]
        chart = self.trend_chart(period.units, "day") if has_days else None
        return Reply(scope.title(self.label(), period), fields=fields, chart=chart)

    def _around(self) -> dict[str, tuple[str, ...]]:
        """With two filters, the share is that of the last within the others. The reply gives the whole."""
        return dict(list(self.scope.values.items())[:-1])
