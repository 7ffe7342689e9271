"""Reading a command about a report. Anything in it that is not understood makes it unclear."""

import re
from dataclasses import dataclass
from datetime import datetime, time

from config.people import Person
from config.reports import Report
from config.schedules import time_in
from config.workspace import Workspace
from engine.nlp.dates import Speaker
from engine.nlp.periods import read_periods
from engine.nlp.spans import blank, normalise
from jobs.reports.period import Period

# In order, since 取消订阅 holds 订阅.
_VERBS = {
    "unsubscribe": r"\bunsubscribe\b|取消订阅|退订",
    "pause": r"\bpause\b|暂停(?:订阅)?",
    "resume": r"\b(?:resume|unpause)\b|恢复(?:订阅)?",
    "subscribe": r"\bsubscribe\b|订阅",
    "preview": r"\bpreview\b|预览",
    "reissue": r"\bre-?issue\b|更正|重发",
    "move": r"\b(?:move|change|reschedule)\b|改[到成为在]|调整?到",
}
_ANY_REPORT = re.compile(r"\breports?\b|报[表告]|[日周月]报")
_FILLER = re.compile(
    r"\b(?:please|the|this|our|us|here|group|channel|chat|to|from|for|of|in|at|time|thanks|daily|weekly|monthly)\b|'s"
    r"|[本这该此]个?群里?|一下|时间|发送|推送|[请把给帮我们为在的吧将群]|[\W_]"
)
_REASON = re.compile(r"(?<!\d)[:：]|[:：](?!\d)|\bbecause\b|因为|原因是?[:：]?", re.IGNORECASE)
_ISSUE_ID = re.compile(r"(?<![a-z0-9])[2-9a-z]{10}(?![a-z0-9])")


@dataclass(frozen=True)
class Command:
    verb: str
    # Empty if it only says "the report".
    reports: list[Report]
    group: str | None
    at: time | None
    period: Period | None
    issue_id: str | None
    reason: str
    is_clear: bool


def read_command(typed: str, workspace: Workspace, person: Person, now: datetime) -> Command | None:
    said, reason = [*_REASON.split(typed, maxsplit=1), ""][:2]
    text, known = normalise(said), workspace.definitions.reports.values()
    if not (known and (verb := next((name for name, words in _VERBS.items() if re.search(words, text)), None))):
        return None
    names = [name for report in known for name in _names_of(report)]
    name, group, text = _named(text, names, [*workspace.settings.groups])
    reports = [report for report in known if name in _names_of(report)]
    if not (reports or _ANY_REPORT.search(text)):
        return None
    text = re.sub(_VERBS[verb], " ", text, count=1)
    at, period, issue_id = None, None, None
    if verb in ("subscribe", "move"):
        at, text = time_in(text)
    elif verb in ("preview", "reissue"):
        today = now.astimezone(workspace.settings.offices[person.office].zone).date()
        spans = read_periods(text, Speaker(today, "past", day_first=person.language != "zh"))
        if len(spans) == 1 and (days := spans[0].value) and not (days.start.hour or days.end.hour):
            period, text = Period(days.start.date(), days.end.date()), blank(text, spans)
        if verb == "reissue" and (found := _ISSUE_ID.search(text)):
            issue_id, text = found[0], text.replace(found[0], " ")
    is_clear = not _FILLER.sub("", _ANY_REPORT.sub(" ", text)) and (verb == "reissue" or not reason.strip())
    if verb == "move" and at is None and reports and re.search(r"\bto \d{1,2}\W*$", text):
        return Command(verb, reports, group, None, None, None, "", is_clear=False)
    # From anyone but an owner, 重发 asks to see it again.
    if verb == "reissue" and "重发" in said and not any(report.is_owned_by(person) for report in reports or known):
        return None
    # "Change my expense report", and many other things that people say, are about no report of ours.
    if not (is_clear or (reports and verb != "move")) or (verb == "move" and at is None):
        return None
    return Command(verb, reports, group, at, period, issue_id, reason.strip(), is_clear)


def _names_of(report: Report) -> list[str]:
    return [normalise(name) for name in (report.name, *report.title.variants.values())]


def _named(text: str, reports: list[str], groups: list[str]) -> tuple[str, str | None, str]:
    """A report, a group, and the text without them. Longest first: "daily sales" names no group `sales`."""
    found: dict[str, str] = {}
    candidates = [*(("report", name) for name in reports if name), *(("group", name) for name in groups)]
    for kind, words in sorted(candidates, key=lambda candidate: -len(candidate[1])):
        if kind not in found and (at := re.search(rf"(?<![a-z0-9_]){re.escape(words)}(?![a-z0-9_])", text)):
            found[kind], text = words, f"{text[: at.start()]} {text[at.end() :]}"
    return found.get("report", ""), found.get("group"), text
