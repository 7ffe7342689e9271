"""A figure for each hour, day, week or month."""

from config.calendars import DAY
from engine.i18n import _
from jobs.reports.data.dataset import Cell
from jobs.reports.formats import format_step
from jobs.reports.questions.answering import HEADINGS, MORE, Answering, goes_up
from jobs.reports.questions.scope import Reply

# As many as a month has days.
_MOST_STEPS = 31
_NONE = Cell(None)


class OverTime(Answering):
    def reply(self) -> Reply:
        scope, phrasing, question, steps = self.scope, self.phrasing, self.question, self.timing.steps
        grain, measures = self.timing.grain or "day", [phrasing.measure(name) for name in self.names]
        columns = [scope.totals(measure, steps) for measure in measures]
        places = list(range(len(steps)))
        if question.order:
            amounts = {at: total.amount if total.days_with_data else None for at, total in enumerate(columns[0])}
            places = self.ranked(amounts, is_up=goes_up(self.first, question.order))
            places = places[: self.count([amounts[at] for at in places])]
        shown, split = places[-_MOST_STEPS:], scope.cells(self.first, steps, self.by) if self.by else []
        groups = self.ranked(self.amounts(self.first, self.timing.period), is_up=True) if self.by else []
        keys = groups[:5]
        fields = []
        for at in shown:
            figure = self.side_by_side(
                [scope.figure(one, column[at]) for one, column in zip(measures, columns, strict=True)]
            )
            each = [
                f"{phrasing.names(self.by, key)} {self.exact(self.first, split[at].get(key, _NONE).value)}"
                for key in keys
            ]
            label = (
                format_step(steps[at], grain, phrasing.language) if steps[at].length <= DAY else scope.dates(steps[at])
            )
            label = scope.dates(steps[at]) if question.order else label
            fields.append((label, " · ".join(each) or figure))
        wholes = [scope.figure(one, scope.totals(one, [self.timing.period])[0]) for one in measures]
        fields.append((phrasing.say(_("Whole period")), self.side_by_side(wholes)))
        heading = phrasing.say_spaced(
            HEADINGS[grain], value=self.heading(len(shown)) if not question.order else self.label()
        )
        notes = (
            [phrasing.say(_("The chart has all {count:,} steps."), count=len(places))] if places[_MOST_STEPS:] else []
        )
        if more := len(groups) - len(keys):
            notes.append(phrasing.say(MORE, count=more))
        if question.order and question.count:
            is_up = goes_up(self.first, question.order)
            heading = phrasing.say(_("{label}, the highest") if is_up else _("{label}, the lowest"), label=heading)
        return Reply(scope.title(heading, self.timing.period), "", fields, notes, self.trend_chart(steps, grain))
