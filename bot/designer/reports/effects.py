"""What a draft would do to a report's figures and alerts, beside the live version."""

from collections.abc import Iterator
from datetime import datetime

from bot.company import Company
from bot.designer.reports.alerts import TITLE
from bot.designer.reports.preview import preview_of, shared
from bot.designer.reports.sources import Sources, without_paths
from bot.designer.working_copy import WorkingCopy
from config.reports import Report
from config.text import Text
from engine.contracts.edition import Style
from engine.i18n import _, ngettext, pgettext
from engine.i18n.punctuation import SENTENCES
from engine.state.store import Store
from jobs.alerts.backtest import days_tested, times_fired
from jobs.alerts.reader import Unreadable
from jobs.alerts.watch import Watch
from jobs.reports.own_rows import own_values
from jobs.reports.phrasing import Phrasing

_BECOMES, _BETWEEN = pgettext("designer", "{before} → {after}"), pgettext("summary", "; ")
_NEW, _REMOVED, _SAME = _("New: {part}"), _("Removed: {part}"), _("As before: {figures}")
_NO_FIGURES = _("With this change the report has no figures for its latest period.")
_UNSEEN = _("Figures of the latest period that change: {count}. They are not shown, since not everyone may read them.")
_NOT_TESTED = _("How often it would have fired is not worked out for unusual figures, Prometheus or many groups.")
_LINE = pgettext("summary", "{label}: {value}")
_LIVE_AND_DRAFT = _("The live version: {live} The draft: {draft}")


async def effects_of(copy: WorkingCopy, store: Store, now: datetime) -> tuple[list[Text], list[Text]]:
    """For the author, and for the approver's card."""
    name, language = copy.subject.name, copy.author.language
    before, after = [await preview_of(company, name, store, now, language) for company in (copy.live, copy.company)]
    changed = list(_changed(before.figures, after.figures))
    same = [line for key, line in after.figures.items() if before.figures.get(key) == line]
    trouble = [] if after.has_figures else [_NO_FIGURES]
    alerts = [await firings_of(copy, alert, store, now) for alert in _changed_alerts(copy)]
    unchanged = [_SAME.format(figures=_BETWEEN.join(same))] if same else []
    lines = [*trouble, *after.causes, *changed, *alerts, *unchanged]
    return lines, lines if _approvers_may_read(copy) else [*trouble, _UNSEEN.format(count=len(changed))]


async def firings_of(copy: WorkingCopy, alert: str, store: Store, now: datetime) -> Text:
    """How often one of the draft's alerts would have fired lately, and its live version if that differs."""
    report, live = _report_in(copy.company, copy), _report_in(copy.live, copy)
    spec = report.alerts[alert]
    label = spec.title or Text.by_language(lambda code: Phrasing(report, Style(language=code)).label(spec.measure))
    words = await _fired(copy.company, report, alert, store, now)
    if alert in live.alerts and alert in _changed_alerts(copy):
        words = _LIVE_AND_DRAFT.format(live=await _fired(copy.live, live, alert, store, now), draft=words)
    return _LINE.format(label=TITLE.format(label=label), value=words)


async def _fired(company: Company, report: Report, alert: str, store: Store, now: datetime) -> Text:
    async def work() -> Text:
        sources, watch = Sources(company, report.name, store, now), Watch(company.workspace, report, alert)
        try:
            count = await times_fired(watch, sources.call, now)
        except Unreadable as fault:
            return SENTENCES.join(sources.causes or [Text.same(without_paths(report, str(fault)))])
        if count is None:
            return _NOT_TESTED
        return ngettext(
            "It would have fired {count} time in the last {days} days.",
            "It would have fired {count} times in the last {days} days.",
            count,
            days=days_tested(watch),
        )

    return await shared(company, (report.name, "alert", alert), now, work)


def _report_in(company: Company, copy: WorkingCopy) -> Report:
    return company.workspace.definitions.reports[copy.subject.name]


def _changed(before: dict[str, Text], after: dict[str, Text]) -> Iterator[Text]:
    for key, line in after.items():
        if key not in before:
            yield _NEW.format(part=line)
        elif before[key] != line:
            yield _BECOMES.format(before=before[key], after=line)
    yield from (_REMOVED.format(part=line) for key, line in before.items() if key not in after)


def _changed_alerts(copy: WorkingCopy) -> list[str]:
    """With those whose measure has changed."""
    live, draft = _report_in(copy.live, copy), _report_in(copy.company, copy)
    return [
        name
        for name, alert in draft.alerts.items()
        if live.alerts.get(name) != alert
        or Watch(copy.live.workspace, live, name).terms != Watch(copy.company.workspace, draft, name).terms
    ]


def _approvers_may_read(copy: WorkingCopy) -> bool:
    """By the live version, so that a draft cannot give away what it has not been approved to."""
    workspace, report = copy.live.workspace, _report_in(copy.live, copy)
    directory, role = workspace.directory, workspace.settings.designer.approvers
    others = [person for person in directory.holders(role.lower()) if person.id != copy.author.id] if role else []
    manager = directory.get(copy.author.manager or "")
    approvers = others or ([manager] if manager else [])
    sees_all = (report.may_be_read_by(one) and own_values(report, one, directory) is None for one in approvers)
    return bool(approvers) and all(sees_all)
