"""One period against another, as a whole or for each group."""

from dataclasses import replace

from engine.i18n import _
from jobs.reports.chart import Bar
from jobs.reports.data.dataset import Combination
from jobs.reports.questions.answering import AGAINST, MORE, MOST_LINES, Answering, goes_up, is_bad
from jobs.reports.questions.scope import Reply
from jobs.reports.sentences import BY_GROUP, change_in_words


class Changes(Answering):
    def reply(self) -> Reply:
        return self._changes_by_group() if self.by else self._changes()

    def _changes(self) -> Reply:
        scope, phrasing, timing = self.scope, self.phrasing, self.timing
        intervals = [timing.period, timing.baseline, *filter(None, [timing.like_for_like])]
        measures = [phrasing.measure(name) for name in self.names]
        columns = [self.totals(measure, intervals) for measure in measures]
        fields = [
            (
                scope.dates(interval),
                self.side_by_side(
                    [scope.figure(one, totals[at]) for one, totals in zip(measures, columns, strict=True)]
                ),
            )
            for at, interval in enumerate(intervals)
        ]
        changes = [
            phrasing.say(_("not compared")) if change.amount is None else change_in_words(phrasing, measure, change)
            for measure, totals in zip(measures, columns, strict=True)
            for change in [self.change(measure, totals[0], totals[-1])]
        ]
        label = phrasing.say(AGAINST, baseline=scope.dates(intervals[-1]))
        fields.append((label, self.side_by_side(changes)))
        bars = [
            Bar(scope.dates(total.period), total.amount, phrasing.bare(self.first, total.amount), total.amount < 0)
            for total in columns[0]
            if total.amount is not None and total.days_with_data
        ]
        chart = self.bar_chart(bars, phrasing.say(_("By period"))) if bars[1:] else None
        return Reply(scope.title(self.label(), timing.period), fields=fields, chart=chart)

    def _changes_by_group(self) -> Reply:
        scope, phrasing, question, measure = self.scope, self.phrasing, self.question, self.first
        period, baseline = self.timing.period, self.timing.like_for_like or self.timing.baseline
        after, before = (self.amounts(measure, interval) for interval in (period, baseline))
        total, base = self.totals(measure, [period, baseline])
        changes = {
            key: self.change(measure, replace(total, amount=after.get(key)), replace(base, amount=before.get(key)))
            for key in after | before
        }
        moves = {key: change.amount for key, change in changes.items()}
        if question.direction or (question.order and question.compares):
            is_up = goes_up(measure, question.direction or "up") == (question.order != "lowest")
            ranked_by = moves if question.direction else {key: move and abs(move) for key, move in moves.items()}
        else:
            is_up, ranked_by = goes_up(measure, question.order or "highest"), {key: after.get(key) for key in changes}
        keys = self.ranked(ranked_by, is_up=is_up)
        shown = keys[: MOST_LINES if question.direction else self.count([ranked_by[key] for key in keys])]

        def line(now: str, was: str, key: Combination | None) -> str:
            change = self.change(measure, total, base) if key is None else changes[key]
            words = phrasing.say(_("{figure} (was {was})"), figure=now, was=was)
            return words if change.amount is None else f"{words} · {change_in_words(phrasing, measure, change)}"

        fields = [
            (
                phrasing.names(self.by, key),
                line(self.exact(measure, after.get(key)), self.exact(measure, before.get(key)), key),
            )
            for key in shown
        ]
        fields.append(
            (phrasing.say(_("Overall")), line(scope.figure(measure, total), scope.figure(measure, base), None))
        )
        bars = [
            Bar(phrasing.names(self.by, key), move, phrasing.bare_change(measure, move), is_bad(measure, move))
            for key in keys
            if (move := moves[key]) is not None
        ]
        heading = phrasing.say(AGAINST, baseline=scope.dates(baseline))
        label = phrasing.say_spaced(BY_GROUP, value=phrasing.label(self.names[0]), group=phrasing.labels(self.by))
        return Reply(
            scope.title(label, period),
            body=phrasing.say(_("Compared with {baseline}."), baseline=scope.dates(baseline)),
            fields=fields,
            notes=[phrasing.say(MORE, count=len(keys) - len(shown))] if keys[MOST_LINES:] else [],
            chart=self.bar_chart(bars, heading) if bars[1:] else None,
        )
