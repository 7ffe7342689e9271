"""What someone's requests add up to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from config.text import Text
from config.workflows import Workflow
from engine.answers.base import Answer
from engine.answers.requests.finding import Finder
from engine.answers.requests.measures import Measure, measure_of, show_sum, unit_of, within
from engine.approvals.notices import render
from engine.contracts.delivery import Delivery, Recipient
from engine.contracts.request import Request
from engine.contracts.summary import Summary
from engine.i18n import _, pgettext
from engine.i18n.punctuation import COMMA
from engine.nlp.own_requests import State, Unit, includes_today, is_about_submitting
from engine.nlp.periods import Period, show_period
from engine.nlp.when.calendar import DAY, days_from
from engine.nlp.when.grammar import named_periods
from engine.orchestrator.inputs.base import redactions
from engine.orchestrator.inputs.descriptions import times_in
from engine.run.machine.step import reply_id
from engine.run.state.question import Notice

_DONE, _WAITING = ("done", "partly_done"), ("running",)
# These are counted only when they are asked for.
_ENDED = {
    State.REJECTED: (("rejected",), pgettext("sum", "Rejected")),
    State.WITHDRAWN: (("withdrawn", "cancelled"), _("Taken back")),
}
_HEADING = Text.same("{what} · {when}")
_SO_FAR = _("all on record")
_ANY_KIND = _("Your requests")
_TOTAL = _("In all: {sum}")
_PART = _("• {state}: {sum}")
_IS_DONE, _IS_WAITING = pgettext("sum", "Done"), _("Still under way")
_WITH_COUNT = _("{sum} ({count})")
_ONE, _SEVERAL = _("1 request"), _("{count} requests")
_NONE = pgettext("sum", "none")
_LABELLED = Text.same("{label} {sum}")
_BY_ITS_DAY = _("Counted by the dates in each request.")
_BY_DAY_MADE = _("Counted by the day on which each was made.")
_MADE_THEN = _("Not counted, since they were made in that time but are for other dates: {sum}")
_LEFT_OUT = _("Drafts are left out, and so is whatever was rejected, withdrawn or cancelled, or did not go through.")
_UNREAD = _("I could not tell which time you mean. Name it as in “last month” or “1 to 15 March”.")


@dataclass(frozen=True)
class Sums:
    finder: Finder

    def answer(self, requests: Sequence[Summary], request: Request, doubt: Text | None) -> Answer:
        wanted, person = self.finder.wanted, self.finder.person
        statuses = _ENDED[wanted.state][0] if wanted.state in _ENDED else (*_DONE, *_WAITING)
        lines = self.finder.described([one for one in requests if one.status in statuses])
        periods = self._periods(lines)
        if periods and not all(periods):
            return Answer("requests", Notice(body=_UNREAD))
        kinds = wanted.kinds or self._kinds_among(lines)
        lines = [line for line in lines if line.workflow in {kind.name for kind in kinds}]
        notes = [doubt] if doubt else []
        for period in periods or [None]:
            inside = self._inside(lines, period)
            if not wanted.kinds and (wanted.unit in (None, Unit.REQUESTS) or not inside):
                notes += [_heading(_ANY_KIND, period), _TOTAL.format(sum=_count(inside))]
            for kind in wanted.kinds or [kind for kind in kinds if _of(kind, inside)]:
                notes += self._block(kind, _of(kind, lines), period)
        if periods and lines:
            notes.append(_BY_DAY_MADE if self._goes_by_day_made or not any(map(_is_dated, lines)) else _BY_ITS_DAY)
        if wanted.state not in _ENDED:
            notes.append(_LEFT_OUT)
        # A sum gives its parts away, so it is kept off the platforms that they are.
        private = [kind for kind in kinds if kind.keep_off]
        delivery = Delivery(
            id=reply_id(request.id),
            to=Recipient(kind="person", id=person.id, via=request.channel),
            message=render(Notice(notes=notes), person.language),
            keep_off=sorted({platform for kind in private for platform in kind.keep_off}),
            secrets=[secret for note in notes for secret in redactions(note)] if private else [],
        )
        counted = [line.id for period in periods or [None] for line in self._inside(lines, period)]
        return Answer("requests", delivery, list(dict.fromkeys(counted)))

    @property
    def _goes_by_day_made(self) -> bool:
        return is_about_submitting(self.finder.wanted.question)

    def _periods(self, lines: Sequence[Summary]) -> list[Period | None]:
        """ "In March" is the last one, unless only the coming one has requests."""
        past, future = (
            [span.value for span in named_periods(self.finder.wanted.when, replace(self.finder.speaker, looks=looks))]
            for looks in ("past", "future")
        )
        has_any = [any(period and self._inside(lines, period) for period in periods) for periods in (past, future)]
        if has_any == [False, True]:
            return future
        tomorrow = days_from(self.finder.speaker.today).end
        rolls = includes_today(self.finder.wanted.when)
        return [Period(one.start, tomorrow) if one and rolls and one.end == tomorrow - DAY else one for one in past]

    def _kinds_among(self, lines: Sequence[Summary]) -> list[Workflow]:
        """Those that have what is asked for."""
        unit, workflows = self.finder.wanted.unit, self.finder.context.planner.workflows
        names = {
            line.workflow for line in lines if unit in (None, Unit.REQUESTS, *map(unit_of, _measures(line).values()))
        }
        return [workflow for name, workflow in workflows.items() if name in names]

    def _inside(self, lines: Sequence[Summary], period: Period | None) -> list[Summary]:
        return [line for line in lines if period is None or self._is_in(line, period)]

    def _is_in(self, line: Summary, period: Period) -> bool:
        if self._goes_by_day_made or not _is_dated(line):
            return self._was_made_in(line, period)
        start, end = next(times_in(line.values))
        # A night's work belongs to the day on which it began.
        return start < period.end and (period.start < end if end - start > DAY else period.start <= start)

    def _was_made_in(self, line: Summary, period: Period) -> bool:
        return period.first_day <= self.finder.made_on(line) <= period.last_day

    def _block(self, kind: Workflow, lines: Sequence[Summary], period: Period | None) -> Iterator[Text]:
        inside, state = self._inside(lines, period), self.finder.wanted.state
        terms = [COMMA.join(self.finder.wanted.terms)] if self.finder.wanted.terms else []
        yield _heading(Text.same(" · ").join([kind.title, *terms]), period)
        if state in _ENDED:
            yield _PART.format(state=_ENDED[state][1], sum=self._sum(inside, period))
            return
        yield _TOTAL.format(sum=self._sum(inside, period))
        for statuses, label in ((_DONE, _IS_DONE), (_WAITING, _IS_WAITING)) if inside else ():
            part = [one for one in inside if one.status in statuses]
            yield _PART.format(state=label, sum=self._sum(part, period) if part else _NONE)
        if period and (
            others := [one for one in lines if self._was_made_in(one, period) and not self._is_in(one, period)]
        ):
            yield _MADE_THEN.format(sum=self._sum(others, None))

    def _sum(self, lines: Sequence[Summary], period: Period | None) -> Text:
        by_label: dict[Text, list[Measure]] = {}
        for line in lines:
            for name, measure in _measures(line).items():
                if period and not self._goes_by_day_made:
                    measure = within(measure, line.values[name], period, self.finder.office)
                by_label.setdefault(line.inputs[name].label, []).append(measure)
        asked = {label: found for label, found in by_label.items() if unit_of(found[0]) == self.finder.wanted.unit}
        sums = {label: show_sum(found) for label, found in (asked or by_label).items()}
        if not sums:
            return _count(lines)
        # Two inputs of one request, such as a cost and an advance on it, are never added together.
        shown = [_LABELLED.format(label=label, sum=one) if len(sums) > 1 else one for label, one in sums.items()]
        parts = [COMMA.join(shown), _count(lines)]
        first, second = reversed(parts) if self.finder.wanted.unit == Unit.REQUESTS else parts
        return _WITH_COUNT.format(sum=first, count=second)


def _measures(line: Summary) -> dict[str, Measure]:
    return {name: measure for name, given in line.inputs.items() if (measure := measure_of(given))}


def _is_dated(line: Summary) -> bool:
    return any(times_in(line.values))


def _of(kind: Workflow, lines: Sequence[Summary]) -> list[Summary]:
    return [line for line in lines if line.workflow == kind.name]


def _count(lines: Sequence[Summary]) -> Text:
    return _ONE if (count := len({line.id for line in lines})) == 1 else _SEVERAL.format(count=count)


def _heading(what: Text, period: Period | None) -> Text:
    return _HEADING.format(what=what, when=show_period(period) if period else _SO_FAR)
