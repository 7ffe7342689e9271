"""A figure for each group, ranked."""

from decimal import Decimal

from engine.i18n import _
from engine.i18n.punctuation import COMMA
from jobs.reports.chart import Bar
from jobs.reports.data.dataset import Combination
from jobs.reports.formats import clip
from jobs.reports.questions.answering import MORE, MOST_LINES, Answering, goes_up
from jobs.reports.questions.scope import Reply


class ByGroup(Answering):
    def reply(self) -> Reply:
        scope, phrasing, question, period = self.scope, self.phrasing, self.question, self.timing.period
        measures = [phrasing.measure(name) for name in self.names]
        columns = [self.amounts(measure, period) for measure in measures]
        totals = [self.totals(measure, [period])[0] for measure in measures]
        first, whole = columns[0], totals[0].amount
        keys = self.ranked(first, is_up=goes_up(self.first, question.order or "highest"))
        shown = keys[: self.count([first[key] for key in keys])]
        fields = []
        for place, key in enumerate(shown, 1):
            figures = [self.exact(one, column.get(key)) for one, column in zip(measures, columns, strict=True)]
            if question.wants_share and (amount := first[key]) is not None and whole and whole > 0:
                figures[0] += f" ({phrasing.numbers.percent(amount / whole)})"
            rank = f"{place}. " if question.order and shown[1:] else ""
            fields.append((rank + phrasing.names(self.by, key), self.side_by_side(figures)))
        is_of_named = all(column in question.values for column in self.by)
        if keys[1:] or not keys:
            together = [scope.figure(one, total) for one, total in zip(measures, totals, strict=True)]
            label = _("Together") if is_of_named else _("Overall")
            fields.append((phrasing.say(label), self.side_by_side(together)))
        bars = [
            Bar(phrasing.names(self.by, key), amount, phrasing.bare(self.first, amount), amount < 0)
            for key in (shown if len(shown) > 2 and question.count else keys)
            if (amount := first[key]) is not None
        ]
        more = 0 if question.count and question.count <= MOST_LINES else len(keys) - len(shown)
        return Reply(
            scope.title(self.heading(len(shown)), period),
            body=self._gap(keys, first) if len(keys) == 2 and is_of_named else "",
            fields=fields,
            notes=[*([phrasing.say(MORE, count=more)] if more else []), *self._unranked(first)],
            chart=self.bar_chart(bars) if bars[1:] else None,
        )

    def _unranked(self, amounts: dict[Combination, Decimal | None]) -> list[str]:
        """A group without rows may be the very one that is sought among the lowest."""
        if self.by[1:] or not self.question.order or goes_up(self.first, self.question.order):
            return []
        known = self.scope.dataset.values_of(self.by[0], self.scope.filters)
        absent = [self.phrasing.names(self.by, (value,)) for value in known if amounts.get((value,)) is None]
        names = clip(self.phrasing.say(COMMA).join(absent[:20]), 120)
        return [self.phrasing.say(_("Not ranked, for lack of rows: {names}."), names=names)] if absent else []

    def _gap(self, keys: list[Combination], amounts: dict[Combination, Decimal | None]) -> str:
        phrasing = self.phrasing
        higher, lower = sorted(keys, key=lambda key: -(amounts[key] or 0))
        high, low = amounts[higher], amounts[lower]
        if high is None or low is None or self.names[1:]:
            return ""
        names = {"higher": phrasing.names(self.by, higher), "lower": phrasing.names(self.by, lower)}
        if high == low:
            return phrasing.say_spaced(_("{higher} and {lower} are level."), **names)
        gap = phrasing.size(self.first, high - low)
        if low > 0 and not self.first.is_in("percent"):
            gap = phrasing.say(_("{percent} ({moved})"), percent=phrasing.numbers.percent(high / low - 1), moved=gap)
        return phrasing.say_spaced(_("{higher} is {gap} above {lower}."), gap=gap, **names)
